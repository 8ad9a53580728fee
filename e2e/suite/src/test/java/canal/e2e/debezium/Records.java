package canal.e2e.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.e2e.sink.kafka.Topic;
import canal.testbed.broker.KafkaServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;

/** Reads a whole topic. */
final class Records {
    private Records() {}

    static List<ConsumerRecord<byte[], byte[]>> of(KafkaServer kafka, String topic, int partitions) {
        try (var consumer = new Topic(kafka, topic, partitions).consumer()) {
            var records = new ArrayList<ConsumerRecord<byte[], byte[]>>();
            consumer.endOffsets(consumer.assignment()).forEach((partition, end) -> {
                while (consumer.position(partition) < end) {
                    consumer.poll(Duration.ofMillis(20)).forEach(records::add);
                }
            });
            return records;
        }
    }

    /** Where Kafka's own producer, and so Debezium, puts that key. */
    static int partitionOf(byte[] key, int partitions) {
        return BuiltInPartitioner.partitionForKey(key, partitions);
    }

    static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
