package canal.worker.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.route.BrokerMessage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The partition that holds a destination's bookmarks, keyed by the id of the stream that wrote them. */
final class CursorTopic {
    private static final long FIRST_WINDOW = 64;
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Duration READ_TIMEOUT = Duration.ofMinutes(2);

    private final KafkaClients clients;
    private final TopicPartition partition;

    private final SinkTerm term;

    CursorTopic(KafkaClients clients, String topic, SinkTerm term) {
        this.clients = clients;
        this.partition = new TopicPartition(topic, 0);

        this.term = term;
    }

    BrokerMessage message(SinkBookmark bookmark) {
        return new BrokerMessage(
                partition.topic(),
                partition.partition(),
                term.streamId().getBytes(UTF_8),
                Map.of(),
                bookmark.text().getBytes(UTF_8));
    }

    /** Searches backwards in growing windows, since the bookmark is nearly always the last record. */
    Optional<SinkBookmark> readLast() throws InterruptedException {
        try (Consumer<String, String> reader = clients.openCursorReader()) {
            reader.assign(List.of(partition));
            reader.seekToBeginning(List.of(partition));
            long start = reader.position(partition);
            long end = end();
            for (long window = FIRST_WINDOW; end > start; end -= window, window *= 8) {
                ConsumerRecord<String, String> last = lastOfOurs(reader, Math.max(start, end - window), end);
                if (last != null) {
                    return Optional.ofNullable(last.value())
                            .map(text -> SinkBookmark.parse(text, "topic " + partition.topic()));
                }
            }
            return Optional.empty();
        }
    }

    /** A read_committed consumer's end offset stops at the first open transaction, which may lie before our last commit. */
    private long end() throws InterruptedException {
        return KafkaClients.await(clients.admin()
                        .listOffsets(Map.of(partition, OffsetSpec.latest()))
                        .partitionResult(partition))
                .offset();
    }

    private @Nullable ConsumerRecord<String, String> lastOfOurs(Consumer<String, String> reader, long from, long to) {
        long deadline = System.nanoTime() + READ_TIMEOUT.toNanos();
        ConsumerRecord<String, String> last = null;
        reader.seek(partition, from);
        while (reader.position(partition) < to) {
            if (System.nanoTime() - deadline > 0) {
                throw new TimeoutException("cannot read to the end of topic " + partition.topic());
            }
            for (ConsumerRecord<String, String> record : reader.poll(POLL)) {
                if (term.streamId().equals(record.key())) {
                    last = record;
                }
            }
        }
        return last;
    }
}
