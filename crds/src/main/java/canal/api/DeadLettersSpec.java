package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** Where a sink puts the rows that its target refuses. Each sink has its own default and its own rule for the name. */
public record DeadLettersSpec(
        @JsonPropertyDescription(
                "The table, index, stream or topic that gets them. The defaults are in docs/dead-letters.md.")
        @Size(min = 1, max = 255)
        @Nullable
        String to,

        @JsonPropertyDescription("The stream stops at a refused row once this many letters are waiting.")
        @Default("10000")
        @Min(1)
        Integer limit) {

    /** The description of a sink's field of this type. */
    public static final String DOC =
            "Set aside a row that the target refuses, with the reason, and go on. By default the stream stops at it.";

    public DeadLettersSpec {
        limit = requireNonNullElse(limit, 10_000);
    }

    public String toOr(String usual) {
        return requireNonNullElse(to, usual);
    }
}
