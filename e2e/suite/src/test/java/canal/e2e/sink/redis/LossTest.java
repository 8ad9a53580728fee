package canal.e2e.sink.redis;

import static canal.e2e.sink.Sources.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import canal.testbed.RedisCluster;
import canal.testbed.RedisServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClusterFailoverOption;

/** Redis loses writes that it has confirmed. */
@Tag("server")
class LossTest {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v INT)";
    private static final String ROWS = "INSERT INTO t SELECT n, 0 FROM " + Copies.numbers(100);
    private static final String[] CHANGES = {
        "UPDATE t SET v = 1 WHERE id < 50",
        "DELETE FROM t WHERE id >= 90",
        "ALTER TABLE t RENAME COLUMN v TO w",
        "SET binlog_row_image = MINIMAL",
        "UPDATE t SET id = id + 1000 WHERE id < 20",
        "INSERT INTO t SELECT n, 2 FROM " + Copies.numbers(20)
    };

    @Test
    void whatARestartLosesIsRepeatedOnceAndAFlushStopsAStream() {
        String schema = "redis_restart";
        try (var redis = new RedisServer("127.0.0.1");
                Worker worker = Worker.streaming(Scene.capturing(
                        schema, redis, List.of(Map.of(), Map.of("mode", "Stream", "key", "changes"))))) {
            Scene.apply(worker, schema, TABLE, ROWS);
            try (Jedis client = redis.connect()) {
                client.save();
            }
            Scene.apply(worker, schema, CHANGES);
            // The next leader knows of those writes only through the checkpoint.
            worker.terminate();
            redis.restart();
            worker.restart();

            Scene.awaitEqual(worker, schema, RedisCopy.of(redis));
            try (Jedis client = redis.connect()) {
                assertThat(client.xlen("changes")).isEqualTo(100 + 50 + 10 + 1 + 20 + 20);

                client.flushAll();
                Scene.run(schema, "INSERT INTO t VALUES (500, 5)");
                String message = Sources.awaitProblem(worker, "TargetBehind");
                assertThat(client.keys(schema + ":*")).isEmpty();
                String[] remedy = message.substring(message.indexOf("HSET ")).split(" ", -1);
                client.hset(remedy[1], remedy[2], remedy[3]);
                Sources.awaitConfirmed(worker);
                assertThat(client.keys(schema + ":*")).containsExactly(schema + ":t:500");
            }
        }
    }

    @Test
    @Tag("long")
    void aFlushAndARestartWithNoDataAreNoticedWithNoFurtherChange() {
        String schema = "redis_idle";
        try (var redis = new RedisServer("127.0.0.1");
                Worker worker = Worker.streaming(Scene.capturing(schema, redis, List.of()))) {
            Scene.apply(worker, schema, TABLE, ROWS);
            redis.restart();
            String message = Sources.awaitProblem(worker, "TargetBehind");
            assertThat(message).contains("has restarted empty");

            try (Jedis client = redis.connect()) {
                String[] remedy = message.substring(message.indexOf("HSET ")).split(" ", -1);
                client.hset(remedy[1], remedy[2], remedy[3]);
                worker.awaitReport("go on", report -> report.problem() == null);
                client.flushDB();
            }
            assertThat(Sources.awaitProblem(worker, "TargetBehind")).contains("was flushed");
        }
    }

    @Test
    @Tag("long")
    void aFlushOrAnEvictedBookmarkHasAnInitialCopyMadeAgain() {
        String schema = "redis_flush";
        try (var redis = new RedisServer("127.0.0.1");
                Jedis client = redis.connect()) {
            Manifest manifest = Scene.capturing(schema, redis, List.of());
            Scene.run(schema, TABLE, ROWS, "CREATE TABLE gone (id INT PRIMARY KEY)", "INSERT INTO gone VALUES (1)");
            try (Worker worker = Worker.streaming(Copies.initial(manifest.startingAt(MYSQL.position())))) {
                Scene.awaitEqual(worker, schema, RedisCopy.of(redis));
                client.flushAll();
                Scene.awaitEqual(worker, schema, RedisCopy.of(redis));
                assertThat(worker.log()).contains("TargetIncomplete");

                // With the bookmark goes all knowledge of the dropped table's keys.
                worker.terminate();
                client.del(Scene.stateKey(client));
                Scene.run(schema, "DROP TABLE gone");
                Scene.run(schema, CHANGES);
                worker.restart();
                Scene.awaitEqual(worker, schema, RedisCopy.of(redis));
                assertThat(client.keys(schema + ":gone:*")).isEmpty();
            }
        }
    }

    @Test
    @Tag("long")
    void whatASentinelsFailoverLosesIsRepeated() {
        String schema = "redis_sentinel";
        try (var primary = new RedisServer("127.0.0.1");
                var replica = new RedisServer("127.0.0.1", "replicaof 127.0.0.1 " + primary.port())) {
            replica.awaitInStepWith(primary);
            try (var sentinel = RedisServer.sentinelOf(primary);
                    Jedis asked = sentinel.connect();
                    Worker worker = Worker.streaming(
                            Scene.capturing(schema, sentinel, List.of()).with("sink/redis/sentinel", Map.of()))) {
                Scene.apply(worker, schema, TABLE, ROWS);
                replica.awaitInStepWith(primary);
                primary.stopReplicating();
                Scene.apply(worker, schema, CHANGES);
                assertThat(Scene.held(replica, schema + ":t:99")).hasSize(1);

                // The old primary takes writes until the sentinel gets round to it.
                await().atMost(Scene.PATIENCE)
                        .ignoreExceptions()
                        .until(() -> asked.sentinelFailover("mymaster"), "OK"::equals);

                Scene.awaitEqual(worker, schema, RedisCopy.of(replica));
                assertThat(worker.log()).contains("Going back to its bookmark").doesNotContain("TargetIncomplete");
            }
        }
    }

    @Test
    @Tag("long")
    void whatOneShardLosesInAFailoverIsRepeated() {
        String schema = "redis_shard";
        try (var cluster = new RedisCluster(3, 1)) {
            cluster.replicate(3, 1);
            List<RedisServer> nodes = cluster.nodes();
            try (Worker worker = Worker.streaming(Scene.capturing(schema, nodes.getFirst(), List.of()));
                    Jedis replica = nodes.get(3).connect()) {
                Scene.apply(
                        worker,
                        schema,
                        TABLE,
                        ROWS,
                        "CREATE TABLE u (id INT PRIMARY KEY)",
                        "INSERT INTO u SELECT id FROM t");
                nodes.get(3).awaitInStepWith(nodes.get(1));
                nodes.get(1).stopReplicating();
                Scene.apply(worker, schema, CHANGES);
                Scene.apply(worker, schema, "DELETE FROM u WHERE id > 10");

                replica.clusterFailover(ClusterFailoverOption.TAKEOVER);
                try (Jedis old = nodes.get(1).connect()) {
                    await().atMost(Scene.PATIENCE)
                            .ignoreExceptions()
                            .until(() -> old.role().getFirst().equals("slave"));
                }

                Scene.awaitEqual(worker, schema, new RedisCopy(nodes, false));
                assertThat(worker.log()).contains("Going back to its bookmark");
            }
        }
    }
}
