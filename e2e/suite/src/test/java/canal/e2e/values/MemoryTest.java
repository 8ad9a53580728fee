package canal.e2e.values;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.broker.KafkaServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** In a small heap a change is delivered, or stops the stream with the limit that would do. The worker lives on. */
@Tag("server")
@Tag("slow")
class MemoryTest {
    private static final String SMALL_HEAP = "-Xmx128m";
    private static final String QUOTES = "JSON_OBJECT('a', REPEAT('\"', 12000000))";

    @AutoClose
    private static final MysqlServer MYSQL = MysqlServer.start(Flavor.MYSQL_8_4);

    @Test
    void aRowWithTooManyEscapesNamesAHeapThatDeliversIt() {
        Manifest manifest = table(MYSQL, "escapes", "JSON").startingAt(MYSQL.position());
        MYSQL.execute("INSERT INTO escapes.t VALUES (1, " + QUOTES + ")");
        String heap;
        try (var worker = Worker.start(manifest, SMALL_HEAP)) {
            heap = heapNamedBy(awaitStop(worker, "EventTooLarge"));
        }
        try (var worker = Worker.start(manifest, heap)) {
            assertThat(worker.awaitOutput("print the row", lines -> !lines.isEmpty())
                            .getFirst()
                            .length())
                    .isGreaterThan(48_000_000);
        }
    }

    @Test
    void rowsThatInflateAThousandfoldPassOneAtATime() {
        try (var server =
                MysqlServer.start(MysqlOptions.of(Flavor.MARIADB_10_11).withFlags("--log-bin-compress"))) {
            Manifest manifest =
                    table(server, "inflating", "LONGTEXT COMPRESSED").startingAt(server.position());
            server.execute("INSERT INTO inflating.t SELECT seq, REPEAT('x', 15000000) FROM inflating.seq_1_to_12");

            try (var worker =
                    Worker.start(manifest.withTcp(Ports.free()), SMALL_HEAP + " -XX:ActiveProcessorCount=4")) {
                worker.awaitStreaming();
                try (var client = StockClient.subscribed(worker)) {
                    assertThat(client.takeRows(12).stream()
                                    .map(row -> row.get("body").length()))
                            .containsOnly(15_000_000);
                }
                assertThat(worker.log()).doesNotContain("OutOfMemory");
            }
        }
    }

    @Test
    void aGtidSetOfThousandsOfServersFitsBesideAConsumerThatIsBehind() {
        try (var server = MysqlServer.start(MysqlOptions.of(Flavor.MYSQL_8_4).withGtids(true))) {
            String origins = IntStream.range(0, 8000)
                    .mapToObj(i -> new UUID(1, i) + ":1")
                    .collect(joining(","));
            server.execute("SET GLOBAL gtid_purged = '+" + origins + "'", "FLUSH BINARY LOGS");
            Manifest manifest =
                    table(server, "gtids", "INT").startingAt(server.position()).withTcp(Ports.free());
            server.execute(
                    "SET GLOBAL sync_binlog = 0, GLOBAL innodb_flush_log_at_trx_commit = 0",
                    "CREATE PROCEDURE gtids.fill() BEGIN DECLARE i INT DEFAULT 0; WHILE i < 5000 DO INSERT INTO gtids.t VALUES (i, 0); SET i = i + 1; END WHILE; END",
                    "CALL gtids.fill()");

            for (boolean shown : new boolean[] {false, true}) {
                try (var worker = Worker.start(manifest.with("changes/gtid", shown), SMALL_HEAP)) {
                    worker.awaitReport(
                            "fill its buffer",
                            report -> report.warnings().toString().contains("NoConsumer"));
                    try (var client = StockClient.subscribed(worker)) {
                        int rows = shown ? 50 : 5000;
                        assertThat(client.takeRows(rows).size()).isGreaterThanOrEqualTo(rows);
                    }
                    assertThat(worker.log()).doesNotContain("OutOfMemory");
                }
            }
        }
    }

    @Test
    @Tag("long")
    void everySinkDeliversTheRowWithEscapesOrStopsFromTheLogAndInACopy() {
        Manifest manifest = table(MYSQL, "sinks", "JSON");
        MysqlServer.Position before = MYSQL.position();
        MYSQL.execute("INSERT INTO sinks.t VALUES (1, " + QUOTES + ")");
        onEverySink(MYSQL, manifest.startingAt(before), "sinks", 1);
        onEverySink(MYSQL, manifest.with("snapshot/mode", "Initial"), "sinks", 1);
    }

    @Test
    @Tag("long")
    void largeRowsPassBesideTwentyThousandWideTablesAndAHeapTooSmallForThoseSaysSo() {
        try (var server = MysqlServer.start(
                MysqlOptions.of(Flavor.MARIADB_10_11).withFlags("--skip-sync-frm", "--sync-binlog=0"))) {
            Manifest manifest = table(server, "wide", "LONGTEXT").including("wide\\..*");
            String columns =
                    IntStream.range(0, 60).mapToObj(i -> "c" + i + " INT").collect(joining(","));
            server.execute(IntStream.range(0, 20_000)
                    .mapToObj(i -> "CREATE TABLE wide.t%d (%s) ENGINE=MEMORY".formatted(i, columns))
                    .toArray(String[]::new));
            MysqlServer.Position before = server.position();
            server.execute("INSERT INTO wide.t SELECT seq, REPEAT('x', 20000000) FROM wide.seq_1_to_4");

            try (var worker = Worker.start(manifest.startingAt(before), SMALL_HEAP)) {
                worker.awaitOutput("print the rows", lines -> lines.size() == 4);
                assertThat(worker.log()).doesNotContain("OutOfMemory");
            }
            onEverySink(server, manifest.including("wide\\.t").startingAt(before), "wide", 4);
            onEverySink(server, manifest.including("wide\\.t").with("snapshot/mode", "Initial"), "wide", 4);
            try (var worker = Worker.start(manifest, "-Xmx48m")) {
                awaitStop(worker, "OutOfMemory");
            }
        }
    }

    private static void onEverySink(MysqlServer server, Manifest manifest, String schema, int rows) {
        deliversOrStops(manifest, rows);
        try (var worker = Worker.start(manifest.withTcp(Ports.free()), SMALL_HEAP)) {
            worker.awaitStreaming();
            try (var client = StockClient.subscribed(worker)) {
                awaitRowsOrStop(worker, rows, () -> {
                    StockClient.Batch batch = client.poll();
                    if (!batch.entries().isEmpty()) {
                        client.ack(batch);
                    }
                });
            }
        }
        Topic topic = Topic.create(KafkaServer.shared(), "memory-" + UUID.randomUUID(), 1);
        deliversOrStops(topic.addressedBy(manifest).with("sink/kafka/maxMessageBytes", 64_000_000), rows);

        String copy = "copy_" + schema;
        server.execute(
                "DROP DATABASE IF EXISTS " + copy,
                "CREATE DATABASE " + copy,
                "CREATE TABLE %s.t LIKE %s.t".formatted(copy, schema));
        var target = Map.of(
                "host", server.host(),
                "port", server.port(),
                "username", MysqlServer.ADMIN_USER,
                "passwordSecretRef", Map.of("name", "target", "key", "password"),
                "bookmarkTable", copy + ".bookmarks",
                "rename", List.of(Map.of("from", schema, "to", copy)));
        deliversOrStops(
                manifest.with("sink", Map.of("mysql", target))
                        .withSecret("target", Map.of("password", MysqlServer.ADMIN_PASSWORD)),
                rows);
    }

    private static void deliversOrStops(Manifest manifest, int rows) {
        try (var worker = Worker.start(manifest, SMALL_HEAP)) {
            awaitRowsOrStop(worker, rows, () -> {});
        }
    }

    private static void awaitRowsOrStop(Worker worker, int rows, Runnable consume) {
        Pattern confirmed = Pattern.compile("(?m)^canal_instance_ack_rows\\S* " + rows + "(\\.0)?$");
        WorkerReport last = worker.awaitReport("deliver or stop", report -> {
            consume.run();
            return report.toString().contains("Raise the memory limit to")
                    || confirmed.matcher(worker.metrics()).find();
        });
        System.out.println("OUTCOME " + last.problem() + last.warnings());
        assertThat(worker.log()).doesNotContain("OutOfMemoryError");
    }

    /** It must also outlive its next attempts. */
    private static String awaitStop(Worker worker, String reason) {
        WorkerReport.Notice problem = worker.awaitProblem();
        assertThat(problem.reason()).isEqualTo(reason);
        assertThat(problem.message()).contains("Raise the memory limit to");
        Awaitility.await().during(Duration.ofSeconds(2)).until(worker.process()::isAlive);
        assertThat(worker.log()).doesNotContain("OutOfMemoryError");
        return problem.message();
    }

    private static String heapNamedBy(String message) {
        Matcher heap = Pattern.compile("a heap of (\\d+) MiB").matcher(message);
        assertThat(heap.find()).isTrue();
        return "-Xmx" + heap.group(1) + "m";
    }

    private static Manifest table(MysqlServer server, String schema, String type) {
        server.execute(
                "CREATE DATABASE " + schema, "CREATE TABLE %s.t (id INT PRIMARY KEY, body %s)".formatted(schema, type));
        return Manifest.of("memory", server).including(schema + "\\.t");
    }
}
