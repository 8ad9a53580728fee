import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;

/**
 * A consumer that knows only Debezium. It reads with Kafka Connect's converter, and keeps a file with a line for each row.
 * As for log compaction, a row is its partition and the bytes of its key, so a key that moves or changes is seen twice.
 *
 * <p>Its arguments are the brokers, the file, and the topics.
 */
void main(String[] arguments) throws IOException {
    var keys = new JsonConverter();
    var values = new JsonConverter();
    keys.configure(Map.of(), true);
    values.configure(Map.of(), false);
    var consumer = new KafkaConsumer<>(
            Map.of("bootstrap.servers", arguments[0], "auto.offset.reset", "earliest", "max.poll.records", 10_000),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(Stream.of(arguments)
            .skip(2)
            .flatMap(topic -> consumer.partitionsFor(topic).stream())
            .map(info -> new TopicPartition(info.topic(), info.partition()))
            .toList());

    var rows = new HashMap<String, String>();
    while (true) {
        var records = consumer.poll(Duration.ofMillis(200));
        for (ConsumerRecord<byte[], byte[]> record : records) {
            String id = record.topic() + record.partition() + new String(record.key(), StandardCharsets.UTF_8);
            var key = (Struct) keys.toConnectData(record.topic(), record.key()).value();
            var envelope = (Struct) values.toConnectData(record.topic(), record.value()).value();
            if (envelope == null || envelope.getString("op").equals("d")) {
                rows.remove(id);
            } else {
                rows.put(id, record.topic() + " " + key.get("id") + ":" + text(envelope.getStruct("after")));
            }
        }
        if (records.isEmpty()) {
            Path draft = Files.write(Path.of(arguments[1] + ".new"), rows.values());
            Files.move(draft, Path.of(arguments[1]), StandardCopyOption.ATOMIC_MOVE);
        }
    }
}

/** A row from before an ALTER lacks the column that is NULL in the table. */
String text(Struct row) {
    return row.schema().fields().stream()
            .map(row::get)
            .filter(Objects::nonNull)
            .map(Object::toString)
            .collect(Collectors.joining(","));
}
