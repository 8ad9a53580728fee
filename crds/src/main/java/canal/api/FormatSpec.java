package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/**
 * The fields that say what a sink's messages look like. This and its subclasses are no records, because they inherit
 * fields. They are values all the same: nothing sets a field once the manifest is read.
 */
@ValidationRule(value = "has(self.topicPrefix) || !" + FormatSpec.IS_DEBEZIUM, message = FormatSpec.NEEDS_PREFIX)
@ValidationRule(value = "!has(self.debezium) || " + FormatSpec.IS_DEBEZIUM, message = FormatSpec.NEEDS_DEBEZIUM)
@ValidationRule(value = "!self.enumLabels || self.format == 'FlatJson'", message = FormatSpec.NEEDS_FLAT_JSON)
public abstract sealed class FormatSpec permits BrokerSpec, StdoutSpec {
    static final String PREFIX = "^[-a-zA-Z0-9._]+$";
    static final int MAX_PREFIX = 100;
    static final String IS_DEBEZIUM = "(self.format in ['DebeziumJson', 'Avro'])";
    static final String NEEDS_PREFIX = "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix";
    static final String NEEDS_DEBEZIUM = "debezium is for the formats DebeziumJson and Avro: set format, or remove it";
    static final String KEEPS_DELETES =
            "!has(self.debezium) || !has(self.debezium.flatten) || !(self.debezium.flatten.deletes in ['Tombstone', 'DeleteToTombstone'])";
    static final String LOSES_DELETES =
            "a flattened delete would be a message with no value, which this sink cannot send: set debezium.flatten.deletes to Rewrite or Drop";
    static final String NEEDS_FLAT_JSON = "enumLabels is for the format FlatJson: remove it";

    @SpecField
    @JsonPropertyDescription("Canal's flat JSON or its protobuf packets, or Debezium's messages as JSON or as Avro.")
    @Default("FlatJson")
    private Format format = Format.FLAT_JSON;

    @SpecField
    @JsonPropertyDescription(
            "Gives each table the topic <prefix>.<schema>.<table>. It is also the source's name in Debezium's messages.")
    @Pattern(PREFIX)
    @Size(max = MAX_PREFIX)
    private @Nullable String topicPrefix;

    @SpecField
    @JsonPropertyDescription("In flat JSON, give ENUM and SET values as their labels. Canal gives their numbers.")
    @Default("false")
    private Boolean enumLabels = false;

    @SpecField
    @JsonPropertyDescription("Options of the formats DebeziumJson and Avro. The defaults are Debezium's.")
    private @Nullable DebeziumSpec debezium;

    public Format format() {
        return format;
    }

    public @Nullable String topicPrefix() {
        return topicPrefix;
    }

    public boolean enumLabels() {
        return enumLabels;
    }

    public DebeziumSpec debezium() {
        return requireNonNullElse(debezium, DebeziumSpec.DEFAULT);
    }

    /** Whether the delete of a keyed row is followed by a message with that key and no value. */
    public boolean hasTombstones() {
        return false;
    }

    boolean givesDebeziumOptions() {
        return debezium != null;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof FormatSpec spec && fields().equals(spec.fields());
    }

    @Override
    public final int hashCode() {
        return fields().hashCode();
    }

    @Override
    public final String toString() {
        return fields().toString();
    }

    private JsonNode fields() {
        return new ObjectMapper().valueToTree(this);
    }

    public enum Format {
        @JsonProperty("FlatJson")
        FLAT_JSON,
        @JsonProperty("Protobuf")
        PROTOBUF,
        @JsonProperty("DebeziumJson")
        DEBEZIUM_JSON,
        @JsonProperty("Avro")
        AVRO;

        /** Whether its messages are Debezium's. */
        public boolean hasEnvelopes() {
            return this == DEBEZIUM_JSON || this == AVRO;
        }
    }
}
