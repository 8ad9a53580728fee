package canal.e2e.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.e2e.Manifest;
import canal.e2e.sink.Flat;
import canal.testbed.broker.KafkaServer;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A topic as a read_committed consumer sees it. */
public record Topic(KafkaServer kafka, String name, int partitions) {
    public static Topic create(KafkaServer kafka, String name, int partitions) {
        return create(kafka, name, partitions, Map.of());
    }

    static Topic create(KafkaServer kafka, String name, int partitions, Map<String, String> settings) {
        var topic = new NewTopic(name, partitions, (short) 1).configs(settings);
        administer(kafka, admin -> admin.createTopics(List.of(topic)).all());
        return new Topic(kafka, name, partitions);
    }

    static <T> T administer(KafkaServer kafka, Function<Admin, KafkaFuture<T>> call) {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.address()))) {
            return call.apply(admin).toCompletionStage().toCompletableFuture().join();
        }
    }

    public Manifest addressedBy(Manifest manifest) {
        return manifest.with("sink", Map.of("kafka", Map.of("bootstrapServers", kafka.address(), "topic", name)));
    }

    /** The caller closes it. */
    public KafkaConsumer<byte[], byte[]> consumer() {
        var consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        kafka.address(),
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "allow.auto.create.topics",
                        false,
                        "fetch.max.wait.ms",
                        20),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList());
        return consumer;
    }

    /** All that is committed now, in order within each partition. */
    List<ConsumerRecord<byte[], byte[]>> records() {
        try (var consumer = consumer()) {
            var records = new ArrayList<ConsumerRecord<byte[], byte[]>>();
            consumer.endOffsets(consumer.assignment()).forEach((partition, end) -> {
                while (consumer.position(partition) < end) {
                    consumer.poll(Duration.ofMillis(20)).forEach(records::add);
                }
            });
            return records;
        }
    }

    public List<String> texts() {
        return records().stream()
                .map(record -> new String(record.value(), UTF_8))
                .toList();
    }

    /** The rows of all records, which must be flat messages. */
    List<JsonNode> rows() {
        return records().stream()
                .flatMap(record -> Flat.parse(record.value()).path("data").valueStream())
                .toList();
    }

    List<Integer> ids() {
        return rows().stream().map(row -> row.path("id").asInt()).toList();
    }
}
