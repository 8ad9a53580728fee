package canal.e2e.sink.redis;

import canal.e2e.Worker;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import canal.testbed.RedisCluster;
import canal.testbed.RedisServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Seeded changes with cascades, partial images and DDL, while the worker is killed. {@code canal.seed} picks others. */
@Tag("server")
@Tag("long")
class RandomChangesTest {
    private static final int ROUNDS = 8;
    private static final int IDS = 40;
    private static final List<Map<String, String>> RULES = List.of(Map.of(), RedisCopy.JSON_RULE);

    private final Random random = new Random(Long.getLong("canal.seed", 1));
    private int columns;

    @Test
    void oneServerEndsEqualToTheSource() throws SQLException {
        try (var redis = new RedisServer("127.0.0.1")) {
            run("redis_random", List.of(redis), _ -> {});
        }
    }

    @Test
    void aClusterEndsEqualToTheSourceWhileItsSlotsMoveToANewNode() throws SQLException {
        String schema = "redis_resharded";
        try (var cluster = new RedisCluster(1, 2)) {
            List<Integer> slots = IntStream.range(0, IDS)
                    .boxed()
                    .flatMap(id -> List.of("", "json:").stream().map(prefix -> prefix + schema + ":orders:" + id))
                    .map(JedisClusterCRC16::getSlot)
                    .distinct()
                    .toList();
            int each = slots.size() / ROUNDS;
            run(schema, cluster.nodes(), round -> {
                for (int i = Math.max(0, round - 1) * each; i < round * each; i++) {
                    cluster.finishMove(slots.get(i), 0, 1 + i % 2);
                }
                for (int i = round * each; i < (round + 1) * each && round < ROUNDS; i++) {
                    cluster.beginMove(slots.get(i), 0, 1 + i % 2);
                    cluster.moveKeys(slots.get(i), 0, 1 + i % 2, random.nextInt(2));
                }
            });
        }
    }

    private void run(String schema, List<RedisServer> servers, IntConsumer beforeRound) throws SQLException {
        try (Worker worker = Worker.streaming(Copies.initial(Scene.capturing(schema, servers.getFirst(), RULES)));
                Connection connection = Sources.MYSQL.connect();
                Statement session = connection.createStatement()) {
            Scene.run(
                    schema,
                    "CREATE TABLE customers (id INT PRIMARY KEY, v INT)",
                    "CREATE TABLE orders (id INT PRIMARY KEY, v INT, up INT, FOREIGN KEY (up) REFERENCES customers (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                    "CREATE TABLE items (id INT, v INT, up INT, PRIMARY KEY (up, id), FOREIGN KEY (up) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                    "CREATE TABLE notes (id INT, v INT, up INT, FOREIGN KEY (up) REFERENCES orders (id) ON DELETE SET NULL ON UPDATE SET NULL)");
            session.execute("USE " + schema);
            for (int round = 0; round < ROUNDS; round++) {
                beforeRound.accept(round);
                for (int i = 0; i < 400; i++) {
                    try {
                        session.execute(next());
                    } catch (SQLIntegrityConstraintViolationException _) {
                        // The row has no parent, or its key is taken.
                    }
                }
                if (round % 3 == 1) {
                    worker.kill();
                    worker.restart();
                } else {
                    Sources.awaitConfirmed(worker);
                    Scene.awaitEqual(worker, schema, new RedisCopy(servers, round % 2 == 0));
                }
            }
            beforeRound.accept(ROUNDS);
            Sources.awaitConfirmed(worker);
            Scene.awaitEqual(worker, schema, new RedisCopy(servers, false));
            Scene.awaitEqual(worker, schema, new RedisCopy(servers, true));
        }
    }

    private String next() {
        String table = List.of("customers", "orders", "items", "notes").get(random.nextInt(4));
        int id = random.nextInt(IDS);
        int other = random.nextInt(IDS);
        int choice = random.nextInt(400);
        if (choice < 220) {
            return table.equals("customers")
                    ? "INSERT INTO customers (id, v) VALUES (%d, %d)".formatted(id, other)
                    : "INSERT INTO %s (id, up) VALUES (%d, %d)".formatted(table, id, other);
        } else if (choice < 290) {
            return "UPDATE %s SET v = %s WHERE id = %d".formatted(table, other % 5 == 0 ? "NULL" : other, id);
        } else if (choice < 340) {
            return "UPDATE %s SET id = %d WHERE id = %d".formatted(table, other, id);
        } else if (choice < 375) {
            return "DELETE FROM %s WHERE id = %d".formatted(table, id);
        } else if (choice < 396) {
            return "SET binlog_row_image = " + (id % 2 == 0 ? "MINIMAL" : "FULL");
        } else if (choice < 398) {
            return "ALTER TABLE %s ADD c%d VARCHAR(9) DEFAULT 'é%d'".formatted(table, ++columns, id);
        }
        return choice == 398
                ? "TRUNCATE " + (id % 2 == 0 ? "items" : "notes")
                : "ALTER TABLE %s MODIFY v BIGINT".formatted(table);
    }
}
