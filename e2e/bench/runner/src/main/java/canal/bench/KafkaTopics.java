package canal.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import canal.e2e.Manifest;
import canal.testbed.broker.KafkaServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A broker, with a new topic for each run. The topic is read only after the clock has stopped. */
final class KafkaTopics implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);
    /** The last row's message, and after it the marker of its transaction. */
    private static final int LAST_RECORDS = 2;

    private static final int QUIET_POLLS = 2;

    private final KafkaServer kafka = new KafkaServer("127.0.0.1");
    private final Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.address()));
    private int made;

    /** @param sink the fields of {@code spec.sink.kafka} that differ from their defaults */
    record Setup(int partitions, Map<String, Object> sink) {
        static final Setup DEFAULTS = new Setup(1, Map.of());
        static final Setup EXACTLY_ONCE = new Setup(1, Map.of("exactlyOnce", true));
        static final Setup KEYED = new Setup(16, Map.of("exactlyOnce", true, "recordKeys", true));
    }

    Topic create(Setup setup) {
        String name = "run-" + ++made;
        admin.createTopics(List.of(new NewTopic(name, setup.partitions(), (short) 1)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        return new Topic(name, setup);
    }

    @Override
    public void close() {
        admin.close();
        kafka.close();
    }

    private KafkaConsumer<byte[], byte[]> openConsumer(String isolation) {
        return new KafkaConsumer<>(
                Map.of("bootstrap.servers", kafka.address(), "isolation.level", isolation, "fetch.max.wait.ms", 1),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
    }

    final class Topic implements AutoCloseable {
        private final String name;
        private final Setup setup;
        private final List<TopicPartition> partitions;
        private final KafkaConsumer<byte[], byte[]> consumer = openConsumer("read_committed");
        private final KafkaConsumer<byte[], byte[]> watcher = openConsumer("read_uncommitted");
        private Map<TopicPartition, Long> seenEnds;
        private int quietPolls;

        private Topic(String name, Setup setup) {
            this.name = name;
            this.setup = setup;
            partitions = IntStream.range(0, setup.partitions())
                    .mapToObj(partition -> new TopicPartition(name, partition))
                    .toList();
            consumer.assign(partitions);
            watcher.assign(partitions);
            seenEnds = watcher.endOffsets(partitions);
        }

        Map<String, String> address() {
            return Map.of("bootstrapServers", kafka.address(), "topic", name);
        }

        Manifest addressedBy(Manifest manifest) {
            Manifest addressed = manifest.with("sink", Map.of("kafka", address()));
            for (Map.Entry<String, Object> field : setup.sink().entrySet()) {
                addressed = addressed.with("sink/kafka/" + field.getKey(), field.getValue());
            }
            return addressed;
        }

        /**
         * Looks at the last records only when the topic has stopped growing, since fetching them takes CPU time from the
         * reader. Records of an open transaction count as growth, and the pause for a commit does not count as a stop.
         */
        void awaitLastRow(Stopwatch.Progress progress) {
            progress.await(() -> {
                LockSupport.parkNanos(POLL.toNanos());
                return consumer.endOffsets(partitions).values().stream().anyMatch(end -> end > 0);
            });
            progress.delivered();
            progress.await(() -> {
                LockSupport.parkNanos(POLL.toNanos());
                Map<TopicPartition, Long> before = seenEnds;
                seenEnds = watcher.endOffsets(partitions);
                quietPolls = seenEnds.equals(before) ? quietPolls + 1 : 0;
                return quietPolls == QUIET_POLLS && endsWithLastRow();
            });
        }

        Tally tally() throws IOException {
            return PartitionMerge.tally(consumer, consumer.endOffsets(partitions));
        }

        @Override
        public void close() {
            watcher.close();
            consumer.close();
            admin.deleteTopics(List.of(name));
        }

        private boolean endsWithLastRow() {
            seenEnds.forEach((partition, end) -> consumer.seek(partition, Math.max(0, end - LAST_RECORDS)));
            while (seenEnds.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                for (var record : consumer.poll(POLL)) {
                    if (new String(record.value(), ISO_8859_1).contains(Changes.LAST_ROW)) {
                        return true;
                    }
                }
            }
            return false;
        }
    }
}
