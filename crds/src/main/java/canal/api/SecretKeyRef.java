package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

/** One value of a Secret. */
public record SecretKeyRef(
        @JsonPropertyDescription("A Secret in the destination's namespace.")
        @Required
        @Pattern(SecretRef.NAME)
        @Size(max = 253)
        String name,

        @JsonPropertyDescription("The key within that Secret.") @Required @Pattern(KEY) @Size(max = 253)
        String key) {

    /** Keys become file names, so "." and ".." are not among them. */
    static final String KEY = "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$";

    public SecretKeyRef {
        name = requireNonNullElse(name, "");
        key = requireNonNullElse(key, "");
    }
}
