package canal.e2e.sink.kafka;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.fromNowOn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.broker.KafkaServer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class LetterTopicTest {
    private static final String TABLE = "t (id INT PRIMARY KEY, small VARCHAR(9), body MEDIUMTEXT NOT NULL)";
    private static final String LARGE = "REPEAT('x', 20000)";

    private final KafkaServer kafka = KafkaServer.shared();

    @Test
    void aRowThatIsTooLargeBecomesALetterAndARetrySendsOnlyWhatStillExists() {
        MYSQL.execute("CREATE DATABASE oversized", "CREATE TABLE oversized." + TABLE);
        Topic changes = Topic.create(kafka, "oversized", 1);
        Topic letters = Topic.create(kafka, "oversized-dead-letters", 2);
        Manifest manifest = changes.addressedBy(fromNowOn("oversized"))
                .with("sink/kafka/exactlyOnce", true)
                .with("sink/kafka/maxMessageBytes", 5000)
                .with("sink/kafka/deadLetters", Map.of());
        MYSQL.execute(
                "USE oversized",
                "INSERT INTO t VALUES (1, 'a', ''), (2, 'b', %s), (3, 'c', ''), (4, 'd', %1$s), (5, 'e', '')"
                        .formatted(LARGE),
                "DELETE FROM t WHERE id = 4",
                "UPDATE t SET id = 50, body = %s WHERE id = 5".formatted(LARGE));

        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
            assertThat(flat(changes)).containsExactly("INSERT 1", "INSERT 3", "INSERT 5", "DELETE 4", "DELETE 5");
            assertThat(letters.texts().stream().map(LetterTopicTest::json))
                    .map(letter -> letter.get("operation").asText() + letter.get("row") + letter.get("omitted"))
                    .containsExactlyInAnyOrder(
                            "INSERT{\"id\":\"2\",\"small\":\"b\"}[\"body\"]",
                            "INSERT{\"id\":\"4\",\"small\":\"d\"}[\"body\"]",
                            "UPDATE{\"id\":\"50\",\"small\":\"e\"}[\"body\"]");
            worker.kill();
            worker.restart();
            assertThat(worker.awaitStreaming().subscribers().getFirst().deadLetters())
                    .isEqualTo(3);

            worker.restart(manifest.with("sink/kafka/maxMessageBytes", 100_000)
                    .with("operations", List.of(Map.of("name", "again", "retryDeadLetters", Map.of()))));
            worker.awaitReport(
                    "no letters",
                    report -> report.subscribers().stream()
                            .anyMatch(sink -> Long.valueOf(0).equals(sink.deadLetters())));
            assertThat(flat(changes).subList(5, flat(changes).size())).containsExactly("INSERT 2", "INSERT 50");
            assertThat(letters.texts()).hasSize(3);
        }
    }

    @Test
    @Tag("long")
    void debeziumsFormatKeepsItsRowNumbersAndTombstonesAndStopsAtPartialImages() {
        MYSQL.execute("CREATE DATABASE unfit", "CREATE TABLE unfit." + TABLE);
        Topic changes = Topic.create(kafka, "unfit", 1);
        Topic.create(kafka, "unfit-ddl", 1);
        Topic letters = Topic.create(kafka, "unfit-rows", 1);
        Manifest manifest = changes.addressedBy(fromNowOn("unfit"))
                .with("sink/kafka/format", "DebeziumJson")
                .with("sink/kafka/topicPrefix", "unfit")
                .with("sink/kafka/statementTopic", "unfit-ddl")
                .with("sink/kafka/recordKeys", true)
                .with("sink/kafka/maxMessageBytes", 10_000)
                .with("sink/kafka/deadLetters", Map.of("to", letters.name()));
        MYSQL.execute(
                "USE unfit",
                "SET SESSION binlog_row_image = FULL",
                "INSERT INTO t VALUES (1, 'a', ''), (2, 'b', REPEAT(CHAR(1), 2000)), (3, 'c', '')",
                "DELETE FROM t WHERE id < 3");

        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
            MYSQL.execute("SET SESSION binlog_row_image = MINIMAL", "UPDATE unfit.t SET small = 'z'");
            assertThat(awaitProblem(worker, "ValueDoesNotFit")).contains("binlog_row_image=FULL");
            worker.terminate();
            assertThat(changes.records().stream()
                            .map(record -> record.value() == null
                                    ? "tombstone"
                                    : envelope(json(new String(record.value(), UTF_8)))))
                    .containsExactly("c 1 0", "c 3 1", "d 1 0", "tombstone", "d 2 1", "tombstone");
            assertThat(letters.texts()).singleElement().asString().contains("\"key\":{\"id\":\"2\"}", "\"row\":null");
        }
    }

    @Test
    @Tag("long")
    void aLetterIsNotPackedWithProtobufEntriesAndAnOutboxRowIsNeverOne() {
        MYSQL.execute(
                "CREATE DATABASE packed",
                "CREATE TABLE packed." + TABLE,
                "CREATE TABLE packed.outbox (id INT PRIMARY KEY, aggregatetype CHAR(9), aggregateid INT, payload TEXT)");
        Topic letters = Topic.create(kafka, "packed-dead-letters", 1);
        Manifest manifest = Topic.create(kafka, "packed", 1)
                .addressedBy(fromNowOn("packed"))
                .with("sink/kafka/format", "Protobuf")
                .with("sink/kafka/maxMessageBytes", 5000)
                .with("sink/kafka/outbox", List.of(Map.of("tables", "packed\\.outbox")))
                .with("sink/kafka/deadLetters", Map.of());
        MYSQL.execute("INSERT INTO packed.t VALUES (1, 'a', ''), (2, 'b', %s)".formatted(LARGE));

        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
            MYSQL.execute("INSERT INTO packed.outbox VALUES (1, 'order', 1, %s)".formatted(LARGE));
            awaitProblem(worker, "MessageTooLarge");
            assertThat(letters.texts().stream()
                            .map(text -> json(text).get("key").toString()))
                    .containsExactly("{\"id\":\"2\"}");
        }
    }

    private static String envelope(JsonNode message) {
        JsonNode payload = message.has("payload") ? message.get("payload") : message;
        return payload.get("op").asText() + " " + payload.findValue("id") + " " + payload.at("/source/row");
    }

    private static List<String> flat(Topic topic) {
        return topic.texts().stream()
                .map(LetterTopicTest::json)
                .flatMap(message -> message.get("data")
                        .valueStream()
                        .map(row -> message.get("type").asText() + " "
                                + row.get("id").asText()))
                .toList();
    }

    private static JsonNode json(String text) {
        try {
            return new ObjectMapper().readTree(text);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
