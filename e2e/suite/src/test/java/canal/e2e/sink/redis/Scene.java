package canal.e2e.sink.redis;

import static canal.e2e.sink.Sources.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.cases.Comparison;
import canal.e2e.sink.Sources;
import canal.testbed.MysqlServer;
import canal.testbed.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import redis.clients.jedis.Jedis;

/** What the tests of the Redis sink do again and again. */
final class Scene {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private Scene() {}

    /** Makes the schema, and a manifest that captures it from now on under these rules. */
    static Manifest capturing(String schema, RedisServer redis, List<? extends Map<String, ?>> rules) {
        MYSQL.execute("CREATE DATABASE " + schema + " CHARACTER SET utf8mb4");
        return RedisCopy.to(redis, Sources.fromNowOn(schema)).with("sink/redis/keys", rules);
    }

    /** Runs the statements in one session, and waits until the sink has confirmed them. */
    static void apply(Worker worker, String schema, String... statements) {
        run(schema, statements);
        MysqlServer.Position end = MYSQL.position();
        WorkerReport report = worker.awaitReport(
                "confirm the log, or stop",
                seen -> Sources.hasConfirmed(seen, end)
                        || (seen.problem() != null && !seen.problem().reason().matches("S(ink|ource).*")));
        assertThat(Sources.hasConfirmed(report, end)).as("%s", report.problem()).isTrue();
    }

    static void run(String schema, String... statements) {
        MYSQL.execute(
                Stream.concat(Stream.of("USE " + schema), Stream.of(statements)).toArray(String[]::new));
    }

    /** Every hash and string that matches, as text. */
    static Map<String, String> held(RedisServer redis, String pattern) {
        var all = new TreeMap<String, String>();
        try (Jedis client = redis.connect()) {
            for (String key : client.keys(pattern)) {
                String type = client.type(key);
                all.put(
                        key,
                        switch (type) {
                            case "hash" -> new TreeMap<>(client.hgetAll(key)).toString();
                            case "string" -> client.get(key);
                            default -> type;
                        });
            }
        }
        return all;
    }

    static void awaitEqual(Worker worker, String schema, RedisCopy copy) {
        try {
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(300))
                    .ignoreExceptions()
                    .untilAsserted(() -> Comparison.assertEqual(MYSQL, schema, copy));
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(e.getMessage() + "\n" + worker.log(), e);
        }
    }

    static String stateKey(Jedis client) {
        return client.keys("canal-operator:*-????????????").iterator().next();
    }
}
