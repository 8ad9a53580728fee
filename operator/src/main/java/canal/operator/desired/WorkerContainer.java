package canal.operator.desired;

import static java.util.Objects.requireNonNullElseGet;

import canal.api.DestinationSpec;
import canal.api.EnvVariable;
import canal.api.Names;
import canal.api.SecretKeyRef;
import canal.api.SinkSpec;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import org.jspecify.annotations.Nullable;

final class WorkerContainer {
    static final String HTTP_PORT_NAME = "http";

    private static final String MEMORY = "memory";
    private static final String CPU = "cpu";

    private WorkerContainer() {}

    static Container desired(DestinationSpec spec, Installation installation) {
        var container = new ContainerBuilder()
                .withName(Names.CONTAINER)
                .withImage(installation.workerImage())
                .withImagePullPolicy(installation.pullPolicy())
                .withArgs("pod", "-f", Names.MANIFEST_PATH, "--secrets-dir", Names.SECRETS_PATH)
                .withEnv(
                        fromPod(Names.POD_NAME_ENV, "metadata.name"),
                        fromPod(Names.POD_NAMESPACE_ENV, "metadata.namespace"),
                        fromPod(Names.POD_UID_ENV, "metadata.uid"),
                        fromPod(Names.POD_IP_ENV, "status.podIP"),
                        new EnvVar(Names.LOG_FORMAT_ENV, installation.logFormat(), null))
                .addAllToEnv(
                        spec.pod().env().stream().map(WorkerContainer::variable).toList())
                .withTerminationMessagePolicy("FallbackToLogsOnError")
                .withPorts(port(HTTP_PORT_NAME, Names.HTTP_PORT))
                .withVolumeMounts(WorkerVolumes.mounts(spec))
                .withResources(resources(spec.pod().resources()))
                .withStartupProbe(probe(Names.HEALTH_PATH, 1, 180))
                .withLivenessProbe(probe(Names.HEALTH_PATH, 10, 6))
                .withReadinessProbe(probe(Names.READY_PATH, 2, 3))
                .withNewSecurityContext()
                .withAllowPrivilegeEscalation(false)
                .withReadOnlyRootFilesystem(true)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .endSecurityContext();
        SinkSpec.Tcp tcp = spec.tcpSink().orElse(null);
        if (tcp != null) {
            container.addToPorts(port(ClientService.PORT_NAME, tcp.port()));
        }
        return container.build();
    }

    /** The heap is sized from the memory limit, so there always is one. */
    private static ResourceRequirements resources(@Nullable ResourceRequirements given) {
        ResourceRequirements wanted = requireNonNullElseGet(given, ResourceRequirements::new);
        ResourceRequirementsBuilder resources = wanted.edit();
        if (!wanted.getLimits().containsKey(MEMORY)) {
            resources.addToLimits(MEMORY, wanted.getRequests().getOrDefault(MEMORY, new Quantity("256Mi")));
        }
        if (!wanted.getRequests().containsKey(CPU) && !wanted.getLimits().containsKey(CPU)) {
            resources.addToRequests(CPU, new Quantity("100m"));
        }
        return resources.build();
    }

    private static EnvVar variable(EnvVariable given) {
        var variable = new EnvVarBuilder().withName(given.name()).withValue(given.value());
        if (given.valueFrom() != null) {
            SecretKeyRef key = given.valueFrom().secretKeyRef();
            variable.withNewValueFrom()
                    .withNewSecretKeyRef(key.key(), key.name(), null)
                    .endValueFrom();
        }
        return variable.build();
    }

    private static EnvVar fromPod(String name, String field) {
        return new EnvVarBuilder()
                .withName(name)
                .withNewValueFrom()
                .withNewFieldRef("v1", field)
                .endValueFrom()
                .build();
    }

    private static ContainerPort port(String name, int number) {
        return new ContainerPortBuilder()
                .withName(name)
                .withProtocol("TCP")
                .withContainerPort(number)
                .build();
    }

    private static Probe probe(String path, int periodSeconds, int failures) {
        return new ProbeBuilder()
                .withNewHttpGet()
                .withPath(path)
                .withPort(new IntOrString(Names.HTTP_PORT))
                .endHttpGet()
                .withPeriodSeconds(periodSeconds)
                .withTimeoutSeconds(5)
                .withFailureThreshold(failures)
                .build();
    }
}
