package canal.e2e.sink.kafka;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.capture.Specs;
import canal.e2e.commands.Cli;
import canal.e2e.snapshot.Copies;
import canal.testbed.broker.KafkaServer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class OutboxTest {
    private static final String COLUMNS =
            "(id INT PRIMARY KEY, aggregatetype VARCHAR(99), aggregateid VARCHAR(9), payload TEXT)";

    private final KafkaServer kafka = KafkaServer.shared();

    @Test
    void insertsBecomeMessagesBesideTheMaskedChangesOfOtherTables() {
        Topic changes = Topic.create(kafka, "boxed", 1);
        Topic orders = Topic.create(kafka, "outbox.event.order", 3);
        Manifest manifest = Specs.withHashKey(changes.addressedBy(schema("boxed")))
                .with("sink/kafka/exactlyOnce", true)
                .with("sink/kafka/recordKeys", true)
                .with("sink/kafka/outbox", List.of(Map.of("tables", "boxed\\.outbox")))
                .with(
                        "tables/columns",
                        List.of(Map.of(
                                "table", "boxed.users", "mask", List.of(Map.of("column", "login", "with", "Hash")))))
                .with("tables/rows", List.of(Map.of("table", "boxed.users", "where", "shown == 1")));
        MYSQL.execute(
                "USE boxed",
                "CREATE TABLE outbox " + COLUMNS,
                "CREATE TABLE users (login VARCHAR(64) PRIMARY KEY, shown INT)",
                "BEGIN",
                "INSERT INTO users VALUES ('hush1', 1), ('hush2', 0)",
                "INSERT INTO outbox VALUES (1, 'order', 'a', '{\"é\": 1}'), (2, 'order', 'b', NULL), (3, 'order', 'c', ''), (4, 'order', NULL, 'x')",
                "UPDATE outbox SET payload = 'changed'",
                "DELETE FROM outbox",
                "UPDATE users SET shown = 1 - shown",
                "COMMIT");

        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
            assertThat(worker.log()).contains("OutboxUpdated").doesNotContain("hush");
        }

        assertThat(orders.records())
                .allMatch(record -> record.partition()
                        == (record.key() == null ? 0 : Utils.toPositive(Utils.murmur2(record.key())) % 3))
                .anyMatch(record -> record.partition() != 0)
                .map(OutboxTest::describe)
                .containsExactlyInAnyOrder("id=1 a {\"é\": 1}", "id=2 b none", "id=3 c ", "id=4 none x");
        List<String> rows = changes.records().stream()
                .map(OutboxTest::describe)
                .filter(text -> text.contains("\"shown\""))
                .toList();
        assertThat(rows).hasSize(3);
        assertThat(rows.get(0)).contains("INSERT", Specs.hashOf("hush1"));
        assertThat(rows.get(1)).contains("DELETE", Specs.hashOf("hush1"));
        assertThat(rows.get(2)).contains("INSERT", Specs.hashOf("hush2"));
        assertThat(changes.records())
                .map(OutboxTest::describe)
                .noneMatch(text -> text.contains("hush") || text.contains("changed"));
    }

    @Test
    void aMisspeltTableStopsTheStreamAndTransactionsCountNoOutboxRow() {
        Topic events = Topic.create(kafka, "spelt-events", 1);
        Topic transactions = Topic.create(kafka, "spelt.transaction", 1);
        Topic asChanges = Topic.create(kafka, "spelt.boxed_spelt.outbox", 1);
        Manifest manifest = schema("boxed_spelt")
                .with(
                        "sink",
                        Map.of(
                                "kafka",
                                Map.of(
                                        "bootstrapServers",
                                        kafka.address(),
                                        "format",
                                        "DebeziumJson",
                                        "topicPrefix",
                                        "spelt",
                                        "debezium",
                                        Map.of("transactions", true, "valueSchemas", false))));
        Manifest right = manifest.with(
                "sink/kafka/outbox", List.of(Map.of("tables", "boxed_spelt.outbox", "topic", "spelt-events")));
        MYSQL.execute(
                "USE boxed_spelt",
                "CREATE TABLE outbox " + COLUMNS,
                "BEGIN",
                "INSERT INTO outbox VALUES (1, 'order', 'a', 'made')",
                "INSERT INTO t (id) VALUES (1)",
                "COMMIT");

        try (Worker worker =
                Worker.start(manifest.with("sink/kafka/outbox", List.of(Map.of("tables", "boxed_spelt.outbx"))))) {
            assertThat(awaitProblem(worker, "InvalidSpec"))
                    .contains("boxed_spelt.outbx", "The nearest is boxed_spelt.outbox.");
            worker.restart(right);
            awaitConfirmed(worker);

            MYSQL.execute("DROP TABLE boxed_spelt.outbox");
            awaitConfirmed(worker);
            worker.restart(right);
            MYSQL.execute("INSERT INTO boxed_spelt.t (id) VALUES (2)");
            awaitConfirmed(worker);
        }

        assertThat(events.texts()).containsExactly("made");
        assertThat(asChanges.texts()).isEmpty();
        assertThat(transactions.texts().get(1))
                .contains(
                        "\"event_count\":1,\"data_collections\":[{\"data_collection\":\"boxed_spelt.t\",\"event_count\":1}]");
    }

    @Test
    @Tag("long")
    void eachMessageComesOnceThroughKillsAndNoRowReachesTheCursorTopic() {
        Topic events = Topic.create(kafka, "once-events", 2);
        Manifest manifest = Topic.create(kafka, "once", 1)
                .addressedBy(schema("boxed_once"))
                .with("sink/kafka/format", "Protobuf")
                .with("sink/kafka/exactlyOnce", true)
                .with("sink/kafka/cursorTopic", "once-cursor")
                .with(
                        "sink/kafka/outbox",
                        List.of(Map.of("tables", "boxed_once.outbox", "topic", "once-{aggregatetype}")));
        MYSQL.execute("CREATE TABLE boxed_once.outbox " + COLUMNS);

        try (Worker worker = Worker.streaming(manifest)) {
            for (int round = 0; round < 3; round++) {
                MYSQL.execute("INSERT INTO boxed_once.outbox SELECT n + %d, 'events', n %% 7, n + %<d FROM %s"
                        .formatted(round * 5000, Copies.numbers(5000)));
                worker.kill();
                worker.restart();
                worker.awaitStreaming();
            }
            awaitConfirmed(worker);
            MYSQL.execute("INSERT INTO boxed_once.outbox VALUES (-1, 'cursor', 'a', 'forged')");
            assertThat(awaitProblem(worker, "OutboxRowRefused")).contains("keeps for itself");
        }

        assertThat(events.texts().stream().map(Integer::valueOf).sorted())
                .isEqualTo(IntStream.range(0, 15_000).boxed().toList());
        assertThat(new Topic(kafka, "once-cursor", 1).texts()).isNotEmpty().doesNotContain("forged");
        assertThat(Cli.check(manifest.with(
                                "sink/kafka/outbox", List.of(Map.of("tables", "boxed_once.outbox", "body", "paylaod"))))
                        .out())
                .contains("no column named paylaod");
    }

    @Test
    @Tag("long")
    void aSnapshotSendsTheRowsThatAreThere() {
        Topic events = Topic.create(kafka, "copied-events", 1);
        Manifest manifest = Topic.create(kafka, "copied-box", 1)
                .addressedBy(Copies.initial(schema("boxed_copy")))
                .with("sink/kafka/outbox", List.of(Map.of("tables", "boxed_copy.outbox", "topic", "copied-events")));
        MYSQL.execute(
                "SET sql_log_bin = 0",
                "CREATE TABLE boxed_copy.outbox " + COLUMNS,
                "INSERT INTO boxed_copy.outbox VALUES (1, '', 'a', 'old')");

        try (Worker worker = Worker.start(manifest)) {
            Copies.awaitComplete(worker);
        }

        assertThat(events.records()).map(OutboxTest::describe).containsExactly("id=1 a old");
    }

    private static String describe(ConsumerRecord<byte[], byte[]> record) {
        return Stream.of(record.headers().toArray())
                        .map(header -> header.key() + "=" + text(header.value()))
                        .collect(joining(","))
                + " " + text(record.key()) + " " + text(record.value());
    }

    private static String text(byte[] bytes) {
        return bytes == null ? "none" : new String(bytes, UTF_8);
    }
}
