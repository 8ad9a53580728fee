package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value =
                "!has(self.volumeMounts) || self.volumeMounts.all(mount, has(self.volumes) && self.volumes.exists(volume, volume.name == mount.name))",
        message = PodVolume.Mount.LISTED)
public record PodOptions(
        @JsonPropertyDescription(
                "The worker container's requests and limits. By default 100m of CPU is requested, and memory is limited to 256Mi. The heap grows with the limit.")
        @Nullable
        ResourceRequirements resources,

        @JsonPropertyDescription("Labels that a node must have.")
        Map<String, String> nodeSelector,

        @JsonPropertyDescription("Taints that the pods tolerate.")
        List<Toleration> tolerations,

        @JsonPropertyDescription(
                "Scheduling rules. Unless they have a podAntiAffinity, the pods prefer different nodes.")
        @Nullable
        Affinity affinity,

        @JsonPropertyDescription("The pods' PriorityClass.") @Nullable
        String priorityClassName,

        @JsonPropertyDescription("Extra labels. The operator's own win.")
        Map<String, String> labels,

        @JsonPropertyDescription("Extra annotations. The operator's own win.")
        Map<String, String> annotations,

        @JsonPropertyDescription("Secrets with which to pull the worker image.")
        List<SecretRef> imagePullSecrets,

        @JsonPropertyDescription("The pods' identity. By default an account of their own, with no annotations.")
        @Nullable
        ServiceAccountOptions serviceAccount,

        @JsonPropertyDescription("Environment variables for the worker's AWS identity.")
        @Size(max = EnvVariable.MAX_COUNT)
        List<EnvVariable> env,

        @JsonPropertyDescription("The pods' user, groups and seccomp profile.")
        PodSecurityOptions securityContext,

        @JsonPropertyDescription(
                "How the pods spread. A rule with no labelSelector selects them. By default they prefer different zones.")
        List<TopologySpreadConstraint> topologySpreadConstraints,

        @JsonPropertyDescription("More volumes for the pods.") @Size(max = PodVolume.MAX_COUNT)
        List<PodVolume> volumes,

        @JsonPropertyDescription("Where the worker's container mounts them.") @Size(max = PodVolume.MAX_COUNT)
        List<PodVolume.Mount> volumeMounts) {

    public static final PodOptions DEFAULT = new PodOptions(
            null,
            Map.of(),
            List.of(),
            null,
            null,
            Map.of(),
            Map.of(),
            List.of(),
            null,
            List.of(),
            PodSecurityOptions.DEFAULT,
            List.of(),
            List.of(),
            List.of());

    public PodOptions {
        nodeSelector = Defaults.map(nodeSelector);
        tolerations = Defaults.list(tolerations);
        labels = Defaults.map(labels);
        annotations = Defaults.map(annotations);
        imagePullSecrets = Defaults.list(imagePullSecrets);
        env = Defaults.list(env);
        securityContext = requireNonNullElse(securityContext, PodSecurityOptions.DEFAULT);
        topologySpreadConstraints = Defaults.list(topologySpreadConstraints);
        volumes = Defaults.list(volumes);
        volumeMounts = Defaults.list(volumeMounts);
    }
}
