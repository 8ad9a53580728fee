package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value = "has(self.exchange) || !(has(self.declare.exchangeType) || has(self.declare.bindingKey))",
        message = RabbitMqSpec.NEEDS_EXCHANGE)
@ValidationRule(value = FormatSpec.KEEPS_DELETES, message = FormatSpec.LOSES_DELETES)
public final class RabbitMqSpec extends BrokerSpec {
    static final int MAX_NAME = 255;
    static final String NEEDS_EXCHANGE = "declare.exchangeType and declare.bindingKey need an exchange";

    private static final int DEFAULT_MAX_MESSAGE_BYTES = 16_000_000;
    private static final TopicSyntax TOPICS = new TopicSyntax("\\s\\S", MAX_NAME);
    private static final List<String> PROPERTIES = List.of(
            "channel.rpc.timeout",
            "connection.frame.max",
            "connection.heartbeat",
            "connection.timeout",
            "handshake.timeout");

    @SpecField
    @JsonPropertyDescription("Nodes, as host:port,host:port.")
    @Required
    @Pattern(ADDRESSES)
    @Size(max = 4096)
    private String addresses = "";

    @SpecField
    @JsonPropertyDescription("The virtual host.")
    @Default("/")
    @Size(min = 1, max = MAX_NAME)
    private String virtualHost = "/";

    @SpecField
    @JsonPropertyDescription(
            "The exchange to publish to. The default one routes to the queue that is named as the topic.")
    @Size(min = 1, max = MAX_NAME)
    private @Nullable String exchange;

    @SpecField
    @JsonPropertyDescription("What to create if it is missing. All of it is durable.")
    @Default("{}")
    private Declare declare = new Declare(null, null, null, QueueType.QUORUM);

    public RabbitMqSpec() {
        super(DEFAULT_MAX_MESSAGE_BYTES);
    }

    public String addresses() {
        return addresses;
    }

    public String virtualHost() {
        return virtualHost;
    }

    public @Nullable String exchange() {
        return exchange;
    }

    public Declare declare() {
        return declare;
    }

    /** The key that binds the declared queue to the exchange. */
    public String bindingKey() {
        return requireNonNullElse(declare.bindingKey(), topic() != null ? topic() : topicPrefix() + ".#");
    }

    @Override
    @JsonPropertyDescription(
            "The routing key of all that no topic rule matches. It is needed unless there is a topicPrefix.")
    @Size(min = 1, max = MAX_NAME)
    public @Nullable String topic() {
        return super.topic();
    }

    @Override
    @Default("" + DEFAULT_MAX_MESSAGE_BYTES)
    public Integer maxMessageBytes() {
        return super.maxMessageBytes();
    }

    @Override
    @JsonPropertyDescription("Connect with TLS, and check each node's certificate and name.")
    public @Nullable BrokerTls tls() {
        return super.tls();
    }

    @Override
    @JsonPropertyDescription("A Secret with the username and password. By default, guest.")
    public @Nullable SecretRef credentialsSecretRef() {
        return super.credentialsSecretRef();
    }

    @Override
    public TopicSyntax topicSyntax() {
        return TOPICS;
    }

    @Override
    public List<String> allowedProperties() {
        return PROPERTIES;
    }

    @ValidationRule(value = "has(self.queue) || !has(self.bindingKey)", message = "bindingKey needs a queue")
    public record Declare(
            @JsonPropertyDescription("Declare the exchange, with this type.") @Nullable
            ExchangeType exchangeType,

            @JsonPropertyDescription("Declare this queue, and bind it to the exchange.")
            @Size(min = 1, max = MAX_NAME)
            @Nullable
            String queue,

            @JsonPropertyDescription("The key of that binding. By default, the topic, or <topicPrefix>.#.")
            @Size(min = 1, max = MAX_NAME)
            @Nullable
            String bindingKey,

            @JsonPropertyDescription(
                    "The type of the queue, if it is missing. A quorum queue is replicated over the cluster's nodes. Classic names no type, so a virtual host's default type overrides it.")
            @Default("Quorum")
            QueueType queueType) {
        public Declare {
            queueType = requireNonNullElse(queueType, QueueType.QUORUM);
        }
    }

    public enum QueueType {
        @JsonProperty("Quorum")
        QUORUM,
        @JsonProperty("Classic")
        CLASSIC
    }

    public enum ExchangeType {
        @JsonProperty("Direct")
        DIRECT,
        @JsonProperty("Topic")
        TOPIC,
        @JsonProperty("Fanout")
        FANOUT,
        @JsonProperty("Headers")
        HEADERS
    }
}
