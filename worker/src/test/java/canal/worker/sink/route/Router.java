package canal.worker.sink.route;

import static java.time.ZoneOffset.UTC;

import canal.api.KafkaSpec;
import canal.worker.binlog.Cursors;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.delivery.Batch;
import canal.worker.delivery.Entry;
import canal.worker.problem.Warnings;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Takes changes through the encoder and back out of their frames. */
final class Router {
    static final ObjectMapper JSON = new ObjectMapper();

    final Warnings warnings = new Warnings();

    private final KafkaSpec spec;
    private final MessageEncoder encoder;

    /** @param fields of a Kafka sink whose topic is {@code rest}, as YAML */
    Router(String fields) {
        try {
            spec = new YAMLMapper().readValue("{topic: rest, " + fields + "}", KafkaSpec.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        encoder = new MessageEncoder(new Routes(spec), UTC, warnings);
    }

    List<Message> route(Change... changes) {
        var out = new ByteWriter();
        for (Change change : changes) {
            encoder.encode(change, 1, out);
        }
        var entry = new Entry(0, Entry.Kind.DATA, List.of(), Cursors.at(4, 0), 0, 0, out.array(), 0, out.length());
        return Frames.read(
                new Batch(Long.MAX_VALUE, List.of(entry), out.length(), Cursors.upTo(3, 0), Cursors.upTo(4, 0)), spec);
    }

    static JsonNode parse(Message message) {
        try {
            return JSON.readTree(message.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
