package canal.e2e.sink.kafka;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Scratch;
import canal.testbed.broker.KafkaServer;
import canal.testbed.kubernetes.Etcd;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class ExactlyOnceTest {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final KafkaServer kafka = KafkaServer.shared();

    @AutoClose
    private final Scratch scratch = new Scratch("checkpoint");

    private int written;

    @Test
    void aHugeTransactionArrivesOnceThroughAFreezeAThawAndAKill() {
        int rows = 200_000;
        Topic topic = Topic.create(kafka, "once_huge", 1);
        try (Etcd etcd = Etcd.start()) {
            Manifest manifest = exactlyOnce(topic)
                    .with("bufferMiB", 1)
                    .with("state/leaseSeconds", 3)
                    .with("state/etcd/endpoints", List.of(etcd.endpoint()))
                    .with("sink/kafka/properties", Map.of("client.id", topic.name()));
            try (Worker first = Worker.streaming(manifest);
                    Worker second = Worker.start(manifest)) {
                // The quota keeps the leader inside the transaction, and nearly always inside one of Kafka's.
                limit(topic.name(), 1_000_000.0);
                MYSQL.execute("SET cte_max_recursion_depth = " + rows, """
                        INSERT INTO once_huge.t WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < %d)
                        SELECT id, REPEAT('x', 100) FROM n""".formatted(rows));
                awaitProgress(topic);

                first.process().signal("STOP");
                second.awaitReport("lead", report -> report.epoch() > 0);
                awaitProgress(topic);
                first.process().signal("CONT");
                awaitProgress(topic);
                second.kill();
                assertThat(topic.ids()).hasSizeLessThan(rows);

                limit(topic.name(), 1e12);
                awaitConfirmed(first);
                assertThat(topic.ids()).isEqualTo(upTo(rows));
            }
        }
    }

    @Test
    void aCheckpointFarBehindKafkasCursorRepeatsNothingAndFollowsTheDdlBetweenThem() {
        Topic topic = Topic.create(kafka, "once_behind", 1);
        try (Worker worker = Worker.streaming(exactlyOnce(topic))) {
            copy(worker.stateFolder(), scratch.resolve("old"));
            insert(topic);
            MYSQL.execute("ALTER TABLE once_behind.t RENAME COLUMN pad TO note");
            insert(topic);
            awaitConfirmed(worker);
            worker.kill();

            copy(scratch.resolve("old"), worker.stateFolder());
            insert(topic);
            worker.restart();
            awaitConfirmed(worker);
        }
        assertThat(topic.texts()).hasSize(4);
        assertThat(topic.rows())
                .map(Object::toString)
                .containsExactly(
                        "{\"id\":\"1\",\"pad\":null}", "{\"id\":\"2\",\"note\":null}", "{\"id\":\"3\",\"note\":null}");
    }

    @Test
    void twoWorkersThatBothBelieveThatTheyLeadFenceEachOther() {
        Topic topic = Topic.create(kafka, "once_split", 1);
        Manifest manifest = exactlyOnce(topic);
        try (Worker one = Worker.streaming(manifest);
                Worker other = Worker.start(manifest)) {
            other.kill();
            copy(one.stateFolder(), other.stateFolder());
            other.restart();

            await().atMost(PATIENCE).pollInterval(Duration.ofMillis(20)).until(() -> {
                insert(topic);
                return one.log().contains("fenced this worker") && other.log().contains("fenced this worker");
            });
            other.kill();
            insert(topic);
            awaitConfirmed(one);
        }
        assertThat(topic.ids()).isEqualTo(upTo(written));
    }

    @Test
    @Tag("long")
    void aDestinationThatStartsAfreshIgnoresTheCursorOfItsEarlierLife() {
        Topic topic = Topic.create(kafka, "once_again", 1);
        Manifest manifest = exactlyOnce(topic);
        insert(topic);
        for (int life = 0; life < 2; life++) {
            try (Worker worker = Worker.start(manifest)) {
                awaitConfirmed(worker);
            }
        }
        assertThat(topic.ids()).containsExactly(1, 1);
    }

    @Test
    @Tag("long")
    void aCursorTopicThatRetentionCouldEmptyIsRefused() {
        Topic topic = Topic.create(kafka, "once_kept", 1);
        Topic.create(kafka, "expiring", 1);
        try (Worker worker = Worker.start(exactlyOnce(topic).with("sink/kafka/cursorTopic", "expiring"))) {
            assertThat(awaitProblem(worker, "SinkFailed")).contains("expiring has cleanup.policy=delete");
        }
    }

    private static Manifest exactlyOnce(Topic topic) {
        return topic.addressedBy(schema(topic.name())).with("sink/kafka/exactlyOnce", true);
    }

    private void insert(Topic topic) {
        MYSQL.execute("INSERT INTO %s.t (id) VALUES (%d)".formatted(topic.name(), ++written));
    }

    private void copy(Path from, Path to) {
        scratch.run(List.of("rm", "-rf", to.toString()));
        scratch.run(List.of("cp", "-R", from.toString(), to.toString()));
    }

    private void limit(String client, double bytesPerSecond) {
        var quota = new ClientQuotaAlteration(
                new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, client)),
                List.of(new ClientQuotaAlteration.Op("producer_byte_rate", bytesPerSecond)));
        Topic.administer(kafka, admin -> admin.alterClientQuotas(List.of(quota)).all());
    }

    private static void awaitProgress(Topic topic) {
        int before = topic.records().size();
        await().atMost(PATIENCE).until(() -> topic.records().size() > before);
    }

    private static List<Integer> upTo(int last) {
        return IntStream.rangeClosed(1, last).boxed().toList();
    }
}
