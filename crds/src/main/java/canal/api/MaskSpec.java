package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** How the values of one column are replaced. */
@ValidationRule(value = "self.with != 'Truncate' || has(self.length)", message = MaskSpec.NEEDS_LENGTH)
@ValidationRule(
        value = "self.with != 'Hash' || !has(self.length) || (self.length >= 1 && self.length <= 64)",
        message = MaskSpec.HASH_LENGTH)
public record MaskSpec(
        @JsonPropertyDescription("The column's name.") @Required @Size(min = 1, max = MAX_NAME)
        String column,

        @JsonPropertyDescription(
                "Redact gives a constant, Hash an HMAC-SHA256 under hashKeySecretRef, and Truncate the start of the value. NULL stays NULL.")
        @Required
        @Nullable
        Method with,

        @JsonPropertyDescription(
                "The characters, or the bytes of a binary column, that Truncate keeps. For Redact the number of asterisks, by default 3. For Hash the number of hexadecimal digits, by default 64 or as many as the column holds.")
        @Min(0)
        @Max(MAX_LENGTH)
        @Nullable
        Integer length) {

    static final int MAX_NAME = 64;
    static final int MAX_LENGTH = 1_000_000;
    static final int MAX_HASH_LENGTH = 64;
    static final String NEEDS_LENGTH = "Truncate needs length: how many characters to keep";
    static final String HASH_LENGTH = "the length of a Hash is from 1 to 64";

    public MaskSpec {
        column = requireNonNullElse(column, "");
    }

    public enum Method {
        @JsonProperty("Redact")
        REDACT,
        @JsonProperty("Hash")
        HASH,
        @JsonProperty("Truncate")
        TRUNCATE
    }
}
