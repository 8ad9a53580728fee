import com.fasterxml.jackson.databind.ObjectMapper;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;

/**
 * Runs a Debezium connector for each properties file, until standard input closes. Records are converted as a Kafka
 * Connect worker with the JSON converter would. They go to Kafka if run.kafka names brokers, and else to run.file.
 */
void main(String[] files) throws Exception {
    var engines = new ArrayList<DebeziumEngine<?>>();
    for (String file : files) {
        var settings = new Properties();
        settings.load(Files.newBufferedReader(Path.of(file)));
        var engine = DebeziumEngine.create(Connect.class)
                .using(settings)
                .using((succeeded, message, failure) -> {
                    if (!succeeded) {
                        IO.println("The connector of " + file + " failed: " + message);
                    }
                })
                .notifying(new Output(settings))
                .build();
        engines.add(engine);
        Thread.ofPlatform().start(engine);
    }
    System.in.readAllBytes();
    for (var engine : engines) {
        try {
            engine.close();
        } catch (IllegalStateException alreadyStopped) {
            IO.println(alreadyStopped.getMessage());
        }
    }
    System.exit(0);
}

static final class Output implements DebeziumEngine.ChangeConsumer<ChangeEvent<SourceRecord, SourceRecord>> {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final JsonConverter keys;
    private final JsonConverter values;
    private final SimpleHeaderConverter headers = new SimpleHeaderConverter();
    private final KafkaProducer<byte[], byte[]> kafka;
    private final Writer file;

    Output(Properties settings) throws IOException {
        keys = converter(settings, "key.converter.", true);
        values = converter(settings, "value.converter.", false);
        String brokers = settings.getProperty("run.kafka");
        kafka = brokers == null
                ? null
                : new KafkaProducer<>(
                        Map.of("bootstrap.servers", brokers), new ByteArraySerializer(), new ByteArraySerializer());
        file = Files.newBufferedWriter(Path.of(settings.getProperty("run.file")));
    }

    @Override
    public void handleBatch(
            List<ChangeEvent<SourceRecord, SourceRecord>> changes,
            DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
            throws InterruptedException {
        try {
            var sent = new ArrayList<Future<RecordMetadata>>();
            for (var change : changes) {
                if (change.value() != null) {
                    var record = convert(change.value());
                    if (kafka == null) {
                        print(record);
                    } else {
                        sent.add(kafka.send(record));
                    }
                }
            }
            file.flush();
            for (var answer : sent) {
                answer.get();
            }
        } catch (IOException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
        for (var change : changes) {
            committer.markProcessed(change);
        }
        committer.markBatchFinished();
    }

    private ProducerRecord<byte[], byte[]> convert(SourceRecord source) {
        String topic = source.topic();
        var record = new ProducerRecord<>(
                topic,
                keys.fromConnectData(topic, source.keySchema(), source.key()),
                values.fromConnectData(topic, source.valueSchema(), source.value()));
        for (var header : source.headers()) {
            record.headers()
                    .add(header.key(), headers.fromConnectHeader(topic, header.key(), header.schema(), header.value()));
        }
        return record;
    }

    /** Key and value are written as text, so that their bytes can be compared. */
    private void print(ProducerRecord<byte[], byte[]> record) throws IOException {
        var line = JSON.createObjectNode()
                .put("topic", record.topic())
                .put("key", text(record.key()))
                .put("value", text(record.value()));
        var printed = line.putObject("headers");
        record.headers().forEach(header -> printed.put(header.key(), text(header.value())));
        file.write(line + "\n");
    }

    private static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
    }

    private static JsonConverter converter(Properties settings, String prefix, boolean isKey) {
        var own = new HashMap<String, String>();
        for (String name : settings.stringPropertyNames()) {
            if (name.startsWith(prefix)) {
                own.put(name.substring(prefix.length()), settings.getProperty(name));
            }
        }
        var converter = new JsonConverter();
        converter.configure(own, isKey);
        return converter;
    }
}
