package canal.e2e.sink.kafka;

import canal.e2e.Manifest;
import canal.e2e.sink.ReplayedCopy;
import canal.testbed.broker.KafkaServer;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** A topic on a broker of its own, which takes large messages. */
final class TopicCopy extends ReplayedCopy {
    private static final int LIMIT = 30_000_000;

    private final KafkaServer kafka;
    private final Topic topic;
    private final KafkaConsumer<byte[], byte[]> consumer;

    TopicCopy(String host) {
        kafka = new KafkaServer(host);
        topic = Topic.create(kafka, "copy", 1, Map.of("max.message.bytes", Integer.toString(2 * LIMIT)));
        consumer = topic.consumer();
    }

    @Override
    public Manifest addressedBy(Manifest manifest) {
        return topic.addressedBy(manifest)
                .with("sink/kafka/maxMessageBytes", LIMIT)
                .with("sink/kafka/exactlyOnce", true);
    }

    @Override
    protected void catchUp() {
        consumer.endOffsets(consumer.assignment()).forEach((partition, end) -> {
            while (consumer.position(partition) < end) {
                consumer.poll(Duration.ofMillis(20)).forEach(record -> applyFlat(record.value()));
            }
        });
    }

    @Override
    public void close() {
        consumer.close();
        kafka.close();
    }
}
