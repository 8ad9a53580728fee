package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fields that the sinks for message brokers share. A broker overrides an accessor where its own description, default
 * or limit differs.
 */
@ValidationRule(
        value = "has(self.topic) || has(self.topicPrefix)",
        fieldPath = ".topic",
        message = BrokerSpec.NEEDS_TOPIC)
@ValidationRule(
        value = "!has(self.topic) || !has(self.topicPrefix) || " + FormatSpec.IS_DEBEZIUM,
        message = BrokerSpec.TOPIC_OR_PREFIX)
@ValidationRule(value = "has(self.schemaRegistry) == (self.format == 'Avro')", message = BrokerSpec.NEEDS_REGISTRY)
@ValidationRule(value = "!has(self.deadLetters) || self.oversizedRows != 'Skip'", message = BrokerSpec.SKIP_OR_LETTERS)
public abstract sealed class BrokerSpec extends FormatSpec permits KafkaSpec, RocketMqSpec, RabbitMqSpec, PulsarSpec {
    public static final int MIN_MESSAGE_BYTES = 1024;
    public static final int MAX_MESSAGE_BYTES = 512 * 1024 * 1024;

    /** One or more of host:port, with commas between them. */
    public static final String ADDRESSES = "^[^,;/@ ]+:[0-9]{1,5}(, ?[^,;/@ ]+:[0-9]{1,5})*$";

    static final String NEEDS_TOPIC = "give a topic, or a topicPrefix for a topic for each table";
    static final String TOPIC_OR_PREFIX = "give either topic or topicPrefix";
    static final String SKIP_OR_LETTERS = "give either oversizedRows: Skip or deadLetters";
    static final String NEEDS_REGISTRY = "give format: Avro and schemaRegistry together";

    @SpecField
    @JsonPropertyDescription("Where all goes that no topic rule matches. It is needed unless there is a topicPrefix.")
    private @Nullable String topic;

    @SpecField
    @JsonPropertyDescription(
            "Topics for some tables or schemas. The first rule on tables that matches wins, and then the first on schemas.")
    @Size(max = TablesSpec.MAX_ENTRIES)
    private List<TopicRule> topicRules = List.of();

    @SpecField
    @JsonPropertyDescription(
            "A topic for DDL and other statements. By default they go with their table's rows, and in Debezium's formats to the topic that is named as the topicPrefix.")
    @Size(min = 1, max = 255)
    private @Nullable String statementTopic;

    @SpecField
    @JsonPropertyDescription("The registry that holds the schemas of the format Avro.")
    private @Nullable SchemaRegistrySpec schemaRegistry;

    @SpecField
    @JsonPropertyDescription(
            "Tables whose inserts are messages themselves, with a topic, key, headers and body from their columns. The first match wins.")
    @Size(max = OutboxSpec.MAX_OUTBOXES)
    private List<OutboxSpec> outbox = List.of();

    @SpecField
    @JsonPropertyDescription(
            "Messages are split by row to stay within this. Keep it a little below the broker's limit.")
    @Min(MIN_MESSAGE_BYTES)
    @Max(MAX_MESSAGE_BYTES)
    private Integer maxMessageBytes;

    @SpecField
    @JsonPropertyDescription(
            "What to do with a row or statement that fits no message: stop the stream, or leave it out with a warning.")
    @Default("Stop")
    private OversizedRows oversizedRows = OversizedRows.STOP;

    @SpecField
    @JsonPropertyDescription(DeadLettersSpec.DOC)
    private @Nullable DeadLettersSpec deadLetters;

    @SpecField
    private @Nullable BrokerTls tls;

    @SpecField
    private @Nullable SecretRef credentialsSecretRef;

    @SpecField
    @JsonPropertyDescription("Settings of the broker's client, from the list in docs/sinks.md.")
    private Map<String, String> properties = Map.of();

    BrokerSpec(int defaultMaxMessageBytes) {
        maxMessageBytes = defaultMaxMessageBytes;
    }

    /** The names that the broker takes for a topic. */
    public abstract TopicSyntax topicSyntax();

    /** The client's settings that cannot weaken a guarantee, load a class or read a file. */
    public abstract List<String> allowedProperties();

    @JsonProperty
    public @Nullable String topic() {
        return topic;
    }

    public List<TopicRule> topicRules() {
        return Defaults.list(topicRules);
    }

    public @Nullable String statementTopic() {
        return statementTopic;
    }

    /** The topic of all that belongs to no table and has no topic of its own. */
    public String defaultTopic() {
        return topic != null ? topic : topicSyntax().legalizeDotted(requireNonNullElse(topicPrefix(), ""));
    }

    public @Nullable SchemaRegistrySpec schemaRegistry() {
        return schemaRegistry;
    }

    public List<OutboxSpec> outbox() {
        return Defaults.list(outbox);
    }

    public Partitioning partitioning() {
        return Partitioning.NONE;
    }

    /** Whether each row is a message of its own, with a key. */
    public boolean recordKeys() {
        return false;
    }

    @JsonProperty
    public Integer maxMessageBytes() {
        return maxMessageBytes;
    }

    public OversizedRows oversizedRows() {
        return oversizedRows;
    }

    public @Nullable DeadLettersSpec deadLetters() {
        return deadLetters;
    }

    public String deadLetterTopic() {
        String usual = defaultTopic() + "-dead-letters";
        return deadLetters == null ? usual : deadLetters.toOr(usual);
    }

    @JsonProperty
    public @Nullable BrokerTls tls() {
        return tls;
    }

    @JsonProperty
    public @Nullable SecretRef credentialsSecretRef() {
        return credentialsSecretRef;
    }

    @JsonProperty
    public Map<String, String> properties() {
        return Defaults.map(properties);
    }

    public enum OversizedRows {
        @JsonProperty("Stop")
        STOP,
        @JsonProperty("Skip")
        SKIP
    }
}
