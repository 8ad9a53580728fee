package canal.bench.encoders;

import canal.api.KafkaSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.debezium.AvroFormat;
import canal.worker.debezium.DebeziumFormat;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Warnings;
import canal.worker.sink.broker.RoutingSettingsFactory;
import canal.worker.sink.route.FlatJsonFormat;
import canal.worker.sink.route.FrameReader;
import canal.worker.sink.route.MessageFormat;
import canal.worker.sink.route.MessageFrames;
import canal.worker.sink.route.RoutingRules;
import canal.worker.sink.route.RoutingSettings;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** A broker's messages, up to the frames that the Kafka sink copies into its requests. One operation is one row. */
@State(Scope.Thread)
@Fork(value = 1, jvmArgs = "-XX:+UseSerialGC")
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 2, time = 1)
@OperationsPerInvocation(MessageBenchmark.ROWS)
public class MessageBenchmark {
    static final int ROWS = 2000;

    /** Each with the fields of its Kafka sink. */
    public enum Messages {
        RECORD_KEYS("recordKeys: true"),
        HASH_RULE("partitioning: {count: 16, rules: [{tables: '.*', by: PrimaryKey}]}"),
        DEBEZIUM_JSON("format: DebeziumJson, topicPrefix: p"),
        AVRO("format: Avro, topicPrefix: p, schemaRegistry: {url: 'http://127.0.0.1:%d'}");

        final String fields;

        Messages(String fields) {
            this.fields = fields;
        }
    }

    @Param
    public Messages messages = Messages.RECORD_KEYS;

    @Param({"INSERT", "KEY_CHANGE"})
    public Orders.Kind kind = Orders.Kind.INSERT;

    @Param({"1", "100"})
    public int rowsPerEvent;

    private final ByteWriter out = new ByteWriter(Integer.MAX_VALUE);
    private List<Change> events = List.of();
    private Encoder encoder = (_, _, _) -> 0;
    private MessageFormat format = new FlatJsonFormat();

    @Setup
    public void prepare() throws IOException {
        var orders = new Orders();
        events = Stream.generate(() -> orders.event(kind, rowsPerEvent))
                .limit(ROWS / rowsPerEvent)
                .toList();
        HttpServer registry = startRegistry();
        try {
            String fields = messages.fields.formatted(registry.getAddress().getPort());
            KafkaSpec spec = new YAMLMapper().readValue("{topic: t, " + fields + "}", KafkaSpec.class);
            var selection =
                    new ChangeSelection(TableFilter.of(List.of(), List.of()), new ColumnFilter(List.of()), Set.of());
            format = switch (messages) {
                case RECORD_KEYS, HASH_RULE -> new FlatJsonFormat();
                case DEBEZIUM_JSON -> new DebeziumFormat(spec, selection);
                case AVRO -> AvroFormat.of(spec, selection, _ -> "");
            };
            RoutingSettings settings = RoutingSettingsFactory.of(spec, format);
            encoder = new RoutingRules(settings).newEncoder(ZoneOffset.UTC, MemoryBudget.WHOLE_HEAP, new Warnings());
            // The first batch registers the schemas.
            var _ = MessageFrames.read(encodeAll(), 1, settings);
        } finally {
            registry.stop(0);
        }
    }

    @Benchmark
    public int frames() {
        List<ByteBuffer> batch = encodeAll();
        if (format instanceof MessageFormat.Packing packing && packing.mustPack(new FrameReader(batch))) {
            throw new IllegalStateException("The sink would make an object of each message");
        }
        return out.length();
    }

    private List<ByteBuffer> encodeAll() {
        out.truncate(0);
        for (int i = 0; i < events.size(); i++) {
            encoder.encode(events.get(i), 1, out);
        }
        return List.of(ByteBuffer.wrap(out.array(), 0, out.length()));
    }

    /** It knows every schema by one id. */
    private static HttpServer startRegistry() throws IOException {
        var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write("{\"id\":1}".getBytes(StandardCharsets.UTF_8));
            }
        });
        server.start();
        return server;
    }
}
