package canal.worker.checkpoint;

import static canal.worker.checkpoint.CheckpointFormat.JSON;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * The checkpoints of all sinks as one document. That of {@code spec.sink} is the document itself, with one more field.
 * Those of {@code spec.sinks} are in a list. What a release has written, every later one must read.
 */
public final class SinkCheckpointsFormat {
    /** It follows the last version that held a checkpoint and nothing else. */
    private static final int VERSION = 3;

    private static final int PLAIN_VERSION = 2;

    private SinkCheckpointsFormat() {}

    public static byte[] write(List<SinkCheckpoint> sinks) {
        ObjectNode document;
        SinkCheckpoint first = sinks.getFirst();
        if (first.sink().isListed()) {
            document = JSON.createObjectNode().put("format", VERSION);
            ArrayNode list = document.putArray("sinks");
            sinks.forEach(each -> list.add(entry(each)));
        } else {
            document = CheckpointFormat.tree(requireNonNull(first.checkpoint())).put("format", VERSION);
            document.set("sink", identity(first.sink()));
        }
        try {
            return JSON.writeValueAsBytes(document);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<SinkCheckpoint> read(byte[] bytes) {
        try {
            JsonNode tree = JSON.readTree(bytes);
            if (!(tree instanceof ObjectNode document) || tree.path("format").asInt() != VERSION) {
                return List.of(new SinkCheckpoint(SinkIdentity.UNKNOWN, false, CheckpointFormat.read(tree)));
            }
            if (!document.has("sinks")) {
                SinkIdentity sink = identity(document.required("sink"));
                document.put("format", PLAIN_VERSION).remove("sink");
                return List.of(new SinkCheckpoint(sink, false, CheckpointFormat.read(document)));
            }
            if (!document.get("sinks").isArray() || document.get("sinks").isEmpty()) {
                throw new IllegalArgumentException("it has no sink");
            }
            return document.get("sinks")
                    .valueStream()
                    .map(SinkCheckpointsFormat::entry)
                    .toList();
        } catch (IOException | IllegalArgumentException e) {
            throw CheckpointFormat.unreadable(e);
        }
    }

    private static ObjectNode entry(SinkCheckpoint sink) {
        Checkpoint checkpoint = sink.checkpoint();
        return identity(sink.sink())
                .put("late", sink.late())
                .set("checkpoint", checkpoint == null ? null : CheckpointFormat.tree(checkpoint));
    }

    private static SinkCheckpoint entry(JsonNode stored) {
        JsonNode checkpoint = stored.required("checkpoint");
        return new SinkCheckpoint(
                identity(stored),
                stored.required("late").asBoolean(),
                checkpoint.isNull() ? null : CheckpointFormat.read(checkpoint));
    }

    private static ObjectNode identity(SinkIdentity sink) {
        return JSON.createObjectNode()
                .put("name", sink.name())
                .put("kind", sink.kind())
                .put("digest", sink.digest());
    }

    private static SinkIdentity identity(JsonNode stored) {
        return new SinkIdentity(
                stored.required("name").asText(),
                stored.required("kind").asText(),
                stored.required("digest").asText());
    }
}
