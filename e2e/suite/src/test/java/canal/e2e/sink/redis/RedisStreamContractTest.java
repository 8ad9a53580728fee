package canal.e2e.sink.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.sink.Flat;
import canal.e2e.sink.SinkContract;
import canal.testbed.MysqlServer;
import canal.testbed.RedisServer;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.StreamEntry;

/** A stream shows what a key cannot: that each change arrives once, and in order. */
@Tag("long")
class RedisStreamContractTest extends SinkContract {
    @Override
    protected Target startTarget(String schema) {
        return new Streams();
    }

    @Override
    protected boolean repeatsNothing() {
        return true;
    }

    private static final class Streams implements Target {
        private final RedisServer redis = new RedisServer();

        @Override
        public Manifest addressedBy(Manifest manifest) {
            return RedisCopy.to(redis, manifest).with("sink/redis/keys", List.of(Map.of("mode", "Stream")));
        }

        @Override
        public List<Integer> arrived(String schema) {
            return entries(schema + ":events").stream()
                    .map(entry -> row(entry, "after").path("id").asInt())
                    .toList();
        }

        @Override
        public void assertHasTheRowsOf(MysqlServer source, String schema) {
            List<Map<String, String>> entries = entries(schema + ":samples");
            assertThat(entries)
                    .extracting(entry -> entry.get("op"))
                    .containsExactly("insert", "truncate", "insert", "insert", "insert", "alter", "update", "delete");
            var ids = new TreeSet<Integer>();
            for (Map<String, String> entry : entries.subList(2, entries.size())) {
                ids.remove(row(entry, "before").path("id").asInt());
                if (entry.containsKey("after")) {
                    ids.add(row(entry, "after").path("id").asInt());
                }
            }
            assertThat(ids).containsExactly(2, 3);
            assertThat(row(entries.get(6), "after").path("added").asInt()).isEqualTo(7);
        }

        @Override
        public void stop() {
            redis.kill();
        }

        @Override
        public void restart() {
            redis.restart();
        }

        @Override
        public void close() {
            redis.close();
        }

        private List<Map<String, String>> entries(String key) {
            try (Jedis client = redis.connect()) {
                return client.xrange(key, "-", "+").stream()
                        .map(StreamEntry::getFields)
                        .toList();
            }
        }

        private static JsonNode row(Map<String, String> entry, String side) {
            return Flat.parse(entry.getOrDefault(side, "{}").getBytes(UTF_8));
        }
    }
}
