package canal.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import canal.e2e.Manifest;
import canal.testbed.broker.KafkaServer;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A broker, with a topic of one partition for each run. The topic is read only after the clock has stopped. */
final class KafkaTopics implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);
    /** The last row's message, and after it the marker of its transaction. */
    private static final int LAST_RECORDS = 2;

    private final KafkaServer kafka = new KafkaServer("127.0.0.1");
    private final Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.address()));
    private int made;

    Topic create() {
        String name = "run-" + ++made;
        admin.createTopics(List.of(new NewTopic(name, 1, (short) 1)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        return new Topic(name);
    }

    @Override
    public void close() {
        admin.close();
        kafka.close();
    }

    final class Topic implements AutoCloseable {
        private final TopicPartition partition;
        private final KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        kafka.address(),
                        "isolation.level",
                        "read_committed",
                        "fetch.max.wait.ms",
                        1),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        private long seenEnd;

        private Topic(String name) {
            partition = new TopicPartition(name, 0);
            consumer.assign(List.of(partition));
            seenEnd = end();
        }

        Manifest addressedBy(Manifest manifest, boolean exactlyOnce) {
            return manifest.with(
                    "sink",
                    Map.of(
                            "kafka",
                            Map.of(
                                    "bootstrapServers",
                                    kafka.address(),
                                    "topic",
                                    partition.topic(),
                                    "exactlyOnce",
                                    exactlyOnce)));
        }

        /** Looks at the last records only when the topic has stopped growing, so as to cost the broker little. */
        void awaitLastRow(Stopwatch.Progress progress) {
            progress.await(() -> {
                LockSupport.parkNanos(POLL.toNanos());
                long before = seenEnd;
                seenEnd = end();
                if (seenEnd == 0) {
                    return false;
                }
                progress.delivered();
                return seenEnd == before && endsWithLastRow();
            });
        }

        Tally tally() throws IOException {
            var tally = new Tally();
            var json = new ObjectMapper();
            long end = end();
            for (consumer.seek(partition, 0); consumer.position(partition) < end; ) {
                for (var record : consumer.poll(POLL)) {
                    JsonLines.addFlatMessage(json.readTree(record.value()), tally);
                }
            }
            return tally;
        }

        @Override
        public void close() {
            consumer.close();
            admin.deleteTopics(List.of(partition.topic()));
        }

        private boolean endsWithLastRow() {
            consumer.seek(partition, Math.max(0, seenEnd - LAST_RECORDS));
            while (consumer.position(partition) < seenEnd) {
                for (var record : consumer.poll(POLL)) {
                    if (new String(record.value(), ISO_8859_1).contains(Changes.LAST_ROW)) {
                        return true;
                    }
                }
            }
            return false;
        }

        private long end() {
            return consumer.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
        }
    }
}
