package canal.e2e.sink.kafka;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.fromNowOn;
import static canal.e2e.sink.Sources.resource;
import static canal.e2e.sink.Sources.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.Flat;
import canal.testbed.Scratch;
import canal.testbed.broker.Jvm;
import canal.testbed.broker.KafkaServer;
import com.alibaba.otter.canal.client.CanalMessageDeserializer;
import com.alibaba.otter.canal.protocol.CanalEntry;
import com.alibaba.otter.canal.protocol.CanalEntry.RowChange;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.InvalidProtocolBufferException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What consumers find in their topics. */
@Tag("server")
@Tag("slow")
class MessagesTest {
    private static final Map<String, Object> BY_KEY = Map.of("count", 8, "rules", List.of(Map.of("by", "PrimaryKey")));

    private final KafkaServer kafka = KafkaServer.shared();

    @Test
    void keyChangesReplayRightlyHoweverThePartitionsInterleave() {
        Topic topic = Topic.create(kafka, "key_change", 8);
        Manifest manifest = topic.addressedBy(fromNowOn("case_key_change")).with("sink/kafka/partitioning", BY_KEY);
        MYSQL.runScript(resource("/cases/12-primary-key-changes.sql"));
        publish(manifest);

        List<ConsumerRecord<byte[], byte[]>> records = topic.records();
        for (int seed = 0; seed < 200; seed++) {
            assertThat(replay(interleaved(records, new Random(seed))))
                    .containsExactlyInAnyOrder("1 d", "2 e", "3 a", "20 c", "30 b", "a bc 1", "ab d 2");
        }
    }

    @Test
    void aRowThatFitsNoMessageStopsTheStreamUntilTheLimitIsRaisedOrItIsSkipped() {
        Topic topic = Topic.create(kafka, "big_row", 1, Map.of("max.message.bytes", "30000000"));
        Topic skipping = Topic.create(kafka, "big_row_skipped", 1);
        Manifest manifest = fromNowOn("case_big_row");
        MYSQL.runScript(resource("/cases/13-oversized-row.sql"));

        try (Worker worker = Worker.start(topic.addressedBy(manifest), "-Xmx128m")) {
            assertThat(awaitProblem(worker, "MessageTooLarge"))
                    .containsPattern(
                            "^At binlog.*: A row of case_big_row.attachment needs a message of 83\\d{5} bytes");
            await().atMost(Duration.ofMinutes(1)).until(() -> topic.ids().contains(15));
            assertThat(topic.ids()).containsExactly(1, 10, 11, 12, 13, 14, 15);

            worker.restart(worker.manifest().with("sink/kafka/maxMessageBytes", 20_000_000));
            awaitConfirmed(worker);
            assertThat(topic.ids()).containsExactly(1, 10, 11, 12, 13, 14, 15, 2, 3, 2, 4);
            assertThat(topic.rows().get(8).path("body").asText()).isEqualTo("0123456789abcdef".repeat(1_114_112));
        }
        try (Worker worker = Worker.start(skipping.addressedBy(manifest).with("sink/kafka/oversizedRows", "Skip"))) {
            assertThat(awaitConfirmed(worker).warnings())
                    .map(WorkerReport.Notice::reason)
                    .contains("RowSkipped");
            assertThat(skipping.ids()).containsExactly(1, 10, 11, 12, 13, 14, 15, 4);
            assertThat(worker.log().lines())
                    .filteredOn(line -> line.contains("RowSkipped"))
                    .hasSize(3)
                    .allMatch(line -> line.contains("{\"id\":"));
            assertThat(worker.report().orElseThrow().toString()).doesNotContain("\"id\"");
        }
    }

    @Test
    void canalsOwnDeserializerReadsThePackets() throws InvalidProtocolBufferException {
        Topic whole = Topic.create(kafka, "packets", 1);
        Topic hashed = Topic.create(kafka, "packets_hashed", 8);
        Manifest manifest = schema("packets");
        MYSQL.execute("INSERT INTO packets.t VALUES (1, 'a')", "UPDATE packets.t SET id = 2");
        publish(whole.addressedBy(manifest).with("sink/kafka/format", "Protobuf"));
        publish(hashed.addressedBy(manifest)
                .with("sink/kafka/format", "Protobuf")
                .with("sink/kafka/partitioning", BY_KEY));

        assertThat(entries(whole))
                .containsExactly(
                        "TRANSACTIONBEGIN",
                        "INSERT [] [1*, a*]",
                        "TRANSACTIONEND",
                        "TRANSACTIONBEGIN",
                        "UPDATE [1, a] [2*, a]",
                        "TRANSACTIONEND");
        assertThat(entries(hashed))
                .containsExactlyInAnyOrder("INSERT [] [1*, a*]", "DELETE [1, a] []", "INSERT [] [2*, a*]");
    }

    @Test
    void flinksCanalJsonFormatReadsEveryKindOfRowChange() {
        Topic topic = Topic.create(kafka, "flink", 1);
        Manifest manifest = topic.addressedBy(fromNowOn("flink")).with("changes/databaseDdl", false);
        MYSQL.execute(
                "CREATE DATABASE flink",
                "CREATE TABLE flink.t (id INT PRIMARY KEY, name VARCHAR(9), price DECIMAL(6,2), at DATETIME(3))",
                "INSERT INTO flink.t VALUES (1, 'a\"中', 1.5, '2024-02-29 01:02:03.004'), (2, NULL, 2, NULL)",
                "UPDATE flink.t SET name = IF(id = 1, 'b', name), price = IF(id = 2, 3, price)",
                "DELETE FROM flink.t WHERE id = 2");
        publish(manifest);

        try (var scratch = new Scratch("flink")) {
            String reader = scratch.write("ReadCanalJson.java", resource("/flink/ReadCanalJson.java"))
                    .toString();
            String rows = scratch.run(
                    Jvm.command("flink", "-Dstdout.encoding=UTF-8", reader),
                    String.join("\n", topic.texts()).getBytes(UTF_8));
            assertThat(rows.lines().filter(line -> !line.startsWith("SLF4J")))
                    .containsExactly(
                            "+I(1,a\"中,1.50,2024-02-29T01:02:03.004)",
                            "+I(2,null,2.00,null)",
                            "-U(1,a\"中,1.50,2024-02-29T01:02:03.004)",
                            "+U(1,b,1.50,2024-02-29T01:02:03.004)",
                            "-U(2,null,2.00,null)",
                            "+U(2,null,3.00,null)",
                            "-D(2,null,3.00,null)");
        }
    }

    private static void publish(Manifest manifest) {
        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
        }
    }

    /** A star marks an updated column. */
    private static List<String> entries(Topic topic) throws InvalidProtocolBufferException {
        var entries = new ArrayList<String>();
        for (var record : topic.records()) {
            for (CanalEntry.Entry entry :
                    CanalMessageDeserializer.deserializer(record.value()).getEntries()) {
                if (entry.getEntryType() != CanalEntry.EntryType.ROWDATA) {
                    entries.add(entry.getEntryType().name());
                    continue;
                }
                var change = RowChange.parseFrom(entry.getStoreValue());
                change.getRowDatasList()
                        .forEach(row -> entries.add("%s %s %s"
                                .formatted(
                                        change.getEventType(),
                                        values(row.getBeforeColumnsList()),
                                        values(row.getAfterColumnsList()))));
            }
        }
        return entries;
    }

    private static List<String> values(List<CanalEntry.Column> columns) {
        return columns.stream()
                .map(column -> column.getValue() + (column.getUpdated() ? "*" : ""))
                .toList();
    }

    private static List<JsonNode> interleaved(List<ConsumerRecord<byte[], byte[]>> records, Random random) {
        var turns =
                new ArrayList<>(records.stream().map(ConsumerRecord::partition).toList());
        Collections.shuffle(turns, random);
        var left = new ArrayList<>(records);
        var messages = new ArrayList<JsonNode>();
        for (int partition : turns) {
            var next = left.stream()
                    .filter(record -> record.partition() == partition)
                    .findFirst()
                    .orElseThrow();
            left.remove(next);
            messages.add(Flat.parse(next.value()));
        }
        return messages;
    }

    /** The rows that are left, each as its values. */
    private static List<String> replay(List<JsonNode> messages) {
        var rows = new HashMap<List<String>, JsonNode>();
        for (JsonNode message : messages) {
            for (int i = 0; i < message.path("data").size(); i++) {
                JsonNode row = message.path("data").get(i);
                ObjectNode before = row.deepCopy();
                message.path("old").path(i).forEachEntry(before::set);
                rows.remove(key(message, before));
                if (!message.path("type").asText().equals("DELETE")) {
                    rows.put(key(message, row), row);
                }
            }
        }
        return rows.values().stream()
                .map(row ->
                        String.join(" ", row.valueStream().map(JsonNode::asText).toList()))
                .toList();
    }

    private static List<String> key(JsonNode message, JsonNode row) {
        return message.path("pkNames")
                .valueStream()
                .map(name -> row.path(name.asText()).asText())
                .toList();
    }
}
