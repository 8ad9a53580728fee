package canal.worker.checkpoint;

import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.delivery.Progress;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/**
 * The checkpoint as JSON. The private records are the stored format: what a release has written, every later one must
 * read. Cursors are keyed by source, so that a destination can have several.
 */
public final class CheckpointFormat {
    private static final int VERSION = 1;
    static final ObjectMapper JSON = new ObjectMapper()
            .enable(
                    DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                    DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

    private record Stored(
            int format,
            String id,
            Map<String, StoredSource> sources,
            List<StoredSubscriber> subscribers,
            Map<String, StoredCursor> bookmarked) {}

    private record StoredSource(StoredCursor start, String leftOutGtids, List<String> schemaChunks) {}

    private record StoredSubscriber(
            String id, String filter, boolean subscribed, Map<String, StoredCursor> acked, List<StoredBatch> batches) {}

    private record StoredBatch(long id, Map<String, StoredCursor> end) {}

    private CheckpointFormat() {}

    public static byte[] write(Checkpoint checkpoint) {
        String name = checkpoint.source();
        var source = new StoredSource(
                StoredCursor.of(checkpoint.progress().start()),
                checkpoint.leftOut().toString(),
                checkpoint.schemaChunks());
        List<StoredSubscriber> subscribers = checkpoint.progress().subscribers().stream()
                .map(subscriber -> new StoredSubscriber(
                        subscriber.id(),
                        subscriber.filter(),
                        subscriber.subscribed(),
                        Map.of(name, StoredCursor.of(subscriber.acked())),
                        subscriber.outstanding().stream()
                                .map(batch -> new StoredBatch(batch.id(), Map.of(name, StoredCursor.of(batch.end()))))
                                .toList()))
                .toList();
        Cursor bookmarked = checkpoint.progress().bookmarked();
        try {
            return JSON.writeValueAsBytes(new Stored(
                    VERSION,
                    checkpoint.progress().id(),
                    Map.of(name, source),
                    subscribers,
                    bookmarked == null ? Map.of() : Map.of(name, StoredCursor.of(bookmarked))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Checkpoint read(byte[] bytes) {
        try {
            JsonNode tree = JSON.readTree(bytes);
            if (tree.path("format").asInt() > VERSION) {
                throw new Problem(
                        Reason.STATE_DAMAGED,
                        "The checkpoint is in format %s, which a later release wrote. Run that release or a newer one."
                                .formatted(tree.path("format")));
            }
            return checkpoint(JSON.treeToValue(tree, Stored.class));
        } catch (IOException | IllegalArgumentException e) {
            throw new Problem(
                    Reason.STATE_DAMAGED,
                    "The checkpoint cannot be read. Restore it from a backup, or start afresh.",
                    e);
        }
    }

    private static Checkpoint checkpoint(Stored stored) {
        StoredSource source = only(stored.sources());
        List<Progress.Subscriber> subscribers = stored.subscribers().stream()
                .map(subscriber -> new Progress.Subscriber(
                        subscriber.id(),
                        subscriber.filter(),
                        subscriber.subscribed(),
                        only(subscriber.acked()).cursor(),
                        subscriber.batches().stream()
                                .map(batch -> new Progress.BatchMark(
                                        batch.id(), only(batch.end()).cursor()))
                                .toList()))
                .toList();
        return new Checkpoint(
                stored.sources().keySet().iterator().next(),
                GtidSet.parse(source.leftOutGtids(), source.start().mariaDb()),
                source.schemaChunks(),
                new Progress(
                        stored.id(),
                        source.start().cursor(),
                        subscribers,
                        stored.bookmarked().isEmpty()
                                ? null
                                : only(stored.bookmarked()).cursor()));
    }

    static <T> T only(Map<String, T> bySource) {
        if (bySource.size() != 1) {
            throw new IllegalArgumentException("it has " + bySource.size() + " sources");
        }
        return bySource.values().iterator().next();
    }
}
