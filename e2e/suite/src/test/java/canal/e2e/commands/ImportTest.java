package canal.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.testbed.Daemon;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import canal.testbed.broker.Jvm;
import canal.testbed.broker.KafkaServer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A real Canal is killed in mid-stream, and a worker goes on from what {@code import} makes of its folder. */
@Tag("server")
class ImportTest {
    private static final ConditionFactory PATIENTLY =
            await().atMost(Duration.ofMinutes(2)).pollInSameThread();
    private static final int ROWS = 300;
    private static final int ROWS_IN_TRANSACTION = 100;
    private static final List<String> TABLES =
            List.of("imp_a.Orders", "imp_a.items", "imp_a.logs", "imp_b.users", "imp_c.rest");
    private static final int KEYS = 12;

    private final MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);

    @AutoClose
    private final Scratch folder = new Scratch("import");

    @Test
    void aClientGoesOnWithNothingLostFromInsideATransaction() throws IOException {
        server.execute("CREATE DATABASE imported", "CREATE TABLE imported.t (id INT PRIMARY KEY)");
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free());
        Daemon canal = canal(
                "canal.serverMode=tcp\ncanal.port=" + address.getPort(), "canal.instance.filter.regex=imported\\\\..*");
        server.execute(IntStream.rangeClosed(1, ROWS)
                .mapToObj(id -> (id % ROWS_IN_TRANSACTION == 1 ? "BEGIN;" : "") + "INSERT INTO imported.t VALUES (" + id
                        + (id % ROWS_IN_TRANSACTION == 0 ? "); COMMIT" : ")"))
                .toArray(String[]::new));

        var before = new ArrayList<Integer>();
        try (var client = StockClient.single(address, "shop", "", "").subscribe("")) {
            while (before.size() < ROWS / 2 || before.size() % ROWS_IN_TRANSACTION == 0) {
                StockClient.Batch batch = client.next(1);
                before.addAll(ids(Received.rowsOf(batch.entries())));
                client.ack(batch);
            }
            // Fetched and never acknowledged.
            var _ = client.next(20);
            PATIENTLY
                    .during(Duration.ofMillis(500))
                    .until(() -> folder.read("conf/shop/meta.dat").contains("postion"));
        } finally {
            canal.kill();
        }
        server.execute("INSERT INTO imported.t VALUES (" + (ROWS + 1) + ")");

        try (var worker = importAndRun();
                var client = PATIENTLY
                        .ignoreExceptions()
                        .until(() -> StockClient.single(address, "shop", "", ""), _ -> true)) {
            List<Integer> after = ids(Received.rowsOf(client.subscribe("")
                    .takeUntil(entries -> ids(Received.rowsOf(entries)).contains(ROWS + 1))));

            int unfinished = before.size() - before.size() % ROWS_IN_TRANSACTION + 1;
            assertThat(before)
                    .isEqualTo(IntStream.rangeClosed(1, before.size()).boxed().toList());
            assertThat(after)
                    .as(worker.err())
                    .isEqualTo(
                            IntStream.rangeClosed(unfinished, ROWS + 1).boxed().toList());
        }
    }

    @Test
    @Tag("long")
    void byGtidEveryKeyKeepsItsTopicAndPartition() throws IOException {
        KafkaServer kafka = KafkaServer.shared();
        server.execute("CREATE DATABASE imp_a; CREATE DATABASE imp_b; CREATE DATABASE imp_c");
        TABLES.forEach(
                table -> server.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY, region TEXT, round INT)"));
        Daemon canal = canal("canal.serverMode=kafka\nkafka.bootstrap.servers=" + kafka.address(), """
                canal.instance.gtidon=true
                canal.instance.master.gtid=%s
                canal.instance.filter.regex=imp_a\\\\..*,imp_b.users,imp_c\\\\.r.*
                canal.mq.topic=imp.default
                canal.mq.dynamicTopic=imp_a,imp_a.orders;imp.items: imp_a\\\\.it.*,imp_[b]
                canal.mq.partitionsNum=3
                canal.mq.dynamicTopicPartitionNum=imp_a_.*:5,imp_b:2
                canal.mq.partitionHash=imp_a.items:region^id,imp_a\\\\.logs,imp_[ab]\\\\..*:$pk$
                """.formatted(
                        server.value("SELECT @@gtid_executed")));
        try {
            write(1);
            PATIENTLY.until(() -> canalsRows().size() == TABLES.size() * KEYS);
            PATIENTLY.until(() -> folder.read("conf/shop/meta.dat").contains(server.value("SELECT @@gtid_executed")));
        } finally {
            canal.kill();
        }
        write(2);

        Set<String> expected =
                canalsRows().stream().map(row -> row.replaceFirst(" 1$", " 2")).collect(Collectors.toSet());
        try (var worker = importAndRun()) {
            assertThat(kafkasRows(kafka, expected.size())).as(worker.err()).isEqualTo(expected);
        }
        assertThat(expected.stream().map(row -> row.split(" ", -1)[3]).distinct())
                .containsExactlyInAnyOrder("imp_a_orders", "imp_items", "imp_a", "imp_b", "imp_default");
    }

    private Daemon canal(String serverSettings, String instanceSettings) throws IOException {
        MysqlServer.Position start = server.position();
        Files.createDirectories(folder.resolve("conf/shop"));
        folder.write("conf/canal.properties", serverSettings);
        folder.write(
                "conf/shop/instance.properties",
                """
                canal.instance.master.address=127.0.0.1:%d
                canal.instance.master.journal.name=%s
                canal.instance.master.position=%d
                canal.instance.dbUsername=%s
                canal.instance.dbPassword=%s
                """.formatted(
                                        server.port(),
                                        start.file(),
                                        start.offset(),
                                        MysqlServer.CAPTURE_USER,
                                        MysqlServer.CAPTURE_PASSWORD)
                        + instanceSettings);
        String program =
                Tools.repository().resolve("e2e/artifacts/CanalServer.java").toString();
        return Daemon.logging(
                "Canal started",
                folder,
                Jvm.command("canal", program, folder.resolve("conf").toString(), "shop"));
    }

    private Cli importAndRun() {
        Cli.Result imported = Cli.run("import", folder.resolve("conf"));
        assertThat(imported.code()).as(imported.err()).isZero();
        assertThat(imported.err()).doesNotContain(MysqlServer.CAPTURE_PASSWORD);
        return new Cli("run", "-f", folder.write("shop.yaml", imported.out()), "--state-dir", folder.resolve("state"));
    }

    private void write(int round) {
        String rows = IntStream.rangeClosed(1, KEYS)
                .mapToObj(id -> "(%d, '区%d', %d)".formatted(id, id % 5, round))
                .collect(Collectors.joining(","));
        TABLES.forEach(table -> server.execute(
                "INSERT INTO " + table + " VALUES " + rows + " ON DUPLICATE KEY UPDATE round = " + round));
    }

    /** Each as its table, key, topic, partition and round. */
    private List<String> canalsRows() {
        return folder.read("log")
                .lines()
                .filter(line -> line.startsWith("row "))
                .toList();
    }

    private static Set<String> kafkasRows(KafkaServer kafka, int count) {
        var rows = new HashSet<String>();
        var json = new ObjectMapper();
        PATIENTLY.until(() -> {
            try (var consumer = new KafkaConsumer<>(
                    Map.of("bootstrap.servers", kafka.address(), "auto.offset.reset", "earliest"),
                    new StringDeserializer(),
                    new StringDeserializer())) {
                consumer.assign(consumer.listTopics().values().stream()
                        .flatMap(List::stream)
                        .filter(partition -> partition.topic().startsWith("imp_"))
                        .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                        .toList());
                if (!consumer.assignment().isEmpty()) {
                    for (var record : consumer.poll(Duration.ofSeconds(1))) {
                        JsonNode message = json.readTree(record.value());
                        message.path("data")
                                .forEach(row -> rows.add("row %s %s %s %d %s"
                                        .formatted(
                                                message.path("table").asText(),
                                                row.path("id").asText(),
                                                record.topic(),
                                                record.partition(),
                                                row.path("round").asText())));
                    }
                }
            }
            return rows.size() >= count;
        });
        return rows;
    }

    private static List<Integer> ids(List<Received.Row> rows) {
        return rows.stream().map(row -> Integer.valueOf(row.get("id"))).toList();
    }
}
