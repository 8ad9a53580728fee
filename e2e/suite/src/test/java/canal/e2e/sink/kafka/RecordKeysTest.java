package canal.e2e.sink.kafka;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.Flat;
import canal.e2e.snapshot.Copies;
import canal.testbed.broker.KafkaServer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class RecordKeysTest {
    private static final int KEYS = 30;
    private static final Map<String, String> COMPACTED = Map.of("cleanup.policy", "compact");

    private final KafkaServer kafka = KafkaServer.shared();

    @Test
    void aCompactedTopicTakesEveryChangeAndEachKeyKeepsItsPartition() {
        Topic topic = Topic.create(kafka, "keyed", 3, COMPACTED);
        Manifest manifest = topic.addressedBy(schema("keyed")).with("sink/kafka/recordKeys", true);
        write("keyed");
        MYSQL.execute(
                "ALTER TABLE keyed.t ADD a INT",
                "CREATE TABLE keyed.log (n INT)",
                "INSERT INTO keyed.log VALUES (1), (1)");

        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
            worker.kill();
            Topic.administer(
                    kafka,
                    admin -> admin.createPartitions(Map.of("keyed", NewPartitions.increaseTo(5)))
                            .all());
            write("keyed");
            worker.restart();
            awaitConfirmed(worker);
        }

        Topic grown = new Topic(kafka, "keyed", 5);
        assertThat(partitionsById(grown).values()).hasSize(KEYS).containsOnly(Set.of(0), Set.of(1), Set.of(2));
        assertThat(String.join("\n", grown.texts())).contains("ADD a INT", "[{\"n\":\"1\"},{\"n\":\"1\"}]");
        assertThat(Cli.check(manifest, manifest.with("sink/kafka/recordKeys", false))
                        .out())
                .containsSubsequence("each of the topics", "is compacted", "Set recordKeys", "Failures: 1.");
    }

    @Test
    @Tag("long")
    void aCompactedTopicWithNoRecordKeysStopsTheStreamWithTheRemedy() {
        Manifest manifest = Topic.create(kafka, "unkeyed", 1, COMPACTED).addressedBy(schema("unkeyed"));
        write("unkeyed");

        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitProblem(worker, "SinkFailed")).contains("Set recordKeys");
        }
    }

    @Test
    void aStreamThatTheFirstReleaseBeganStaysOnPartitionZeroUntilTheRevisionChanges() throws IOException {
        Topic topic = Topic.create(kafka, "upgraded", 3);
        Manifest manifest = topic.addressedBy(schema("upgraded"))
                .with("sink/kafka/recordKeys", true)
                .with("sink/kafka/exactlyOnce", true);
        write("upgraded");

        try (Worker worker = Worker.start(manifest.with("sink/kafka/partitioning/partition", 0))) {
            awaitConfirmed(worker);
            worker.terminate();
            toFormatOne(worker.stateFolder().resolve("checkpoint"));
            write("upgraded");
            worker.restart(manifest);
            awaitConfirmed(worker);
            assertThat(partitionsById(topic).values()).hasSize(KEYS).containsOnly(Set.of(0));

            worker.terminate();
            write("upgraded");
            worker.restart(manifest.with("sink/kafka/partitioning/revision", 1));
            awaitConfirmed(worker);
            assertThat(partitionsById(topic).values()).containsOnly(Set.of(0), Set.of(0, 1), Set.of(0, 2));
        }
    }

    private static void toFormatOne(Path checkpoint) throws IOException {
        String stored = Files.readString(checkpoint).split(" ", 3)[2];
        int content = stored.indexOf('\n') + 1;
        var first = (ObjectNode) Flat.parse(stored.substring(content).getBytes(UTF_8));
        first.put("format", 1).remove(List.of("placement", "sink"));
        String body = stored.substring(0, content) + first;
        var crc = new CRC32C();
        crc.update(body.getBytes(UTF_8));
        Files.writeString(checkpoint, "canal-state/1 crc32c=%08x %s".formatted(crc.getValue(), body));
    }

    private static void write(String schema) {
        MYSQL.execute("REPLACE INTO %s.t (id, pad) SELECT n, UUID() FROM %s".formatted(schema, Copies.numbers(KEYS)));
    }

    private static Map<List<Integer>, Set<Integer>> partitionsById(Topic topic) {
        return topic.records().stream()
                .filter(record -> Flat.parse(record.key()).has("key"))
                .collect(groupingBy(record -> Flat.ids(record.value()), mapping(ConsumerRecord::partition, toSet())));
    }
}
