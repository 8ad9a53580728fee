package canal.e2e.login;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.testbed.TokenService;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class RdsIamTest {
    private static final String[] TABLE = {"CREATE DATABASE shop", "CREATE TABLE shop.t (id INT PRIMARY KEY)"};

    @Test
    void sourceAndTargetGetANewTokenOnEachConnectionAndNobodyElseGetsOne() throws Exception {
        MysqlOptions withPlugins = MysqlOptions.of(Flavor.MYSQL_5_7)
                .withFlags("--plugin-dir=" + Flavor.MYSQL_5_7.prefix().resolve("lib/plugin"));
        try (var source = MysqlServer.start(withPlugins);
                var target = MysqlServer.start(withPlugins);
                var sourceFront = new RdsFront(source);
                var targetFront = new RdsFront(target);
                var folder = new Scratch("identity");
                var sts = new TokenService(_ -> briefKeys("FIRST"))) {
            source.execute(TABLE);
            target.execute(TABLE);
            Manifest manifest = Manifest.of("rds", source)
                    .with("sources", List.of(account(sourceFront, "source")))
                    .with("sink", Map.of("mysql", account(targetFront, "target")))
                    .withSecret("ca", Map.of("source", sourceFront.certificate(), "target", targetFront.certificate()))
                    .including("shop\\..*")
                    .startingAt(source.position());
            Map<String, String> identity = Map.of(
                    "AWS_REGION",
                    "eu-west-1",
                    "AWS_ENDPOINT_URL_STS",
                    sts.url().toString(),
                    "AWS_ROLE_ARN",
                    "arn:aws:iam::1:role/canal",
                    "AWS_WEB_IDENTITY_TOKEN_FILE",
                    folder.write("token", "web-token").toString());

            // The source's certificate is not the trusted one, and the target is in another region.
            Manifest wrong = manifest.with("sources/0/tls/caSecretRef/key", "target")
                    .with("sink/mysql/awsIam/region", "us-east-1");
            assertThat(CommandWithIdentity.check(wrong, identity))
                    .contains("TlsFailed", "rds-db:connect")
                    .doesNotContain("X-Amz", "session-of", "web-token");
            assertThat(sourceFront.tokens()).isEmpty();

            try (var worker = CommandWithIdentity.run(manifest, identity)) {
                copy(source, target, 1, worker);
                sts.replyWith(_ -> briefKeys("SECOND"));
                sourceFront.cutConnections();
                targetFront.cutConnections();
                copy(source, target, 2, worker);

                for (RdsFront front : List.of(sourceFront, targetFront)) {
                    assertThat(front.tokens().getFirst()).contains("Credential=FIRST", "session-of-FIRST");
                    assertThat(front.tokens().getLast()).contains("Credential=SECOND", "session-of-SECOND");
                }
                assertThat(worker.output()).doesNotContain("X-Amz", "session-of", "secret-of", "web-token");
            }
        }
    }

    /** They are due for renewal at once. */
    private static TokenService.Reply briefKeys(String id) {
        return TokenService.assumedRole(id, Instant.now());
    }

    private static void copy(MysqlServer source, MysqlServer target, int id, CommandWithIdentity worker) {
        source.execute("INSERT INTO shop.t VALUES (" + id + ")");
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(target.rows("SELECT id FROM shop.t"))
                        .as(worker.output())
                        .hasSize(id));
    }

    private static Map<String, Object> account(RdsFront front, String authority) {
        return Map.of(
                "host", "127.0.0.1",
                "port", front.port(),
                "username", RdsFront.USER,
                "awsIam", Map.of(),
                "tls", Map.of("mode", "VerifyIdentity", "caSecretRef", Map.of("name", "ca", "key", authority)));
    }
}
