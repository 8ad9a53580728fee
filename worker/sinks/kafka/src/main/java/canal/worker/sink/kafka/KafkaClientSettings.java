package canal.worker.sink.kafka;

import canal.api.KafkaSpec;
import canal.api.OAuthSpec;
import canal.worker.login.BearerTokens;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.broker.BrokerCredentials;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** The settings of Kafka's three clients: our defaults, then the spec's properties, then what the guarantees need. */
final class KafkaClientSettings {
    private static final int RECORD_OVERHEAD_BYTES = 1024;
    private static final int BUFFER_BYTES = 4 * 1024 * 1024;
    private static final int MIN_REQUEST_BYTES = 1024 * 1024;
    private static final int ADMIN_TIMEOUT_MILLIS = 15_000;

    private final KafkaSpec spec;
    private final String name;
    private final @Nullable BearerTokens tokens;
    private final Map<String, Object> all = new HashMap<>();
    private final ProducerConfig producer;

    /** @param name by which the brokers know this destination */
    KafkaClientSettings(KafkaSpec spec, BrokerCredentials credentials, @Nullable BearerTokens tokens, String name) {
        this.spec = spec;
        this.tokens = tokens;
        this.name = name;
        int largestRecord = spec.maxMessageBytes() + RECORD_OVERHEAD_BYTES;
        all.put("client.id", name);
        // Most of what a request costs us and the broker does not depend on its size. So batches are as large as a
        // topic
        // takes by default, and the kernel sizes the socket's buffer, since Kafka's 128 KiB would cut them into pieces.
        all.put("batch.size", 1_000_000);
        all.put("send.buffer.bytes", -1);
        all.put("linger.ms", 5);
        all.put("buffer.memory", BUFFER_BYTES);
        // A new leader's first calls are retried several times, and each wait adds to the pause of a failover.
        all.put("retry.backoff.ms", 10);
        all.putAll(spec.properties());
        all.put("bootstrap.servers", spec.bootstrapServers());
        all.put("acks", "all");
        all.put("enable.idempotence", true);
        all.put("max.request.size", Math.max(MIN_REQUEST_BYTES, largestRecord));
        all.put("key.serializer", ByteArraySerializer.class);
        all.put("value.serializer", ByteArraySerializer.class);
        all.put("metric.reporters", "");
        all.put("enable.metrics.push", false);
        secure(credentials);
        try {
            producer = new ProducerConfig(all);
        } catch (ConfigException e) {
            throw new Problem(Reason.INVALID_SPEC, "spec.sink.kafka.properties: " + e.getMessage(), e);
        }
    }

    ProducerConfig producer() {
        return producer;
    }

    Duration linger() {
        return Duration.ofMillis(producer.getLong("linger.ms"));
    }

    /** The transactional id holds the stream id, so leaders fence each other but never a destination of the same name elsewhere. */
    ProducerConfig transactionalProducer(String streamId) {
        var settings = new HashMap<>(all);
        settings.put("transactional.id", name + "." + streamId);
        return new ProducerConfig(settings);
    }

    Map<String, Object> admin() {
        Map<String, Object> settings = only(AdminClientConfig.configNames());
        settings.put("request.timeout.ms", ADMIN_TIMEOUT_MILLIS);
        settings.put("default.api.timeout.ms", ADMIN_TIMEOUT_MILLIS);
        return settings;
    }

    Map<String, Object> cursorReader() {
        Map<String, Object> settings = only(ConsumerConfig.configNames());
        settings.put("isolation.level", "read_committed");
        settings.put("allow.auto.create.topics", false);
        settings.put("auto.offset.reset", "earliest");
        settings.put("fetch.max.wait.ms", 10);
        settings.put("key.deserializer", StringDeserializer.class);
        settings.put("value.deserializer", StringDeserializer.class);
        return settings;
    }

    /** Drops a token that the brokers have refused, and gives the remedy. */
    String afterRefusedLogin() {
        if (tokens == null) {
            return "Check the credentials and saslMechanism.";
        }
        tokens.refused();
        return spec.awsIam() != null
                ? "Check that bootstrapServers are MSK's for IAM, the region, and that the role may kafka-cluster:Connect."
                : "Check that the listener takes OAUTHBEARER, and trusts the token's issuer and audience.";
    }

    @Override
    public String toString() {
        return "Kafka at " + spec.bootstrapServers();
    }

    private Map<String, Object> only(Set<String> names) {
        var settings = new HashMap<>(all);
        settings.keySet().removeIf(key -> !names.contains(key) && !key.equals(BearerTokenHandler.SETTING));
        return settings;
    }

    private void secure(BrokerCredentials credentials) {
        BrokerCredentials.Login login = credentials.login();
        BrokerCredentials.Certificates tls = credentials.tls();
        all.put(
                "security.protocol",
                (login == null && tokens == null ? "" : "SASL_") + (tls == null ? "PLAINTEXT" : "SSL"));
        if (tokens != null) {
            OAuthSpec oauth = spec.oauth();
            all.putAll(BearerTokenHandler.settings(tokens, oauth == null ? Map.of() : oauth.extensions()));
        }
        if (login != null) {
            Class<?> module = spec.saslMechanism() == KafkaSpec.SaslMechanism.PLAIN
                    ? PlainLoginModule.class
                    : ScramLoginModule.class;
            all.put("sasl.mechanism", spec.saslMechanism().name().replace('_', '-'));
            all.put(
                    "sasl.jaas.config",
                    "%s required username=%s password=%s;"
                            .formatted(module.getName(), quoted(login.username()), quoted(login.password())));
        }
        if (tls != null && tls.authorities() != null) {
            all.put("ssl.truststore.type", "PEM");
            all.put("ssl.truststore.certificates", tls.authorities());
        }
        if (tls != null && tls.certificate() != null && tls.key() != null) {
            all.put("ssl.keystore.type", "PEM");
            all.put("ssl.keystore.certificate.chain", tls.certificate());
            all.put("ssl.keystore.key", tls.key());
        }
    }

    /** A string of JAAS, which nothing in the text can end. */
    private static String quoted(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }
}
