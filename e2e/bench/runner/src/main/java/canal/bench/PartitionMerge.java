package canal.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Puts a topic's flat messages back into the order in which the workload wrote them. It only ever takes the next message
 * of a partition, so a partition that is out of order gives a wrong tally.
 */
final class PartitionMerge {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final ObjectMapper JSON = new ObjectMapper();

    private record Head(long rank, JsonNode message, Partition partition) {}

    private PartitionMerge() {}

    /** The consumer must have those partitions assigned. */
    static Tally tally(Consumer<byte[], byte[]> consumer, Map<TopicPartition, Long> ends) throws IOException {
        consumer.pause(ends.keySet());
        var heads = new PriorityQueue<Head>(Comparator.comparingLong(Head::rank));
        for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
            consumer.seek(end.getKey(), 0);
            new Partition(consumer, end.getKey(), end.getValue()).addNextTo(heads);
        }
        var tally = new Tally();
        while (!heads.isEmpty()) {
            Head first = heads.remove();
            if (first.message().has("op")) {
                // Debezium's messages are measured in one partition, where they need no rank.
                JsonLines.addEnvelope(first.message(), tally);
            } else {
                JsonLines.addFlatMessage(first.message(), tally);
            }
            first.partition().addNextTo(heads);
        }
        return tally;
    }

    /** Rows are inserted by rising id, and the last has the id -1. See {@link Workload#write} for the other changes. */
    private static long rank(JsonNode message) {
        JsonNode row = message.path("data").path(0);
        long id = row.path("id").asLong();
        return switch (message.path("type").asText()) {
            case "INSERT" -> id < 0 ? Long.MAX_VALUE : 4 * id;
            case "UPDATE" -> row.path("k").asInt() == -2 ? 4 * (id + 1) + 1 : 4 * id + 2;
            default -> 4 * (id + 1) + 3;
        };
    }

    private static final class Partition {
        private final Consumer<byte[], byte[]> consumer;
        private final TopicPartition partition;
        private final long end;
        private final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();

        Partition(Consumer<byte[], byte[]> consumer, TopicPartition partition, long end) {
            this.consumer = consumer;
            this.partition = partition;
            this.end = end;
        }

        void addNextTo(PriorityQueue<Head> heads) throws IOException {
            while (fetched.isEmpty() && consumer.position(partition) < end) {
                consumer.resume(List.of(partition));
                consumer.poll(POLL).forEach(fetched::add);
                consumer.pause(List.of(partition));
            }
            if (!fetched.isEmpty()) {
                JsonNode message = JSON.readTree(fetched.removeFirst().value());
                heads.add(new Head(rank(message), message, this));
            }
        }
    }
}
