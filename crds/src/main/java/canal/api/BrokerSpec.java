package canal.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the sinks for message brokers have in common. */
public sealed interface BrokerSpec permits KafkaSpec, RocketMqSpec, RabbitMqSpec {
    int MIN_MESSAGE_BYTES = 1024;
    int MAX_MESSAGE_BYTES = 512 * 1024 * 1024;

    /** One or more of host:port, with commas between them. */
    String ADDRESSES = "^[^,;/@ ]+:[0-9]{1,5}(, ?[^,;/@ ]+:[0-9]{1,5})*$";

    String TOPIC_RULES_DOC =
            "Topics for some tables or schemas. The first rule on tables that matches wins, and then the first on schemas.";
    String FORMAT_DOC = "Canal's flat JSON, or its protobuf packets.";
    String MAX_MESSAGE_BYTES_DOC =
            "Messages are split by row to stay within this. Keep it a little below the broker's limit.";
    String OVERSIZED_ROWS_DOC =
            "What to do with a row or statement that fits no message: stop the stream, or leave it out with a warning.";
    String PROPERTIES_DOC = "Settings of the broker's client, from the list in docs/sinks.md.";

    String topic();

    List<TopicRule> topicRules();

    /** The names that the broker takes for a topic. */
    TopicSyntax topicSyntax();

    default Partitioning partitioning() {
        return Partitioning.NONE;
    }

    Format format();

    default Boolean recordKeys() {
        return false;
    }

    Integer maxMessageBytes();

    OversizedRows oversizedRows();

    @Nullable
    BrokerTls tls();

    @Nullable
    SecretRef credentialsSecretRef();

    Map<String, String> properties();

    /** The client's settings that cannot weaken a guarantee, load a class or read a file. */
    List<String> allowedProperties();

    enum Format {
        @JsonProperty("FlatJson")
        FLAT_JSON,
        @JsonProperty("Protobuf")
        PROTOBUF
    }

    enum OversizedRows {
        @JsonProperty("Stop")
        STOP,
        @JsonProperty("Skip")
        SKIP
    }
}
