package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

/** A Secret whose keys are fixed by its use. */
public record SecretRef(
        @JsonPropertyDescription("A Secret in the destination's namespace.") @Required @Pattern(NAME) @Size(max = 253)
        String name) {

    static final String NAME = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";

    public SecretRef {
        name = requireNonNullElse(name, "");
    }

    public SecretKeyRef username() {
        return new SecretKeyRef(name, "username");
    }

    public SecretKeyRef password() {
        return new SecretKeyRef(name, "password");
    }

    public SecretKeyRef certificate() {
        return new SecretKeyRef(name, "tls.crt");
    }

    public SecretKeyRef privateKey() {
        return new SecretKeyRef(name, "tls.key");
    }
}
