package canal.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Child;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import canal.testbed.broker.DebeziumProcess;
import canal.testbed.broker.Jvm;
import canal.testbed.broker.KafkaServer;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.config.ConfigResource;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Debezium is stopped under writes, and a worker goes on from what {@code import} makes of its settings and its offset
 * file. Three connectors share a process: one among small transactions, and two inside a large one, with and without GTIDs.
 */
@Tag("server")
@Tag("slow")
class SwitchFromDebeziumTest {
    private static final ConditionFactory PATIENTLY =
            await().atMost(Duration.ofMinutes(2)).pollInSameThread().dontCatchUncaughtExceptions();
    private static final String CONVERTER = "org.apache.kafka.connect.json.JsonConverter";
    private static final int PARTITIONS = 3;
    private static final int BULK_ROWS = 100;

    private final KafkaServer kafka = KafkaServer.shared();

    @AutoClose
    private final Scratch folder = new Scratch("switch");

    @Test
    void aConsumerThatKnowsOnlyDebeziumEndsEqualToTheTables() throws Exception {
        MysqlOptions options = MysqlOptions.of(Flavor.MYSQL_8_4);
        try (var withGtids = MysqlServer.start(options);
                var withFiles = MysqlServer.start(options.withGtids(false));
                var small = new Shop("small", withGtids);
                var byGtid = new Shop("bygtid", withGtids);
                var byFile = new Shop("byfile", withFiles)) {
            List<Shop> shops = List.of(small, byGtid, byFile);
            List<Shop> bulky = List.of(byGtid, byFile);
            try (var debezium = new DebeziumProcess(
                            shops.stream().map(Shop::connector).toList());
                    var _ = consumer(shops)) {
                for (int i = 0; i < shops.size(); i++) {
                    Path offsets = debezium.offsetFile(i);
                    PATIENTLY
                            .failFast(() -> assertThat(debezium.hasFailed())
                                    .as(debezium.log())
                                    .isFalse())
                            .until(() -> isStreaming(offsets));
                }
                stopInsideTransactions(debezium, bulky);
                assertThat(bulky)
                        .allMatch(
                                shop -> sent(shop.bulk) > 0 && sent(shop.bulk) < BULK_ROWS,
                                "stopped inside the transaction");

                for (Shop shop : shops) {
                    shop.awaitWrites();
                    shop.server.execute("ALTER TABLE %s.orders ADD note VARCHAR(9)".formatted(shop.name));
                    shop.altered = true;
                }
                List<Manifest> manifests = imported(shops, debezium);
                assertThat(manifests.get(1).yaml()).contains("gtidSet");
                try (var _ = Worker.start(manifests.get(0));
                        var _ = Worker.start(manifests.get(1));
                        var last = Worker.start(manifests.get(2))) {
                    last.awaitStreaming();
                    shops.forEach(Shop::awaitWrites);
                    shops.forEach(Shop::close);

                    List<String> tables =
                            shops.stream().flatMap(Shop::rows).sorted().toList();
                    PATIENTLY.untilAsserted(() -> assertThat(
                                    folder.read("rows").lines().sorted().toList())
                            .as(folder.read("consumer.log"))
                            .isEqualTo(tables));
                }
            }
        }
    }

    /** An offset has a row only once the snapshot is over. */
    private static boolean isStreaming(Path offsets) throws IOException {
        return Files.exists(offsets)
                && Files.readString(offsets, StandardCharsets.ISO_8859_1).contains("\"row\"");
    }

    /** Debezium would outrun a timed stop, so the topic refuses a row in the middle until the connector has given up. */
    private void stopInsideTransactions(DebeziumProcess debezium, List<Shop> shops) {
        for (Shop shop : shops) {
            limitRecords(shop.bulk, 100_000);
            shop.server.execute("""
                    INSERT INTO %s.bulk WITH RECURSIVE n AS (SELECT 1 i UNION ALL SELECT i + 1 FROM n WHERE i < %d)
                    SELECT i, IF(i = %d, REPEAT('x', 200000), NULL) FROM n
                    """.formatted(shop.name, BULK_ROWS, BULK_ROWS / 2));
        }
        PATIENTLY.until(() -> debezium.log()
                        .lines()
                        .filter(line -> line.contains(".properties failed"))
                        .count()
                == shops.size());
        debezium.stop();
        shops.forEach(shop -> limitRecords(shop.bulk, 1_000_000));
    }

    private void limitRecords(Topic topic, int bytes) {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
        var limit = new ConfigEntry("max.message.bytes", Integer.toString(bytes));
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.address()))) {
            admin.incrementalAlterConfigs(Map.of(resource, List.of(new AlterConfigOp(limit, AlterConfigOp.OpType.SET))))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            PATIENTLY.until(() -> admin.describeConfigs(List.of(resource))
                    .all()
                    .get()
                    .get(resource)
                    .get(limit.name())
                    .value()
                    .equals(limit.value()));
        }
    }

    private static long sent(Topic topic) {
        try (KafkaConsumer<byte[], byte[]> consumer = topic.consumer()) {
            return consumer.endOffsets(consumer.assignment()).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
        }
    }

    private List<Manifest> imported(List<Shop> shops, DebeziumProcess debezium) throws IOException {
        Path worker = folder.write(
                "worker.properties",
                "bootstrap.servers=%s\nkey.converter=%s\nvalue.converter=%s\n"
                        .formatted(kafka.address(), CONVERTER, CONVERTER));
        var manifests = new ArrayList<Manifest>();
        for (Shop shop : shops) {
            var config = new HashMap<>(shop.connector());
            config.remove(DebeziumProcess.KAFKA);
            Path json = folder.write(
                    shop.name + ".json",
                    new ObjectMapper().writeValueAsString(Map.of("name", shop.name, "config", config)));
            Cli.Result result =
                    Cli.run("import", json, "--worker", worker, "--offset", debezium.offsetFile(shops.indexOf(shop)));

            assertThat(result.code()).as(result.err()).isZero();
            assertThat(result.err()).doesNotContain(MysqlServer.ADMIN_PASSWORD);
            manifests.add(Manifest.read(folder.write(shop.name + ".yaml", result.out()))
                    .withSecret(shop.name + "-mysql", Map.of("password", MysqlServer.ADMIN_PASSWORD)));
        }
        return manifests;
    }

    private Child consumer(List<Shop> shops) {
        var arguments = new ArrayList<>(List.of(
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                Tools.repository()
                        .resolve("e2e/suite/src/test/resources/debezium/KeepTables.java")
                        .toString(),
                kafka.address(),
                folder.resolve("rows").toString()));
        shops.forEach(shop ->
                Stream.of(shop.orders, shop.visits, shop.bulk).map(Topic::name).forEach(arguments::add));
        return Child.start(new ProcessBuilder(Jvm.command("debezium", arguments.toArray(String[]::new)))
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("consumer.log").toFile()));
    }

    /** A schema that is written to until it is closed. No later write hides the loss of a row in {@code visits}. */
    private final class Shop implements AutoCloseable {
        private static final int ORDERS = 40;

        final String name;
        final MysqlServer server;
        final Topic orders;
        final Topic visits;
        final Topic bulk;
        volatile boolean altered;

        private final AtomicInteger transactions = new AtomicInteger();
        private final CompletableFuture<Void> writer;
        private volatile boolean closed;

        Shop(String name, MysqlServer server) {
            this.name = name;
            this.server = server;
            orders = topic("orders");
            visits = topic("visits");
            bulk = topic("bulk");
            server.execute(
                    "CREATE DATABASE " + name,
                    "USE " + name,
                    "CREATE TABLE orders (id INT PRIMARY KEY, total DECIMAL(9,2), city VARCHAR(9), card CHAR(4))",
                    "CREATE TABLE visits (id BIGINT PRIMARY KEY)",
                    "CREATE TABLE bulk (id INT PRIMARY KEY, pad MEDIUMTEXT)");
            writer = CompletableFuture.runAsync(this::write, Thread::startVirtualThread);
        }

        /** An offset is stored after each batch, so small ones leave it inside a transaction. */
        Map<String, String> connector() {
            Map<String, String> settings = DebeziumProcess.reading(server, name);
            settings.putAll(Map.of(
                    DebeziumProcess.KAFKA,
                    kafka.address(),
                    "database.include.list",
                    name,
                    "column.exclude.list",
                    name + ".orders.card",
                    "max.batch.size",
                    "10"));
            return settings;
        }

        void awaitWrites() {
            int wanted = transactions.get() + 5;
            PATIENTLY.until(() -> writer.isDone() || transactions.get() >= wanted);
        }

        Stream<String> rows() {
            String note = "CONCAT_WS(',', id, total, city, note)";
            return Stream.of(
                            rows(orders, "orders", note),
                            rows(visits, "visits", "id"),
                            rows(bulk, "bulk", "CONCAT_WS(',', id, pad)"))
                    .flatMap(List::stream);
        }

        @Override
        public void close() {
            closed = true;
            writer.join();
        }

        private List<String> rows(Topic topic, String table, String columns) {
            return server.rows("SELECT id, %s FROM %s.%s".formatted(columns, name, table)).stream()
                    .map(row -> topic.name() + " " + row.get(0) + ":" + row.get(1))
                    .toList();
        }

        private Topic topic(String table) {
            return Topic.create(kafka, name + "." + name + "." + table, PARTITIONS);
        }

        private void write() {
            var random = new Random(name.hashCode());
            try (Connection connection = server.connect();
                    Statement statement = connection.createStatement()) {
                connection.setCatalog(name);
                connection.setAutoCommit(false);
                while (!closed) {
                    int count = transactions.incrementAndGet();
                    statement.execute("INSERT INTO visits VALUES (" + count + ")");
                    statement.execute(
                            "INSERT IGNORE INTO orders (id, total, city, card) VALUES (%d, %d.25, '城%d', '4242')"
                                    .formatted(random.nextInt(ORDERS), count, count));
                    String change = switch (count % 3) {
                        case 0 -> "DELETE FROM orders";
                        case 1 -> "UPDATE IGNORE orders SET id = " + random.nextInt(ORDERS);
                        default -> "UPDATE orders SET total = total + 1" + (altered ? ", note = 'n" + count + "'" : "");
                    };
                    statement.execute(change + " WHERE id >= " + random.nextInt(ORDERS) + " ORDER BY id LIMIT 1");
                    connection.commit();
                    Thread.sleep(150);
                }
            } catch (SQLException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
