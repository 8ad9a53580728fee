package canal.e2e.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import canal.testbed.RedisServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

@Tag("server")
@Tag("long")
class RefusalsTest {
    private static final String LETTERS = "canal-operator:dead-letters";

    @Test
    void aRefusedRowStopsTheStreamOrBecomesALetterThatCanBeRetried() {
        String schema = "redis_refused";
        try (var redis = new RedisServer("127.0.0.1");
                Jedis client = redis.connect()) {
            Manifest manifest = Scene.capturing(
                    schema,
                    redis,
                    List.of(
                            Map.of("tables", ".*users", "key", "user:{name}"),
                            Map.of("tables", ".*log", "mode", "Stream", "key", "log:{kind}")));
            client.set("log:taken", "foreign");
            try (Worker worker = Worker.streaming(manifest)) {
                Scene.run(
                        schema,
                        "CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(9))",
                        "CREATE TABLE log (id INT PRIMARY KEY, kind VARCHAR(9))",
                        "INSERT INTO users VALUES (1, 'twin')",
                        "INSERT INTO log VALUES (1, 'free')",
                        "INSERT INTO users VALUES (2, 'twin')",
                        "INSERT INTO log VALUES (2, 'taken'), (3, 'free')");
                assertThat(Sources.awaitProblem(worker, "ChangeNotApplied"))
                        .contains("Two rows", "user:{name}")
                        .doesNotContain("twin");
                assertThat(client.hget("user:twin", "id")).isEqualTo("1");
                assertThat(client.xlen("log:free")).isEqualTo(1);

                Manifest lenient = manifest.with("sink/redis/deadLetters", Map.of());
                worker.restart(lenient);
                Sources.awaitConfirmed(worker);
                assertThat(client.xrange(LETTERS, "-", "+"))
                        .extracting(entry -> entry.getFields().get("letter"))
                        .satisfiesExactly(
                                letter -> assertThat(letter).contains("\"users\"", "user:twin"),
                                letter -> assertThat(letter).contains("\"log\"", "log:taken"));
                assertThat(client.xlen("log:free")).isEqualTo(2);
                assertThat(client.get("log:taken")).isEqualTo("foreign");

                client.del("log:taken");
                Scene.apply(worker, schema, "UPDATE users SET name = 'other' WHERE id = 2");
                assertThat(client.hget("user:twin", "id")).isEqualTo("1");
                worker.restart(
                        lenient.with("operations", List.of(Map.of("name", "again", "retryDeadLetters", Map.of()))));
                await().atMost(Scene.PATIENCE).until(() -> client.xlen(LETTERS) == 0);
                assertThat(client.xlen("log:taken")).isEqualTo(1);
            }
        }
    }

    @Test
    void twoTablesWithTheSameKeysAndAFullServerStopTheStream() {
        String schema = "redis_stops";
        try (var redis = new RedisServer("127.0.0.1");
                Jedis client = redis.connect()) {
            Manifest manifest = Scene.capturing(schema, redis, List.of(Map.of("key", "row:{id}")));
            try (Worker worker = Worker.streaming(manifest)) {
                Scene.run(
                        schema,
                        "CREATE TABLE a (id INT PRIMARY KEY, v INT)",
                        "CREATE TABLE b LIKE a",
                        "INSERT INTO a VALUES (1, 1)");
                Sources.awaitConfirmed(worker);
                Scene.run(schema, "TRUNCATE b", "INSERT INTO b VALUES (1, 2)");
                assertThat(Sources.awaitProblem(worker, "InvalidSpec")).contains("redis_stops.a", "redis_stops.b");
                assertThat(client.hget("row:1", "v")).isEqualTo("1");

                client.configSet("maxmemory", "1");
                worker.restart(manifest.with("sink/redis/keys", List.of()));
                worker.awaitReport(
                        "say that the server is full",
                        report -> String.valueOf(report.problem()).contains("maxmemory"));
                client.configSet("maxmemory", "0");
                Sources.awaitConfirmed(worker);
                assertThat(client.hget("redis_stops:b:1", "v")).isEqualTo("2");
            }
        }
    }

    @Test
    void aMaskHoldsInKeysInDefaultsAndUnderANewName() {
        String schema = "redis_masked";
        try (var redis = new RedisServer("127.0.0.1")) {
            Manifest manifest = Scene.capturing(schema, redis, List.of());
            Scene.run(
                    schema,
                    "CREATE TABLE t (id INT PRIMARY KEY, pin VARCHAR(9), secret VARCHAR(9), v INT)",
                    "CREATE TABLE u (id INT PRIMARY KEY, pin VARCHAR(9), secret VARCHAR(9), v INT)",
                    "INSERT INTO t VALUES (1, 'hush', 'hush', 1)",
                    "INSERT INTO u VALUES (2, 'hush', 'hush', 2)");
            manifest = Copies.initial(manifest.startingAt(Sources.MYSQL.position()))
                    .with(
                            "tables/columns",
                            List.of(Map.of(
                                    "table",
                                    schema + ".t",
                                    "exclude",
                                    List.of("secret"),
                                    "mask",
                                    List.of(Map.of("column", "pin", "with", "Redact")))));
            try (Worker worker = Worker.streaming(manifest)) {
                Copies.awaitComplete(worker);
                Scene.apply(
                        worker,
                        schema,
                        "ALTER TABLE t DROP pin, DROP secret",
                        "ALTER TABLE t ADD pin VARCHAR(9) DEFAULT 'hush', ADD secret VARCHAR(9) DEFAULT 'hush'");
                assertThat(Scene.held(redis, schema + ":t:*").toString()).doesNotContain("hush", "secret");

                Scene.apply(worker, schema, "DROP TABLE t", "RENAME TABLE u TO t");
                await().atMost(Scene.PATIENCE)
                        .until(() -> Scene.held(redis, schema + ":*").containsKey(schema + ":t:2"));
                assertThat(Scene.held(redis, "*").toString()).doesNotContain("hush");
            }
        }
    }
}
