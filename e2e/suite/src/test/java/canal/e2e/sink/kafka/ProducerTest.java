package canal.e2e.sink.kafka;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.kafka.KafkaRelay.Fate;
import canal.testbed.broker.KafkaServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.FeatureUpdate;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.UpdateFeaturesOptions;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the producer asks of a broker, and what it does when the broker or the network fails it. */
@Tag("server")
class ProducerTest {
    private static final Set<ApiKeys> WRITES =
            Set.of(ApiKeys.PRODUCE, ApiKeys.ADD_PARTITIONS_TO_TXN, ApiKeys.END_TXN, ApiKeys.INIT_PRODUCER_ID);

    private int written;

    @Test
    void aNewConnectionTakesNoRequestForEachPartitionOrTopic() throws IOException {
        KafkaServer kafka = KafkaServer.shared();
        List<Topic> topics = IntStream.range(0, 12)
                .mapToObj(n -> new Topic(kafka, "many_t" + n, 3))
                .toList();
        Topic.administer(
                kafka,
                admin -> admin.createTopics(topics.stream()
                                .map(topic -> new NewTopic(topic.name(), topic.partitions(), (short) 1))
                                .toList())
                        .all());
        Manifest manifest = topics.getFirst()
                .addressedBy(schema("many"))
                .with("sink/kafka/topicRules", List.of(Map.of("tables", ".*")))
                .with("sink/kafka/recordKeys", true)
                .with("sink/kafka/properties", Map.of("linger.ms", "300"));
        topics.forEach(topic -> MYSQL.execute("CREATE TABLE %s LIKE many.t".formatted(table(topic))));
        manifest = manifest.startingAt(MYSQL.position());
        MYSQL.execute(topics.stream().map(topic -> insert(table(topic), 30)).toArray(String[]::new));

        try (var relay = new KafkaRelay(kafka, (_, _) -> Fate.ANSWERED);
                Worker worker = Worker.start(manifest.with("sink/kafka/bootstrapServers", relay.address()))) {
            awaitConfirmed(worker);

            // The linger leaves a few batches at most, however slowly the rows are read.
            assertThat(relay.count(ApiKeys.PRODUCE)).isBetween(1, 6);
            assertThat(relay.count(ApiKeys.DESCRIBE_TOPIC_PARTITIONS)).isBetween(1, 7);
        }
        assertThat(topics.getLast().records())
                .hasSize(30)
                .extracting(record -> record.partition())
                .contains(0, 1, 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lostRequestsAndLostAnswersRepeatNothing(boolean exactlyOnce) throws IOException {
        var _ = streamThroughLosses(KafkaServer.shared(), "lossy_" + exactlyOnce, exactlyOnce);
    }

    @Test
    @Tag("long")
    void theTransactionProtocolOfKafka3RepeatsNothingEither() throws IOException {
        try (var kafka = new KafkaServer("127.0.0.1")) {
            var older = new FeatureUpdate((short) 1, FeatureUpdate.UpgradeType.SAFE_DOWNGRADE);
            Topic.administer(
                    kafka,
                    admin -> admin.updateFeatures(Map.of("transaction.version", older), new UpdateFeaturesOptions())
                            .all());

            assertThat(streamThroughLosses(kafka, "lossy_older", true).count(ApiKeys.ADD_PARTITIONS_TO_TXN))
                    .isGreaterThan(1);
        }
    }

    @Test
    @Tag("long")
    void aPartitionThatMovesBetweenBrokersRepeatsNothing() {
        try (var kafka = new KafkaServer("127.0.0.1")) {
            kafka.addBroker();
            for (boolean exactlyOnce : List.of(false, true)) {
                written = 0;
                Topic topic = Topic.create(kafka, "moving_" + exactlyOnce, 1);
                Manifest manifest = topic.addressedBy(schema(topic.name())).with("sink/kafka/exactlyOnce", exactlyOnce);
                try (Worker worker = Worker.streaming(manifest)) {
                    for (int broker : List.of(1, 2, 1, 2)) {
                        moveWhileWriting(topic, broker);
                    }
                    awaitConfirmed(worker);
                    assertThat(worker.log()).doesNotContain("SinkFailed");
                }
                assertThat(topic.ids()).isEqualTo(allWritten());
            }
        }
    }

    /** Small batches keep several in flight, and the topic's limit has the first of them split. */
    private KafkaRelay streamThroughLosses(KafkaServer kafka, String name, boolean exactlyOnce) throws IOException {
        Topic topic = Topic.create(kafka, name, 1, Map.of("max.message.bytes", "30000"));
        Manifest manifest = topic.addressedBy(schema(name))
                .with("sink/kafka/exactlyOnce", exactlyOnce)
                .with("sink/kafka/properties", Map.of("reconnect.backoff.ms", "1", "retry.backoff.max.ms", "10"));
        try (var relay = new KafkaRelay(kafka, ProducerTest::sometimesLost);
                Worker worker = Worker.start(manifest.with("sink/kafka/bootstrapServers", relay.address()))) {
            for (int round = 0; round < 3; round++) {
                MYSQL.execute(insert(name + ".t", 900));
                awaitConfirmed(worker);
            }

            assertThat(topic.ids()).isEqualTo(allWritten());
            assertThat(relay.count(ApiKeys.PRODUCE)).isGreaterThan(22);
            assertThat(worker.log()).doesNotContain("SinkFailed", "MessageTooLarge");
            return relay;
        }
    }

    private static Fate sometimesLost(ApiKeys request, int nth) {
        if (!WRITES.contains(request)) {
            return Fate.ANSWERED;
        }
        return switch (nth % 11) {
            case 1 -> Fate.ANSWER_LOST;
            case 5 -> Fate.LOST;
            default -> Fate.ANSWERED;
        };
    }

    private void moveWhileWriting(Topic topic, int broker) {
        var partition = new TopicPartition(topic.name(), 0);
        Topic.administer(
                topic.kafka(),
                admin -> admin.alterPartitionReassignments(
                                Map.of(partition, Optional.of(new NewPartitionReassignment(List.of(broker)))))
                        .all());
        await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(1)).until(() -> {
            MYSQL.execute(insert(topic.name() + ".t", 200));
            return Topic.administer(
                            topic.kafka(),
                            admin -> admin.listPartitionReassignments().reassignments())
                    .isEmpty();
        });
    }

    private String insert(String table, int rows) {
        int first = written + 1;
        written += rows;
        return """
                INSERT INTO %s WITH RECURSIVE n (id) AS (SELECT %d UNION ALL SELECT id + 1 FROM n WHERE id < %d)
                SELECT id, REPEAT('x', 200) FROM n""".formatted(table, first, written);
    }

    private List<Integer> allWritten() {
        return IntStream.rangeClosed(1, written).boxed().toList();
    }

    private static String table(Topic topic) {
        return topic.name().replace('_', '.');
    }
}
