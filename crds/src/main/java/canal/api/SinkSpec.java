package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value =
                "[has(self.tcp), has(self.kafka), has(self.rocketmq), has(self.rabbitmq), has(self.pulsar), has(self.mysql), has(self.postgresql), has(self.opensearch), has(self.redis), has(self.stdout)].exists_one(given, given)",
        message = SinkSpec.EXACTLY_ONE)
public record SinkSpec(
        @JsonPropertyDescription(
                "The sink's name, under which its cursor is kept. Status, metrics and operations use it.")
        @Pattern(SourceSpec.NAME)
        @Size(max = MAX_NAME)
        @Nullable
        String name,

        @JsonPropertyDescription("What this sink takes of spec.tables. By default, all of it.") @Nullable
        SinkTablesSpec tables,

        @JsonPropertyDescription("As spec.snapshot, in place of which it holds for this sink.") @Nullable
        SnapshotSpec snapshot,

        @JsonPropertyDescription("Serve Canal's TCP protocol to its stock clients.") @Nullable
        Tcp tcp,

        @JsonPropertyDescription("Publish to Kafka.") @Nullable
        KafkaSpec kafka,

        @JsonPropertyDescription("Publish to RocketMQ.") @Nullable
        RocketMqSpec rocketmq,

        @JsonPropertyDescription("Publish to RabbitMQ.") @Nullable
        RabbitMqSpec rabbitmq,

        @JsonPropertyDescription("Publish to Pulsar.") @Nullable
        PulsarSpec pulsar,

        @JsonPropertyDescription("Apply the changes to another MySQL or MariaDB.") @Nullable
        MysqlSinkSpec mysql,

        @JsonPropertyDescription("Keep tables in PostgreSQL equal to the source's.") @Nullable
        PostgresqlSpec postgresql,

        @JsonPropertyDescription(
                "Keep indexes in OpenSearch or Elasticsearch equal to the tables, or to joins of them.")
        @Nullable
        OpenSearchSpec opensearch,

        @JsonPropertyDescription("Keep rows in Redis or Valkey, delete their keys, or append to streams.") @Nullable
        RedisSpec redis,

        @JsonPropertyDescription("Print JSON, one message a line.") @Nullable
        StdoutSpec stdout) {

    static final SinkSpec NONE =
            new SinkSpec(null, null, null, null, null, null, null, null, null, null, null, null, null);
    static final int MAX_NAME = 32;
    static final int MAX_STALLED_SECONDS = 86400;
    static final String EXACTLY_ONE =
            "give exactly one of tcp: {}, kafka, rocketmq, rabbitmq, pulsar, mysql, postgresql, opensearch, redis and stdout: {}";

    public SinkTablesSpec ownTables() {
        return requireNonNullElse(tables, SinkTablesSpec.ALL);
    }

    /** The field that a valid manifest gives, such as {@code kafka}. */
    public String kind() {
        return chosen().getClass()
                .getSimpleName()
                .replaceFirst("(Sink)?Spec$", "")
                .toLowerCase(Locale.ROOT);
    }

    public Optional<BrokerSpec> broker() {
        return given().filter(BrokerSpec.class::isInstance)
                .map(BrokerSpec.class::cast)
                .findFirst();
    }

    /** The spec of the one sink that a valid manifest names. */
    public Object chosen() {
        return given().findFirst().orElseThrow();
    }

    Stream<Object> given() {
        return Stream.<Object>of(tcp, kafka, rocketmq, rabbitmq, pulsar, mysql, postgresql, opensearch, redis, stdout)
                .filter(Objects::nonNull);
    }

    @ValidationRule(
            value = "!(self.anonymous && has(self.credentialsSecretRef))",
            message = "give either anonymous or credentialsSecretRef")
    @ValidationRule(
            value = "self.port != " + Names.HTTP_PORT,
            message = "port " + Names.HTTP_PORT + " serves the worker's health and status: choose another")
    public record Tcp(
            @JsonPropertyDescription("The port that clients connect to.") @Default("11111") @Min(1) @Max(65535)
            Integer port,

            @JsonPropertyDescription("Let clients in without credentials.") @Default("false")
            Boolean anonymous,

            @JsonPropertyDescription(
                    "A Secret with the username and password that clients must give. By default the operator generates <name>-credentials, once.")
            @Nullable
            SecretRef credentialsSecretRef,

            @JsonPropertyDescription("Deliver each DDL statement in a batch of its own.") @Default("false")
            Boolean isolateDdl,

            @JsonPropertyDescription(
                    "A client that acknowledges nothing for this long while changes wait is reported as ConsumerStalled.")
            @Default("10")
            @Min(1)
            @Max(MAX_STALLED_SECONDS)
            Integer stalledAfterSeconds,

            @JsonPropertyDescription(
                    "Serve TLS only. Canal's own clients then need a proxy beside them that speaks it.")
            @Nullable
            TcpTls tls) {

        public Tcp {
            port = requireNonNullElse(port, 11111);
            anonymous = requireNonNullElse(anonymous, false);
            isolateDdl = requireNonNullElse(isolateDdl, false);
            stalledAfterSeconds = requireNonNullElse(stalledAfterSeconds, 10);
        }
    }

    public record TcpTls(
            @JsonPropertyDescription("A Secret with the server's tls.crt and tls.key.") @Required
            SecretRef certificateSecretRef,

            @JsonPropertyDescription(
                    "PEM certificates of the authorities whose clients are let in. By default no certificate is asked for.")
            @Nullable
            SecretKeyRef clientCaSecretRef) {

        public TcpTls {
            certificateSecretRef = requireNonNullElse(certificateSecretRef, new SecretRef(""));
        }
    }
}
