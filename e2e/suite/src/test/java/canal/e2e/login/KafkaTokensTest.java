package canal.e2e.login;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.testbed.TokenService;
import canal.testbed.broker.KafkaServer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class KafkaTokensTest {
    private static final String JWT_START = "eyJhbGci";

    private final MysqlServer mysql = MysqlServer.shared(Flavor.MYSQL_8_4);
    private final String name = "login" + UUID.randomUUID().toString().substring(0, 8);

    @AutoClose
    private final Scratch folder = new Scratch("identity");

    @BeforeEach
    void createTable() {
        mysql.execute("CREATE DATABASE " + name, "CREATE TABLE " + name + ".t (id INT AUTO_INCREMENT PRIMARY KEY)");
    }

    @Test
    void aStreamOutlivesItsTokens() {
        KafkaServer kafka = KafkaServer.shared();
        try (var issuer = new TokenService(_ -> TokenService.accessToken(jwt(3), 2))) {
            Manifest manifest = manifest(kafka).with("sink/kafka/oauth", clientOf(issuer));

            assertStreamsWhileRenewing(kafka, manifest, Map.of(), issuer);
        }
    }

    @Test
    void checkTriesThePodsTokenAndNamesAnIssuersRefusal() {
        Manifest manifest = manifest(KafkaServer.shared());
        try (var issuer = new TokenService(_ -> new TokenService.Reply(401, "{\"error\":\"invalid_client\"}"))) {
            assertThat(CommandWithIdentity.check(manifest.with("sink/kafka/oauth", clientOf(issuer)), Map.of()))
                    .contains("TokenUnavailable", "HTTP 401, invalid_client")
                    .doesNotContain("hush", "Exception");
        }
        assertThat(CommandWithIdentity.check(manifest.with("sink/kafka/oauth", podToken()), podWith(jwt(600))))
                .contains("Failures: 0");
    }

    @Test
    @Tag("long")
    void checkExchangesThePodsTokenAndNamesABrokersRefusal() {
        Manifest manifest = manifest(KafkaServer.shared()).with("sink/kafka/oauth", podToken());
        assertThat(CommandWithIdentity.check(manifest, podWith(jwt(-60))))
                .contains("LoginRefused", "issuer and audience")
                .doesNotContain(JWT_START);
        try (var issuer = new TokenService(_ -> TokenService.accessToken(jwt(600), 600))) {
            manifest = manifest.with("sink/kafka/oauth/tokenUrl", issuer.url().toString());

            assertThat(CommandWithIdentity.check(manifest, podWith("of-the-pod")))
                    .contains("Failures: 0");
            assertThat(issuer.requests().getFirst().form()).containsEntry("client_assertion", "of-the-pod");
        }
    }

    @Test
    @Tag("long")
    void mskIsShownTokensOfThePodsIdentity() throws Exception {
        Path classes = Path.of(MskValidator.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        String validator =
                "listener.name.secure.oauthbearer.sasl.server.callback.handler.class=" + MskValidator.class.getName();
        try (var kafka = new KafkaServer("127.0.0.1", validator, List.of(classes));
                var agent = new TokenService(
                        _ -> TokenService.containerKeys("POD", Instant.now().plusSeconds(2)))) {
            Manifest manifest = manifest(kafka).with("sink/kafka/awsIam", Map.of("region", "eu-west-1"));
            var identity =
                    Map.of("AWS_CONTAINER_CREDENTIALS_FULL_URI", agent.url().toString());

            assertStreamsWhileRenewing(kafka, manifest, identity, agent);
            assertThat(CommandWithIdentity.check(manifest.with("sink/kafka/awsIam/region", "us-east-1"), identity))
                    .contains("LoginRefused", "kafka-cluster:Connect");
        }
    }

    @Test
    @Tag("long")
    void aWorkerWithNoSuchLoginLoadsNoneOfItsClasses() {
        Manifest manifest = manifest(KafkaServer.shared())
                .with("sink/kafka/saslMechanism", "PLAIN")
                .with("sink/kafka/credentialsSecretRef/name", "plain")
                .withSecret("plain", Map.of("username", "plain", "password", "plain-secret"));

        assertThat(CommandWithIdentity.check(
                        manifest, Map.of("JAVA_OPTS", "-Xlog:class+load:file=" + folder.resolve("loaded"))))
                .contains("Failures: 0");
        assertThat(folder.read("loaded"))
                .contains("KafkaClientSettings")
                .doesNotContain("canal.worker.login.", "TokenLoginFactory", "BearerTokenHandler");
    }

    /** Writes until rows have arrived for longer than any one token lives. */
    private void assertStreamsWhileRenewing(
            KafkaServer kafka, Manifest manifest, Map<String, String> identity, TokenService service) {
        Map<String, Object> settings = Map.of("bootstrap.servers", kafka.address(), "allow.auto.create.topics", false);
        try (var worker = CommandWithIdentity.run(manifest.startingAt(mysql.position()), identity);
                var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(name, 0)));
            consumer.seek(new TopicPartition(name, 0), 0);
            awaitRow(consumer, worker);
            int asked = service.requests().size();
            for (Instant expiry = Instant.now().plusSeconds(3); Instant.now().isBefore(expiry); ) {
                awaitRow(consumer, worker);
            }
            awaitRow(consumer, worker);

            assertThat(service.requests()).hasSizeGreaterThan(asked);
            assertThat(worker.output())
                    .doesNotContain("LoginRefused", "TokenUnavailable", JWT_START, "hush", "session-of", "aHR0cHM6");
        }
    }

    private void awaitRow(KafkaConsumer<String, String> consumer, CommandWithIdentity worker) {
        mysql.execute("INSERT INTO " + name + ".t VALUES ()");
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .untilAsserted(
                        () -> assertThat(consumer.poll(Duration.ofMillis(200)).count())
                                .as(worker.output())
                                .isPositive());
    }

    private Manifest manifest(KafkaServer kafka) {
        var tls = Map.of(
                "caSecretRef", Map.of("name", "tls", "key", "tls.crt"),
                "clientCertificateSecretRef", Map.of("name", "tls"));
        var sink = Map.of("bootstrapServers", kafka.secureAddress(), "topic", name, "createTopics", true, "tls", tls);
        return Manifest.of(name, mysql)
                .including(name + "\\..*")
                .with("sink", Map.of("kafka", sink))
                .withSecret("tls", Map.of("tls.crt", kafka.certificate(), "tls.key", kafka.key()))
                .withSecret("client", Map.of("secret", "hush"));
    }

    private static Map<String, Object> clientOf(TokenService issuer) {
        return Map.of(
                "tokenUrl", issuer.url().toString(),
                "clientId", "canal",
                "clientSecretRef", Map.of("name", "client", "key", "secret"),
                "extensions", Map.of("logicalCluster", "lkc-1"));
    }

    private static Map<String, Object> podToken() {
        return Map.of("podToken", Map.of("audience", "kafka"));
    }

    private Map<String, String> podWith(String token) {
        return Map.of("CANAL_POD_TOKEN_FILE", folder.write("token", token).toString());
    }

    private static String jwt(int seconds) {
        return TokenService.unsignedJwt(
                "{\"sub\":\"canal\",\"exp\":%d}".formatted(Instant.now().getEpochSecond() + seconds));
    }
}
