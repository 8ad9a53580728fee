package canal.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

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
        List<EnvVariable> env) {

    public static final PodOptions DEFAULT =
            new PodOptions(null, Map.of(), List.of(), null, null, Map.of(), Map.of(), List.of(), null, List.of());

    public PodOptions {
        nodeSelector = Defaults.map(nodeSelector);
        tolerations = Defaults.list(tolerations);
        labels = Defaults.map(labels);
        annotations = Defaults.map(annotations);
        imagePullSecrets = Defaults.list(imagePullSecrets);
        env = Defaults.list(env);
    }
}
