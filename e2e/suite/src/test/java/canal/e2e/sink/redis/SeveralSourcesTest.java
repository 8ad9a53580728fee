package canal.e2e.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.Sources;
import canal.e2e.sink.TwoSources;
import canal.testbed.RedisServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

@Tag("server")
@Tag("long")
class SeveralSourcesTest {
    private static final List<Map<String, String>> RULES =
            List.of(Map.of("key", "{@table}:{@key}"), Map.of("tables", ".*\\.t", "mode", "Json", "key", "json:{id}"));

    @Test
    void oneSourceNeitherDeletesNorReplacesAnothersRow() {
        try (var sources = new TwoSources(
                        "redis_group",
                        "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9))",
                        "CREATE TABLE hidden (id INT PRIMARY KEY)",
                        "CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES hidden (id) ON DELETE CASCADE)",
                        "INSERT INTO hidden VALUES (1)",
                        "INSERT INTO t VALUES (1, 'unseen')");
                var redis = new RedisServer("127.0.0.1");
                Jedis client = redis.connect();
                Worker worker = Worker.streaming(RedisCopy.to(redis, sources.eastAlone())
                        .with("tables/exclude", List.of(".*\\.hidden"))
                        .with("sink/redis/keys", RULES))) {
            sources.east("UPDATE t SET v = 'alone'");
            awaitKey(client, "t:1");
            Manifest both = sources.withBoth(worker.manifest());
            worker.restart(both);
            worker.awaitStreaming();
            sources.east("INSERT INTO child VALUES (1, 1)", "INSERT INTO t VALUES (2, 'east')");
            awaitKey(client, "t:2");

            sources.west(
                    "DELETE FROM t",
                    "INSERT INTO child VALUES (2, 1)",
                    "DELETE FROM hidden",
                    "INSERT INTO t VALUES (3, 'west')",
                    "SET binlog_row_image = MINIMAL",
                    "UPDATE t SET id = 4");
            awaitKey(client, "t:4");
            assertThat(client.keys("[tc]*:?")).containsOnly("t:1", "t:2", "t:4", "child:1");
            assertThat(client.get("json:4")).isEqualTo("{\"id\":4,\"v\":\"west\",\"@source\":\"west\"}");

            sources.west("INSERT INTO t VALUES (2, 'west')");
            assertThat(Sources.awaitProblem(worker, "ChangeNotApplied")).contains("redis_group.t", "different sources");
            assertThat(client.hgetAll("t:2")).isEqualTo(Map.of("id", "2", "v", "east", "@source", "east"));

            worker.restart(both.with("sink/redis/deadLetters", Map.of()));
            sources.west("INSERT INTO t VALUES (5, 'west')");
            awaitKey(client, "t:5");
            assertThat(client.hget("t:2", "v")).isEqualTo("east");
            assertThat(client.xlen("canal-operator:dead-letters")).isPositive();
        }
    }

    private static void awaitKey(Jedis client, String key) {
        await().atMost(Scene.PATIENCE).until(() -> client.exists(key));
    }
}
