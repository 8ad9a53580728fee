package canal.e2e.sink.several;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.cases.Comparison;
import canal.e2e.sink.opensearch.IndexCopy;
import canal.e2e.sink.opensearch.Shop;
import canal.e2e.sink.postgresql.PostgresqlTarget;
import canal.e2e.sink.redis.RedisCopy;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.PostgresqlServer;
import canal.testbed.RedisServer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One destination keeps PostgreSQL, a joined index and Redis equal to a shop. */
@Tag("server")
@Tag("slow")
class ShopTest {
    private static final int ORDERS_A_SECOND = 10;

    @AutoClose
    private final MysqlServer source = MysqlServer.start(Flavor.MYSQL_8_4);

    @AutoClose
    private final PostgresqlTarget mirror = new PostgresqlTarget(new PostgresqlServer());

    @AutoClose
    private final RedisServer redis = new RedisServer();

    private final IndexCopy search = IndexCopy.shared();
    private final String schema = "shop_" + Long.toHexString(System.nanoTime());
    private final Shop shop = new Shop(source, schema, Long.getLong("canal.seed", 1));

    @Test
    void allThreeEndEqualThroughACopyUnderWritesAltersKillsAndAnOutage() {
        run(Duration.ofSeconds(30), false);
    }

    @Test
    @Tag("long")
    void theOtherTwoGoOnWhileOneFallsAnHourBehind() {
        run(Duration.ofHours(1), true);
    }

    private void run(Duration backlog, boolean overflows) {
        shop.execute(
                "CREATE TABLE payments (id INT PRIMARY KEY, cents INT, method VARCHAR(9))", """
                CREATE PROCEDURE sell(n INT, last INT) WHILE n < last DO
                  SET n = n + 1;
                  START TRANSACTION;
                  INSERT INTO orders (id, number, customer_id) VALUES (-n, -n, (SELECT MIN(id) FROM customers WHERE id >= n % 30));
                  INSERT INTO items VALUES (-n, 0, 's1', 1), (-n, 1, 's2', 2), (-n, 2, 's3', 3);
                  COMMIT;
                  START TRANSACTION;
                  INSERT INTO payments (id, cents) VALUES (n, n % 9999);
                  UPDATE orders SET total = n % 9999 / 100 WHERE id = -n;
                  COMMIT;
                END WHILE""", "CALL sell(0, 100)");
        write(100);

        try (Worker worker = Worker.streaming(manifest())) {
            write(50);
            assertThat(worker.report().orElseThrow().sinks())
                    .as("the first kill comes in the middle of the copies")
                    .anyMatch(
                            sink -> sink.snapshot() == null || !sink.snapshot().complete());
            killAndWrite(worker);
            shop.execute(
                    "ALTER TABLE orders ADD note VARCHAR(9) DEFAULT 'none'",
                    "ALTER TABLE payments MODIFY cents BIGINT");
            write(50);
            awaitCaughtUp(worker, "mirror", "search", "cache");

            mirror.stop();
            shop.execute(
                    "CALL sell(100, %d)".formatted(100 + ORDERS_A_SECOND * backlog.toSeconds()),
                    "ALTER TABLE payments RENAME COLUMN method TO paid_by, ADD fee INT NOT NULL DEFAULT 7",
                    "ALTER TABLE products MODIFY title VARCHAR(80)",
                    "UPDATE payments SET paid_by = 'card' WHERE id % 7 = 0");
            killAndWrite(worker);
            awaitCaughtUp(worker, "search", "cache");
            assertSearchAndCacheEqual(worker);
            WorkerReport.Sink behind = Ledger.statusOf(worker.report().orElseThrow(), "mirror");
            assertThat(behind.problem().reason()).isEqualTo("SinkUnreachable");
            assertThat(overflows && behind.sharesConnection()).isFalse();

            mirror.restart();
            Ledger.awaitSink(worker, "mirror", "goes on", sink -> sink.problem() == null);
            killAndWrite(worker);
            awaitCaughtUp(worker, "mirror", "search", "cache");
            Comparison.assertEqual(source, schema, mirror);
            assertSearchAndCacheEqual(worker);
            worker.awaitReport(
                    "share a connection",
                    report -> report.sinks().stream().allMatch(WorkerReport.Sink::sharesConnection));
            assertThat(worker.log()).doesNotContain("InternalError", "OutOfMemory");
        }
    }

    /** The shop's masks and row filter move into the index's entry, so the other two get every value. */
    private Manifest manifest() {
        Manifest joined = shop.manifest(search.server().url());
        Manifest plain = mirror.addressedBy(Manifest.of("shop", source).including(schema + "\\..*"));
        return plain.with("sources/0/heartbeatSeconds", 1)
                .with("snapshot", Map.of("mode", "Initial", "rowsPerSecond", 200))
                .withSinks(List.of(
                        Ledger.sink("mirror", "postgresql", plain.at("sink/postgresql")),
                        Ledger.sink(
                                "search", "opensearch", joined.at("sink/opensearch"), "tables", joined.at("tables")),
                        Ledger.sink("cache", "redis", Map.of("host", redis.host(), "port", redis.port()))));
    }

    private void write(int transactions) {
        IntStream.range(0, transactions).forEach(_ -> shop.write("FULL"));
    }

    private void killAndWrite(Worker worker) {
        write(20);
        worker.kill();
        write(20);
        worker.restart();
    }

    private void awaitCaughtUp(Worker worker, String... sinks) {
        Ledger.awaitCaughtUp(source, worker, sinks);
    }

    private void assertSearchAndCacheEqual(Worker worker) {
        Map<String, JsonNode> expected = shop.documents();
        expected.values().forEach(document -> ((ObjectNode) document).put("note", "none"));
        await().atMost(Ledger.PATIENCE).pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> {
            Map<String, JsonNode> indexed = search.documents(shop.index());
            assertThat(indexed.size()).as(worker::log).isEqualTo(expected.size());
            expected.forEach(
                    (number, document) -> assertThat(indexed.get(number)).isEqualTo(document));
            Comparison.assertEqual(source, schema, RedisCopy.of(redis));
        });
    }
}
