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

@ValidationRule(value = FormatSpec.KEEPS_DELETES, message = FormatSpec.LOSES_DELETES)
@ValidationRule(value = "!has(self.tokenSecretRef) || !has(self.credentialsSecretRef)", message = PulsarSpec.ONE_LOGIN)
@ValidationRule(
        value = "!has(self.tls) || self.serviceUrl.startsWith('pulsar+ssl:') || self.serviceUrl.startsWith('https:')",
        message = PulsarSpec.TLS_NEEDS_SCHEME)
@ValidationRule(
        value =
                "!has(self.adminUrl) || self.adminUrl.startsWith('https:') || !(self.serviceUrl.startsWith('pulsar+ssl:') || self.serviceUrl.startsWith('https:'))",
        message = PulsarSpec.ADMIN_NEEDS_TLS)
public final class PulsarSpec extends BrokerSpec {
    static final int MAX_NAME = 200;
    static final int MAX_URL = 2048;
    private static final String HOST = "([-a-zA-Z0-9_.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?";
    static final String SERVICE_URL = "^(pulsar|pulsar\\+ssl|http|https)://" + HOST + "(," + HOST + ")*/?$";
    static final String ADMIN_URL = "^https?://" + HOST + "/?$";
    static final String NAMESPACE = "^[-a-zA-Z0-9_=:.]+/[-a-zA-Z0-9_=:.]+$";
    static final String NAME = "^[-a-zA-Z0-9_.]+$";

    static final String ONE_LOGIN = "give either tokenSecretRef or credentialsSecretRef";
    static final String TLS_NEEDS_SCHEME = "tls needs a serviceUrl that starts with pulsar+ssl:// or https://";
    static final String ADMIN_NEEDS_TLS = "serviceUrl has TLS, so give an adminUrl that starts with https://";

    public static final String CONNECTION_TIMEOUT = "connectionTimeoutMs";
    public static final String KEEP_ALIVE = "keepAliveIntervalSeconds";
    public static final String OPERATION_TIMEOUT = "operationTimeoutMs";

    private static final String DEFAULT_NAMESPACE = "public/default";
    private static final String DEFAULT_SUBSCRIPTION = "canal-operator";
    private static final int DEFAULT_MAX_MESSAGE_BYTES = 5_000_000;
    private static final TopicSyntax TOPICS = new TopicSyntax("-a-zA-Z0-9_.", MAX_NAME);

    @SpecField
    @JsonPropertyDescription(
            "Brokers or a proxy, as pulsar://host:port,host:port. With pulsar+ssl:// the connection has TLS.")
    @Required
    @Pattern(SERVICE_URL)
    @Size(max = MAX_URL)
    private String serviceUrl = "";

    @SpecField
    @JsonPropertyDescription("The tenant and namespace of every topic.")
    @Default(DEFAULT_NAMESPACE)
    @Pattern(NAMESPACE)
    @Size(max = MAX_NAME)
    private String namespace = DEFAULT_NAMESPACE;

    @SpecField
    @JsonPropertyDescription("How rows are spread over a topic's partitions. By default all go to partition 0.")
    @Default("{}")
    private Partitioning partitioning = Partitioning.NONE;

    @SpecField
    @JsonPropertyDescription(
            "Create the topics that are missing. Otherwise the stream stops and names them. By default true with a topicPrefix, and else false.")
    private @Nullable Boolean createTopics;

    @SpecField
    @JsonPropertyDescription(
            "The brokers' web service, through which topics are created. Without it the brokers create them, and only with one partition.")
    @Pattern(ADMIN_URL)
    @Size(max = MAX_URL)
    private @Nullable String adminUrl;

    @SpecField
    @JsonPropertyDescription(
            "The subscription to create on each topic that lacks it. It keeps every message until a consumer of that name has acknowledged it.")
    @Default(DEFAULT_SUBSCRIPTION)
    @Pattern(NAME)
    @Size(max = MAX_NAME)
    private String subscription = DEFAULT_SUBSCRIPTION;

    @SpecField
    @JsonPropertyDescription(
            "Set it to false if other subscriptions or a retention policy keep the messages. Pulsar drops those that nothing keeps.")
    @Default("true")
    private Boolean createSubscription = true;

    @SpecField
    @JsonPropertyDescription(
            "Exclusive fences a deposed leader, and every other producer of the topic. Shared lets several destinations write to one topic.")
    @Default("Exclusive")
    private AccessMode accessMode = AccessMode.EXCLUSIVE;

    @SpecField
    @JsonPropertyDescription("How messages are compressed.")
    @Default("None")
    private Compression compression = Compression.NONE;

    @SpecField
    @JsonPropertyDescription("Which of the brokers' advertised listeners to use.")
    @Pattern(NAME)
    @Size(max = MAX_NAME)
    private @Nullable String listenerName;

    @SpecField
    @JsonPropertyDescription("A token to log in with.")
    private @Nullable SecretKeyRef tokenSecretRef;

    public PulsarSpec() {
        super(DEFAULT_MAX_MESSAGE_BYTES);
    }

    public String serviceUrl() {
        return serviceUrl;
    }

    public boolean usesTls() {
        return serviceUrl.startsWith("pulsar+ssl:") || serviceUrl.startsWith("https:");
    }

    public String namespace() {
        return namespace;
    }

    @Override
    public Partitioning partitioning() {
        return partitioning;
    }

    public boolean createTopics() {
        return requireNonNullElse(createTopics, topicPrefix() != null);
    }

    public @Nullable String adminUrl() {
        return adminUrl;
    }

    public String subscription() {
        return subscription;
    }

    public boolean createSubscription() {
        return createSubscription;
    }

    public AccessMode accessMode() {
        return accessMode;
    }

    public Compression compression() {
        return compression;
    }

    public @Nullable String listenerName() {
        return listenerName;
    }

    public @Nullable SecretKeyRef tokenSecretRef() {
        return tokenSecretRef;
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
            "Certificates for a serviceUrl with TLS. Each broker's must name its host. With no other login, the client certificate is the login.")
    public @Nullable BrokerTls tls() {
        return super.tls();
    }

    @Override
    @JsonPropertyDescription("A Secret with the username and password for Pulsar's basic authentication.")
    public @Nullable SecretRef credentialsSecretRef() {
        return super.credentialsSecretRef();
    }

    @Override
    public TopicSyntax topicSyntax() {
        return TOPICS;
    }

    @Override
    public List<String> allowedProperties() {
        return List.of(CONNECTION_TIMEOUT, KEEP_ALIVE, OPERATION_TIMEOUT);
    }

    public enum AccessMode {
        @JsonProperty("Exclusive")
        EXCLUSIVE,
        @JsonProperty("Shared")
        SHARED
    }

    public enum Compression {
        @JsonProperty("None")
        NONE,
        @JsonProperty("LZ4")
        LZ4,
        @JsonProperty("Zlib")
        ZLIB,
        @JsonProperty("Zstd")
        ZSTD,
        @JsonProperty("Snappy")
        SNAPPY
    }
}
