package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value = "(self.resolve == 'Newest') == has(self.column)",
        message = ConflictsSpec.COLUMN_FOR_NEWEST,
        fieldPath = ".column")
public record ConflictsSpec(
        @JsonPropertyDescription(
                "Stop the stream, keep the source's version, keep the target's, or keep the newest. For two directions, give one PreferSource and the other PreferTarget, or both Newest.")
        @Default("Stop")
        Resolve resolve,

        @JsonPropertyDescription(
                "For Newest: the column, a time or a number, that is greatest in a row's newest version.")
        @Size(min = 1, max = 64)
        @Nullable
        String column) {

    static final String COLUMN_FOR_NEWEST = "name a column with resolve: Newest, and with no other rule";
    static final String NO_LETTERS =
            "give either deadLetters or a rule that resolves conflicts, since rows that are set aside keep the sites unequal";

    public ConflictsSpec {
        resolve = requireNonNullElse(resolve, Resolve.STOP);
    }

    public enum Resolve {
        @JsonProperty("Stop")
        STOP,
        @JsonProperty("PreferSource")
        PREFER_SOURCE,
        @JsonProperty("PreferTarget")
        PREFER_TARGET,
        @JsonProperty("Newest")
        NEWEST
    }
}
