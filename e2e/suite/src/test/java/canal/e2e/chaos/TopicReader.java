package canal.e2e.chaos;

import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.e2e.chaos.History.Batch;
import canal.e2e.chaos.History.Change;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.broker.KafkaServer;
import com.alibaba.otter.canal.client.CanalMessageDeserializer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A read_committed consumer of the topic that is named after a destination. Each record counts as a batch. */
final class TopicReader implements Downstream {
    private final Topic topic;
    private final List<Batch> batches = Collections.synchronizedList(new ArrayList<>());
    private final CompletableFuture<?> running;
    private volatile boolean open = true;
    private volatile long highest;

    TopicReader(KafkaServer kafka, String destination) {
        topic = new Topic(kafka, destination, 1);
        running = CompletableFuture.runAsync(this::run, Thread.ofPlatform().daemon()::start);
    }

    /** In protobuf, whose entries say where they were logged. */
    static Manifest addressed(Manifest manifest, KafkaServer kafka) {
        return Topic.create(kafka, manifest.name(), 1)
                .addressedBy(manifest)
                .with("sink/kafka/format", "Protobuf")
                .with("sink/kafka/exactlyOnce", true);
    }

    private void run() {
        try (var consumer = topic.consumer()) {
            while (open) {
                consumer.poll(Duration.ofMillis(100)).forEach(this::process);
            }
        }
    }

    private void process(ConsumerRecord<byte[], byte[]> record) {
        List<Change> changes = CanalMessageDeserializer.deserializer(record.value()).getEntries().stream()
                .map(Received::parse)
                .flatMap(Subscriber::changesOf)
                .toList();
        batches.add(new Batch(record.offset(), System.nanoTime(), changes));
        changes.forEach(change -> highest = Math.max(highest, change.number()));
    }

    /** All lanes share the broker, and each kills it in turn. */
    @Override
    public void crash() {
        synchronized (topic.kafka()) {
            topic.kafka().daemon().restart();
        }
    }

    @Override
    public boolean hasReached(long number) {
        if (running.isDone()) {
            running.join();
        }
        return highest >= number;
    }

    @Override
    public List<Batch> batches() {
        return List.copyOf(batches);
    }

    @Override
    public void close() {
        open = false;
    }
}
