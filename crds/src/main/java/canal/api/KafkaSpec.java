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

@ValidationRule(value = "self.exactlyOnce || !has(self.cursorTopic)", message = "cursorTopic needs exactlyOnce")
@ValidationRule(value = KafkaSpec.AUTHORITY_RULE, message = KafkaSpec.NEEDS_AUTHORITY)
@ValidationRule(
        value = "!has(self.tombstones) || !self.tombstones || (self.recordKeys && self.format == 'FlatJson') || "
                + FormatSpec.IS_DEBEZIUM,
        message = KafkaSpec.NEEDS_KEYS)
@ValidationRule(
        value = "[has(self.credentialsSecretRef), has(self.oauth), has(self.awsIam)].filter(given, given).size() <= 1",
        message = LoginRules.ONE_KAFKA_LOGIN)
@ValidationRule(value = "!has(self.awsIam) || has(self.tls)", message = LoginRules.MSK_NEEDS_TLS)
public final class KafkaSpec extends BrokerSpec {
    static final String NAME_CHECK = "ssl.endpoint.identification.algorithm";
    static final String AUTHORITY_RULE = "!has(self.tls) || has(self.tls.caSecretRef) || !has(self.properties) || !('"
            + NAME_CHECK + "' in self.properties) || self.properties['" + NAME_CHECK + "'] in ['https', 'HTTPS']";
    static final String NEEDS_AUTHORITY =
            "with no check of names, any public certificate would pass: give tls.caSecretRef, or remove " + NAME_CHECK;
    static final String NEEDS_KEYS = "tombstones are for FlatJson with recordKeys, and for Debezium's formats";

    private static final int DEFAULT_MAX_MESSAGE_BYTES = 1_000_000;
    private static final TopicSyntax TOPICS = new TopicSyntax("-a-zA-Z0-9._", 249);
    private static final List<String> PROPERTIES = List.of(
            "batch.size",
            "buffer.memory",
            "client.dns.lookup",
            "client.id",
            "compression.gzip.level",
            "compression.lz4.level",
            "compression.type",
            "compression.zstd.level",
            "connections.max.idle.ms",
            "delivery.timeout.ms",
            "linger.ms",
            "max.block.ms",
            "max.in.flight.requests.per.connection",
            "metadata.max.age.ms",
            "metadata.max.idle.ms",
            "receive.buffer.bytes",
            "reconnect.backoff.max.ms",
            "reconnect.backoff.ms",
            "request.timeout.ms",
            "retry.backoff.max.ms",
            "retry.backoff.ms",
            "send.buffer.bytes",
            "socket.connection.setup.timeout.max.ms",
            "socket.connection.setup.timeout.ms",
            "ssl.cipher.suites",
            "ssl.enabled.protocols",
            NAME_CHECK,
            "transaction.timeout.ms");

    @SpecField
    @JsonPropertyDescription("Brokers, as host:port,host:port.")
    @Required
    @Pattern(ADDRESSES)
    @Size(max = 4096)
    private String bootstrapServers = "";

    @SpecField
    @JsonPropertyDescription(
            "How rows are spread over a topic's partitions. By default all go to partition 0, or with recordKeys by their key.")
    @Default("{}")
    private Partitioning partitioning = Partitioning.NONE;

    @SpecField
    @JsonPropertyDescription(
            "Create the topics and partitions that are missing. Otherwise the stream stops and names them. By default true with a topicPrefix, and else false.")
    private @Nullable Boolean createTopics;

    @SpecField
    @JsonPropertyDescription(
            "Commit records and cursor in one transaction, so that read_committed consumers see each change once.")
    @Default("false")
    private Boolean exactlyOnce = false;

    @SpecField
    @JsonPropertyDescription(
            "The compacted topic that holds the cursor with exactlyOnce. It is created if it is missing. By default canal-cursor.<namespace>.<name>.")
    @Size(min = 1, max = 249)
    private @Nullable String cursorTopic;

    @SpecField
    @JsonPropertyDescription(
            "Send one row a record, keyed by its table and primary key. Every other record gets a key of its own. Debezium's formats always have keys.")
    @Default("false")
    private Boolean recordKeys = false;

    @SpecField
    @JsonPropertyDescription(
            "Follow each delete with a record that has its key and no value, for log compaction. By default only Debezium's formats do. Flat JSON needs recordKeys for it.")
    private @Nullable Boolean tombstones;

    @SpecField
    @JsonPropertyDescription("How the credentials are presented.")
    @Default("SCRAM-SHA-512")
    private SaslMechanism saslMechanism = SaslMechanism.SCRAM_SHA_512;

    @SpecField
    @JsonPropertyDescription("Log in with a token, by OAUTHBEARER.")
    private @Nullable OAuthSpec oauth;

    @SpecField
    @JsonPropertyDescription("Log in to Amazon MSK by the pod's AWS identity. It needs tls.")
    private @Nullable AwsIamSpec awsIam;

    public KafkaSpec() {
        super(DEFAULT_MAX_MESSAGE_BYTES);
    }

    public String bootstrapServers() {
        return bootstrapServers;
    }

    @Override
    public Partitioning partitioning() {
        return partitioning;
    }

    public boolean createTopics() {
        return requireNonNullElse(createTopics, topicPrefix() != null);
    }

    public boolean exactlyOnce() {
        return exactlyOnce;
    }

    public @Nullable String cursorTopic() {
        return cursorTopic;
    }

    public @Nullable OAuthSpec oauth() {
        return oauth;
    }

    public @Nullable AwsIamSpec awsIam() {
        return awsIam;
    }

    public SaslMechanism saslMechanism() {
        return saslMechanism;
    }

    @Override
    public boolean recordKeys() {
        return recordKeys || format().hasEnvelopes();
    }

    @Override
    public boolean hasTombstones() {
        return requireNonNullElse(tombstones, format().hasEnvelopes());
    }

    @Override
    @Size(min = 1, max = 249)
    public @Nullable String topic() {
        return super.topic();
    }

    @Override
    @Default("" + DEFAULT_MAX_MESSAGE_BYTES)
    public Integer maxMessageBytes() {
        return super.maxMessageBytes();
    }

    @Override
    @JsonPropertyDescription("Connect with TLS, and check each broker's certificate and name.")
    public @Nullable BrokerTls tls() {
        return super.tls();
    }

    @Override
    @JsonPropertyDescription("A Secret with the username and password for SASL.")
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

    public enum SaslMechanism {
        @JsonProperty("PLAIN")
        PLAIN,
        @JsonProperty("SCRAM-SHA-256")
        SCRAM_SHA_256,
        @JsonProperty("SCRAM-SHA-512")
        SCRAM_SHA_512
    }
}
