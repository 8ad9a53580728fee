package canal.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.ValidationRule;

@ValidationRule(value = "self.format in ['FlatJson', 'DebeziumJson']", message = StdoutSpec.NEEDS_TEXT)
@ValidationRule(
        value = "self.format == 'DebeziumJson' || (self.print == 'Values' && !has(self.topicPrefix))",
        message = StdoutSpec.HAS_NO_TOPICS)
@ValidationRule(value = "self.print == 'Records' || " + FormatSpec.KEEPS_DELETES, message = FormatSpec.LOSES_DELETES)
public final class StdoutSpec extends FormatSpec {
    static final String NEEDS_TEXT = "standard output takes lines of text: set format to FlatJson or DebeziumJson";
    static final String HAS_NO_TOPICS = "topicPrefix and print: Records are for the format DebeziumJson";

    @SpecField
    @JsonPropertyDescription(
            "A line is a message's value, or an object with its topic, key, headers and value. Only Records shows tombstones.")
    @Default("Values")
    private Print print = Print.VALUES;

    public Print print() {
        return print;
    }

    @Override
    public boolean hasTombstones() {
        return print == Print.RECORDS;
    }

    public enum Print {
        @JsonProperty("Values")
        VALUES,
        @JsonProperty("Records")
        RECORDS
    }
}
