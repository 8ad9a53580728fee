package canal.worker.sink.route;

import static java.time.ZoneOffset.UTC;

import canal.api.FormatSpec;
import canal.api.KafkaSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Change;
import canal.worker.problem.Warnings;
import canal.worker.sink.broker.RoutingSettingsFactory;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;

/** Takes changes through the encoder and back out of their frames. */
final class Router {
    static final ObjectMapper JSON = new ObjectMapper();

    final Warnings warnings = new Warnings();

    private final RoutingSettings settings;
    private final MessageEncoder encoder;

    /** @param fields of a Kafka sink whose topic is {@code rest}, as YAML */
    Router(String fields) {
        this(settings(fields));
    }

    Router(RoutingSettings settings) {
        this.settings = settings;
        encoder = new MessageEncoder(new RoutingRules(settings), UTC, MemoryBudget.WHOLE_HEAP, warnings);
    }

    static KafkaSpec spec(String fields) {
        try {
            return new YAMLMapper().readValue("{topic: rest, " + fields + "}", KafkaSpec.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static RoutingSettings settings(String fields) {
        KafkaSpec spec = spec(fields);
        return RoutingSettingsFactory.of(
                spec, spec.format() == FormatSpec.Format.PROTOBUF ? new ProtobufFormat() : new FlatJsonFormat());
    }

    List<BrokerMessage> route(Change... changes) {
        var out = new ByteWriter();
        for (Change change : changes) {
            encoder.encode(change, 1, out);
        }
        return MessageFrames.read(List.of(ByteBuffer.wrap(out.toByteArray())), Long.MAX_VALUE, settings);
    }

    static JsonNode parse(BrokerMessage message) {
        try {
            return JSON.readTree(message.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
