package canal.e2e.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.testbed.Ports;
import canal.testbed.RedisCluster;
import canal.testbed.RedisServer;
import canal.testbed.Scratch;
import canal.testbed.kubernetes.SelfSigned;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

@Tag("server")
@Tag("long")
class AccessTest {
    private static final String PASSWORD = "sésame ouvre";
    private static final List<Map<String, String>> RULES =
            List.of(Map.of(), RedisCopy.JSON_RULE, Map.of("mode", "Stream", "key", "changes"));

    @Test
    void checkNamesWhatTlsAndTheUserLackAndThoseGrantsAreEnough() {
        String schema = "redis_access";
        int port = Ports.free();
        try (var folder = new Scratch("redis-tls")) {
            SelfSigned own = SelfSigned.in(folder, "server");
            SelfSigned.in(folder, "other");
            try (var redis = new RedisServer(
                            "127.0.0.1",
                            "tls-port " + port,
                            "tls-cert-file " + own.certificate(),
                            "tls-key-file " + own.key(),
                            "tls-ca-cert-file " + own.certificate());
                    Jedis client = redis.connect()) {
                Manifest manifest = asUser(schema, List.of(redis))
                        .with("sink/redis/port", port)
                        .with("sink/redis/database", 3)
                        .with(
                                "sink/redis/tls",
                                Map.of(
                                        "caSecretRef",
                                        Map.of("name", "tls", "key", "tls.crt"),
                                        "clientCertificateSecretRef",
                                        Map.of("name", "tls")))
                        .withSecret(
                                "tls",
                                Map.of(
                                        "tls.crt",
                                        folder.read("server.crt"),
                                        "tls.key",
                                        folder.read("server.key"),
                                        "other",
                                        folder.read("other.crt")));

                assertThat(failureOf(manifest.with("sink/redis/tls/caSecretRef/key", "other")))
                        .contains("TlsFailed");
                assertThat(failureOf(manifest.with("sink/redis/host", "localhost")))
                        .contains("TlsFailed");
                assertThat(failureOf(manifest.with("sink/redis/username", "nobody")))
                        .contains("LoginRefused")
                        .doesNotContain("sésame");
                assertThat(failureOf(manifest.with("sink/redis/keys", List.of(Map.of("key", "row:{idd}")))))
                        .contains("names idd", "+select");
                client.aclSetUser("canal", "+select");
                grantWhatCheckAsks(manifest, List.of(redis));
                client.select(3);
                assertThat(client.dbSize()).isZero();

                try (Worker worker = Worker.streaming(manifest)) {
                    change(worker, schema);
                    assertThat(client.keys("*redis_access*"))
                            .containsExactlyInAnyOrder("redis_access:child:2", "json:redis_access:child:2");
                }
            }
        }
    }

    @Test
    void theGrantsThatCheckNamesForAClusterAreEnough() {
        String schema = "redis_cluster_access";
        try (var cluster = new RedisCluster(2, 0)) {
            Manifest manifest = asUser(schema, cluster.nodes());
            grantWhatCheckAsks(manifest, cluster.nodes());
            try (Worker worker = Worker.streaming(manifest)) {
                change(worker, schema);
                assertThat(cluster.nodes().stream().flatMap(node -> Scene.held(node, schema + ":*").keySet().stream()))
                        .containsExactly(schema + ":child:2");
            }
        }
    }

    private static Manifest asUser(String schema, List<RedisServer> servers) {
        for (RedisServer server : servers) {
            try (Jedis client = server.connect()) {
                client.aclSetUser("canal", "on", ">" + PASSWORD);
            }
        }
        Manifest manifest = Scene.capturing(schema, servers.getFirst(), RULES)
                .with("changes/unloggedCascades", "Allow")
                .with("sink/redis/username", "canal")
                .with("sink/redis/passwordSecretRef", Map.of("name", "redis", "key", "password"))
                .withSecret("redis", Map.of("password", PASSWORD));
        Scene.run(
                schema,
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE)");
        return manifest;
    }

    /** It needs every command that the sink has. */
    private static void change(Worker worker, String schema) {
        Scene.apply(
                worker,
                schema,
                "INSERT INTO parent VALUES (1), (2)",
                "INSERT INTO child VALUES (1, 1), (2, 2)",
                "DELETE FROM parent WHERE id = 1",
                "UPDATE child SET parent = NULL",
                "DELETE FROM parent",
                "ALTER TABLE child ADD more INT DEFAULT 1");
        assertThat(worker.log()).doesNotContain("GrantMissing");
    }

    /** Some grants can be tested only once the user has others. */
    private static void grantWhatCheckAsks(Manifest manifest, List<RedisServer> servers) {
        for (int round = 0; round < 8; round++) {
            Cli.Result result = Cli.check(manifest);
            if (result.code() == 0) {
                assertThat(round).isPositive();
                return;
            }
            String said = result.out().replaceAll("\\s+", " ");
            assertThat(said).contains("GrantMissing");
            String[] grants = List.of(said.split(" ", -1)).stream()
                    .filter(word -> word.matches("[+~]\\S+"))
                    .toArray(String[]::new);
            for (RedisServer server : servers) {
                try (Jedis client = server.connect()) {
                    client.aclSetUser("canal", grants);
                }
            }
        }
        throw new AssertionError("check goes on asking: " + Cli.check(manifest).out());
    }

    private static String failureOf(Manifest manifest) {
        Cli.Result result = Cli.check(manifest);
        assertThat(result.code()).as(result.out()).isEqualTo(1);
        return (result.out() + result.err()).replaceAll("\\s+", " ");
    }
}
