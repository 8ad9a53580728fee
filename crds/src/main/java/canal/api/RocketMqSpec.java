package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = KafkaSpec.AUTHORITY_RULE, message = KafkaSpec.NEEDS_AUTHORITY)
@ValidationRule(value = FormatSpec.KEEPS_DELETES, message = FormatSpec.LOSES_DELETES)
public final class RocketMqSpec extends BrokerSpec {
    static final int MAX_NAME = 127;
    static final String NAME = "^[-a-zA-Z0-9_%|]+$";
    /** Control characters separate a message's properties. */
    static final String TAG = "^[^\\x00-\\x1f]+$";

    /** Set to the empty string, it turns off the check of names, as for Kafka. */
    public static final String NAME_CHECK = KafkaSpec.NAME_CHECK;

    private static final int DEFAULT_MAX_MESSAGE_BYTES = 4_000_000;
    private static final TopicSyntax TOPICS = new TopicSyntax("-a-zA-Z0-9_%|", MAX_NAME);
    private static final List<String> PROPERTIES = List.of(
            "clientChannelMaxIdleTimeSeconds",
            "clientSocketRcvBufSize",
            "clientSocketSndBufSize",
            "connectTimeoutMillis",
            "sendMsgTimeout",
            NAME_CHECK);

    @SpecField
    @JsonPropertyDescription("Name servers, as host:port,host:port.")
    @Required
    @Pattern(ADDRESSES)
    @Size(max = 4096)
    private String nameServers = "";

    @SpecField
    @JsonPropertyDescription("How rows are spread over a topic's queues. By default all go to queue 0.")
    @Default("{}")
    private Partitioning partitioning = Partitioning.NONE;

    @SpecField
    @JsonPropertyDescription(
            "Create the topics that are missing. Otherwise the stream stops and names them. By default true with a topicPrefix, and else false.")
    private @Nullable Boolean createTopics;

    @SpecField
    @JsonPropertyDescription("The tag of every message.")
    @Pattern(TAG)
    @Size(max = MAX_NAME)
    private @Nullable String tag;

    @SpecField
    @JsonPropertyDescription("The producer group.")
    @Default("canal")
    @Pattern(NAME)
    @Size(max = MAX_NAME)
    private String producerGroup = "canal";

    @SpecField
    @JsonPropertyDescription("RocketMQ's namespace, which is put before each topic and the group.")
    @Pattern(NAME)
    @Size(max = MAX_NAME)
    private @Nullable String namespace;

    public RocketMqSpec() {
        super(DEFAULT_MAX_MESSAGE_BYTES);
    }

    public String nameServers() {
        return nameServers;
    }

    @Override
    public Partitioning partitioning() {
        return partitioning;
    }

    public boolean createTopics() {
        return requireNonNullElse(createTopics, topicPrefix() != null);
    }

    public @Nullable String tag() {
        return tag;
    }

    public String producerGroup() {
        return producerGroup;
    }

    public @Nullable String namespace() {
        return namespace;
    }

    @Override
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
    @JsonPropertyDescription(
            "Connect with TLS. The servers' certificates must name their hosts, and a broker's the address that it registers.")
    public @Nullable BrokerTls tls() {
        return super.tls();
    }

    @Override
    @JsonPropertyDescription("A Secret with the access key as username, and the secret key as password.")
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
}
