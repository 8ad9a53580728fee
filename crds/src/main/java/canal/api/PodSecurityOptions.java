package canal.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.SeccompProfile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a pod's security context that cannot take it out of the {@code restricted} level. */
@ValidationRule(value = "!has(self.runAsNonRoot) || self.runAsNonRoot", message = PodSecurityOptions.NOT_ROOT)
@ValidationRule(
        value =
                "!has(self.seccompProfile) || (has(self.seccompProfile.type) && self.seccompProfile.type in ['RuntimeDefault', 'Localhost'])",
        message = PodSecurityOptions.CONFINED)
public record PodSecurityOptions(
        @JsonPropertyDescription("The worker's user. By default the image's, 65532.") @Min(1) @Nullable
        Long runAsUser,

        @JsonPropertyDescription("The worker's group.") @Min(0) @Nullable
        Long runAsGroup,

        @JsonPropertyDescription("Can only be true, as it is by default.") @Nullable
        Boolean runAsNonRoot,

        @JsonPropertyDescription("The group that owns the volumes.") @Min(0) @Nullable
        Long fsGroup,

        @JsonPropertyDescription("More groups for the worker.") @Size(max = TablesSpec.MAX_ENTRIES)
        List<Long> supplementalGroups,

        @JsonPropertyDescription("Of the type RuntimeDefault, which is the default, or Localhost.") @Nullable
        SeccompProfile seccompProfile) {

    public static final PodSecurityOptions DEFAULT = new PodSecurityOptions(null, null, null, null, List.of(), null);

    static final String NOT_ROOT = "a worker never runs as root: remove runAsNonRoot";
    static final String CONFINED = "give seccompProfile the type RuntimeDefault or Localhost";

    public PodSecurityOptions {
        supplementalGroups = Defaults.list(supplementalGroups);
    }
}
