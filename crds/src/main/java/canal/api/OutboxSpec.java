package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;

/** How the inserts into an outbox table become messages. The defaults are those of Debezium's EventRouter. */
public record OutboxSpec(
        @JsonPropertyDescription(
                "The outbox tables: an RE2 pattern, matched against the whole of schema.table, ignoring case.")
        @Required
        @Size(min = 1, max = TablesSpec.MAX_PATTERN_LENGTH)
        String tables,

        @JsonPropertyDescription("The message's topic. A column's name in braces stands for its value.")
        @Default(TOPIC)
        @Pattern(TEMPLATE)
        @Size(max = MAX_TEMPLATE)
        String topic,

        @JsonPropertyDescription("The column with the message's key, which also chooses its partition.")
        @Default("aggregateid")
        @Size(min = 1, max = MaskSpec.MAX_NAME)
        String key,

        @JsonPropertyDescription("The column with the message's body.")
        @Default("payload")
        @Size(min = 1, max = MaskSpec.MAX_NAME)
        String body,

        @JsonPropertyDescription("The columns that become headers. By default id alone.")
        @Size(min = 1, max = MAX_HEADERS)
        List<Header> headers,

        @JsonPropertyDescription(
                "Plain sends the value itself. ConnectJson sends it as Kafka Connect's JsonConverter does without schemas: text in quotes, and bytes in Base64.")
        @Default("Plain")
        Encoding keyEncoding,

        @JsonPropertyDescription("The same choice for the body.") @Default("Plain")
        Encoding bodyEncoding,

        @JsonPropertyDescription("Send a body that is empty or blank as a tombstone, as a NULL one is.")
        @Default("false")
        Boolean tombstoneOnEmptyBody,

        @JsonPropertyDescription(
                "An update of an outbox row is never sent. Warn or Ignore goes on, and Stop stops the stream.")
        @Default("Warn")
        Updates updates) {

    static final int MAX_OUTBOXES = 100;
    static final int MAX_HEADERS = 100;
    static final int MAX_TEMPLATE = 512;
    static final int MAX_HEADER_NAME = 255;
    static final String TOPIC = "outbox.event.{aggregatetype}";
    static final String TEMPLATE = "^([^{}]|\\{[^{}]+\\})+$";

    public OutboxSpec {
        tables = requireNonNullElse(tables, "");
        topic = requireNonNullElse(topic, TOPIC);
        key = requireNonNullElse(key, "aggregateid");
        body = requireNonNullElse(body, "payload");
        headers = Defaults.list(requireNonNullElse(headers, List.of(new Header("id", "id"))));
        keyEncoding = requireNonNullElse(keyEncoding, Encoding.PLAIN);
        bodyEncoding = requireNonNullElse(bodyEncoding, Encoding.PLAIN);
        tombstoneOnEmptyBody = requireNonNullElse(tombstoneOnEmptyBody, false);
        updates = requireNonNullElse(updates, Updates.WARN);
    }

    public record Header(
            @JsonPropertyDescription("The column with the header's value. A NULL leaves the header out.")
            @Required
            @Size(min = 1, max = MaskSpec.MAX_NAME)
            String column,

            @JsonPropertyDescription("The header's name. By default the column's.")
            @Size(min = 1, max = MAX_HEADER_NAME)
            String name) {

        public Header {
            column = requireNonNullElse(column, "");
            name = requireNonNullElse(name, column);
        }
    }

    public enum Encoding {
        @JsonProperty("Plain")
        PLAIN,
        @JsonProperty("ConnectJson")
        CONNECT_JSON
    }

    public enum Updates {
        @JsonProperty("Warn")
        WARN,
        @JsonProperty("Ignore")
        IGNORE,
        @JsonProperty("Stop")
        STOP
    }
}
