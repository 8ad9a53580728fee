package canal.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** In a valid spec exactly one of from, file, gtidSet and time is set, and offset is set whenever file is. */
@ValidationRule(
        value = "[has(self.from), has(self.file), has(self.gtidSet), has(self.time)].filter(given, given).size() <= 1",
        message = "give only one of from, file, gtidSet and time")
@ValidationRule(value = "!has(self.offset) || has(self.file)", message = "offset needs file")
public record StartSpec(
        @JsonPropertyDescription(
                "The end of the log, which is the default, or the oldest file that the server still has.")
        @Nullable
        From from,

        @JsonPropertyDescription("A binlog file, such as binlog.000042.") @Size(min = 1, max = 512) @Nullable
        String file,

        @JsonPropertyDescription(
                "The offset in that file at which a transaction begins. By default 4, the file's start.")
        @Min(FIRST_OFFSET)
        @Nullable
        Long offset,

        @JsonPropertyDescription(
                "The transactions to leave out. Reading begins with the first that is not in this set.")
        @Size(max = 65536)
        @Nullable
        String gtidSet,

        @JsonPropertyDescription(
                "Begin with the first transaction at or after this RFC 3339 time, such as 2026-01-31T08:00:00Z.")
        @Pattern(TIME)
        @Nullable
        String time) {

    public static final long FIRST_OFFSET = 4;
    public static final StartSpec DEFAULT = new StartSpec(From.LATEST, null, null, null, null);

    static final String TIME = "^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,9})?(Z|[-+]\\d\\d:\\d\\d)$";

    public StartSpec {
        if (from == null && file == null && gtidSet == null && time == null) {
            from = From.LATEST;
        }
        if (file != null && offset == null) {
            offset = FIRST_OFFSET;
        }
    }

    public enum From {
        @JsonProperty("Latest")
        LATEST,
        @JsonProperty("Earliest")
        EARLIEST
    }
}
