package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = "has(self.value) != has(self.valueFrom)", message = EnvVariable.ONE_OF)
public record EnvVariable(
        @JsonPropertyDescription("One of " + NAMES + ".") @Required @Pattern(NAME) @Size(max = 64)
        String name,

        @JsonPropertyDescription("Its value.") @Size(max = 4096) @Nullable
        String value,

        @JsonPropertyDescription("Where its value is kept.") @Nullable
        ValueSource valueFrom) {

    /**
     * Others would let a destination's author run code in the pod, as JAVA_OPTS does, or have any of its files sent to a
     * host of their choice, as AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ENDPOINT_URL do.
     */
    static final String NAME = "^AWS_(REGION|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|ROLE_SESSION_NAME)$";

    static final String NAMES =
            "AWS_REGION, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN and AWS_ROLE_SESSION_NAME";
    static final String ONE_OF = "give exactly one of value and valueFrom";
    static final int MAX_COUNT = 16;

    public EnvVariable {
        name = requireNonNullElse(name, "");
    }

    public record ValueSource(
            @JsonPropertyDescription("A key of a Secret.") @Required
            SecretKeyRef secretKeyRef) {

        public ValueSource {
            secretKeyRef = requireNonNullElse(secretKeyRef, new SecretKeyRef("", ""));
        }
    }
}
