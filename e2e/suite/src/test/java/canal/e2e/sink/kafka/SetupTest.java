package canal.e2e.sink.kafka;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.broker.KafkaServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Topics, limits and logins that do not fit the spec. */
@Tag("server")
class SetupTest {
    private final KafkaServer kafka = KafkaServer.shared();

    @Test
    void whatIsMissingIsNamedAndCreatedOnlyIfTheSpecAsks() {
        Manifest manifest = new Topic(kafka, "missing", 2)
                .addressedBy(schema("missing"))
                .with("sink/kafka/topicRules", List.of(Map.of("tables", ".*")))
                .with("sink/kafka/partitioning/partition", 1);
        MYSQL.execute("INSERT INTO missing.t (id) VALUES (1)");
        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitProblem(worker, "TopicMissing")).contains("no topic missing");

            Topic.create(kafka, "missing", 1);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> awaitProblem(worker, "TopicMissing").contains("missing has no partition 1"));

            worker.restart(manifest.with("sink/kafka/createTopics", true));
            awaitConfirmed(worker);
        }
        assertThat(new Topic(kafka, "missing_t", 2).records())
                .singleElement()
                .satisfies(record -> assertThat(record.partition()).isEqualTo(1));
    }

    @Test
    void aRecordThatTheBrokerRefusesHoldsBackAllAfterItUntilItsLimitIsRaised() {
        Topic topic = Topic.create(kafka, "refusing", 1, Map.of("max.message.bytes", "100000"));
        Manifest manifest = topic.addressedBy(schema("refusing"));
        for (int id = 1; id <= 5; id++) {
            MYSQL.execute("INSERT INTO refusing.t VALUES (%d, REPEAT('x', %d))".formatted(id, id == 3 ? 200_000 : 1));
        }
        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitProblem(worker, "MessageTooLarge")).contains("max.message.bytes");
            assertThat(topic.ids()).containsOnly(1, 2);

            var raise = new AlterConfigOp(new ConfigEntry("max.message.bytes", "1000000"), AlterConfigOp.OpType.SET);
            var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
            Topic.administer(
                    kafka,
                    admin -> admin.incrementalAlterConfigs(Map.of(resource, List.of(raise)))
                            .all());
            awaitConfirmed(worker);
        }
        assertThat(topic.ids().stream().distinct()).containsExactly(1, 2, 3, 4, 5);
    }

    @Test
    @Tag("long")
    void tlsAndSaslComeFromSecretsAndEachFaultInThemIsNamed() {
        String password = "a \"quote\", a \\ and; more=\"x\"";
        var user = new UserScramCredentialUpsertion(
                "scram", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), password);
        Topic.administer(
                kafka, admin -> admin.alterUserScramCredentials(List.of(user)).all());
        Topic topic = Topic.create(kafka, "secured", 1);
        Manifest untrusting = topic.addressedBy(schema("secured"))
                .with("sink/kafka/bootstrapServers", kafka.secureAddress())
                .with("sink/kafka/exactlyOnce", true)
                .with("sink/kafka/properties", Map.of("compression.type", "lz4"))
                .with("sink/kafka/credentialsSecretRef/name", "login")
                .with("sink/kafka/tls/clientCertificateSecretRef/name", "tls")
                .withSecret("tls", Map.of("tls.crt", kafka.certificate(), "tls.key", kafka.key()))
                .withSecret("login", Map.of("username", "plain", "password", "wrong-secret"));
        Manifest trusting = untrusting.with("sink/kafka/tls/caSecretRef", Map.of("name", "tls", "key", "tls.crt"));
        MYSQL.execute("INSERT INTO secured.t (id) VALUES (1)");

        try (Worker worker = Worker.start(untrusting)) {
            awaitProblem(worker, "TlsFailed");

            worker.restart(trusting.with("sink/kafka/saslMechanism", "PLAIN"));
            assertThat(awaitProblem(worker, "LoginRefused")).contains("Invalid username or password");

            worker.restart(trusting.withSecret("login", Map.of("username", "scram", "password", password)));
            awaitConfirmed(worker);
            assertThat(worker.log()).doesNotContain("wrong-secret", password, "Exception");
        }
        assertThat(topic.ids()).containsExactly(1);
    }
}
