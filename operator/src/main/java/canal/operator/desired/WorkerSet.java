package canal.operator.desired;

import static java.util.Objects.requireNonNullElseGet;

import canal.api.CanalDestination;
import canal.api.Hashes;
import canal.api.Names;
import canal.api.PodOptions;
import canal.api.PodSecurityOptions;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.PodSecurityContextBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.SeccompProfile;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraintBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The StatefulSet of workers. It gives them fixed names, to which rights can be granted. It replaces no pod by itself,
 * because it would go by ordinal and not by who leads.
 */
public final class WorkerSet {
    private static final int SPREAD_WEIGHT = 100;

    /** The cluster autoscaler keeps a node for the sake of any emptyDir that is not listed here. */
    private static final String DISPOSABLE_VOLUMES = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";

    private static final TopologySpreadConstraint ACROSS_ZONES = new TopologySpreadConstraintBuilder()
            .withTopologyKey("topology.kubernetes.io/zone")
            .withMaxSkew(1)
            .withWhenUnsatisfiable("ScheduleAnyway")
            .build();

    private WorkerSet() {}

    /** The digest is part of the template, so that a change to a Secret makes the pods outdated. */
    public static StatefulSet desired(CanalDestination destination, Installation installation, String secretsDigest) {
        Names names = Metadata.names(destination);
        return new StatefulSetBuilder()
                .withMetadata(Metadata.owned(destination, names.workers()).build())
                .withNewSpec()
                .withReplicas(destination.getSpec().wantedPods())
                .withPodManagementPolicy("Parallel")
                .withNewUpdateStrategy()
                .withType("OnDelete")
                .endUpdateStrategy()
                .withRevisionHistoryLimit(2)
                .withNewSelector()
                .withMatchLabels(names.selector())
                .endSelector()
                .withNewTemplate()
                .withMetadata(podMetadata(destination, secretsDigest))
                .withSpec(podSpec(destination, installation))
                .endTemplate()
                .endSpec()
                .build();
    }

    private static ObjectMeta podMetadata(CanalDestination destination, String secretsDigest) {
        PodOptions options = destination.getSpec().pod();
        Map<String, String> account = WorkerAccess.accountAnnotations(destination);
        return new ObjectMetaBuilder()
                .addToLabels("app.kubernetes.io/name", "canal-worker")
                .addToLabels(options.labels())
                .addToLabels(Metadata.names(destination).labels())
                .removeFromLabels(Names.ROLE_LABEL)
                .addToAnnotations(DISPOSABLE_VOLUMES, String.join(",", WorkerVolumes.scratchNames(options)))
                .addToAnnotations(options.annotations())
                .addToAnnotations(Names.MANIFEST_ANNOTATION, WorkerManifest.json(destination))
                .addToAnnotations(Names.SECRETS_ANNOTATION, secretsDigest)
                .addToAnnotations(
                        account.isEmpty()
                                ? Map.of()
                                : Map.of(Names.ACCOUNT_ANNOTATION, Hashes.sha256(account.toString())))
                .build();
    }

    private static PodSpec podSpec(CanalDestination destination, Installation installation) {
        Names names = Metadata.names(destination);
        PodOptions options = destination.getSpec().pod();
        return new PodSpecBuilder()
                .withServiceAccountName(WorkerAccess.accountName(destination))
                .withEnableServiceLinks(false)
                .withSecurityContext(security(options.securityContext()))
                .withContainers(WorkerContainer.desired(destination.getSpec(), installation))
                .withVolumes(WorkerVolumes.volumes(destination))
                .withNodeSelector(options.nodeSelector())
                .withTolerations(options.tolerations())
                .withAffinity(spread(options.affinity(), names))
                .withTopologySpreadConstraints(zones(options.topologySpreadConstraints(), names))
                .withPriorityClassName(options.priorityClassName())
                .withImagePullSecrets(options.imagePullSecrets().stream()
                        .map(secret -> new LocalObjectReference(secret.name()))
                        .toList())
                .build();
    }

    private static PodSecurityContext security(PodSecurityOptions given) {
        return new PodSecurityContextBuilder()
                .withRunAsNonRoot(true)
                .withRunAsUser(given.runAsUser())
                .withRunAsGroup(given.runAsGroup())
                .withFsGroup(given.fsGroup())
                .withSupplementalGroups(given.supplementalGroups())
                .withSeccompProfile(
                        requireNonNullElseGet(given.seccompProfile(), () -> new SeccompProfile(null, "RuntimeDefault")))
                .build();
    }

    private static List<TopologySpreadConstraint> zones(List<TopologySpreadConstraint> given, Names names) {
        return (given.isEmpty() ? List.of(ACROSS_ZONES) : given)
                .stream()
                        .map(rule -> rule.getLabelSelector() != null
                                ? rule
                                : rule.edit()
                                        .withNewLabelSelector()
                                        .withMatchLabels(names.selector())
                                        .endLabelSelector()
                                        .build())
                        .toList();
    }

    private static Affinity spread(@Nullable Affinity given, Names names) {
        if (given != null && given.getPodAntiAffinity() != null) {
            return given;
        }
        return new AffinityBuilder(requireNonNullElseGet(given, Affinity::new))
                .withNewPodAntiAffinity()
                .addNewPreferredDuringSchedulingIgnoredDuringExecution()
                .withWeight(SPREAD_WEIGHT)
                .withNewPodAffinityTerm()
                .withTopologyKey("kubernetes.io/hostname")
                .withNewLabelSelector()
                .withMatchLabels(names.selector())
                .endLabelSelector()
                .endPodAffinityTerm()
                .endPreferredDuringSchedulingIgnoredDuringExecution()
                .endPodAntiAffinity()
                .build();
    }
}
