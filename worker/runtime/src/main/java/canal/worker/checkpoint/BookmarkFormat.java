package canal.worker.checkpoint;

import canal.worker.buffer.Bookmark;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;

/** A bookmark as one line of JSON.  */
public final class BookmarkFormat {
    private static final int VERSION = 1;

    private record StoredBookmark(int format, String id, Map<String, StoredCursor> sources) {}

    private BookmarkFormat() {}

    public static String write(Bookmark bookmark) {
        try {
            return CheckpointFormat.JSON.writeValueAsString(
                    new StoredBookmark(VERSION, bookmark.id(), CheckpointFormat.bySource(bookmark.groupCursor())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** @param location where the text is kept, for the message of a problem */
    public static Bookmark read(String text, String location) {
        try {
            JsonNode tree = CheckpointFormat.JSON.readTree(text);
            if (tree.path("format").asInt() > VERSION) {
                throw new Problem(
                        Reason.STATE_DAMAGED,
                        "The bookmark in %s is in format %s, which a later release wrote. Run that release or a newer one."
                                .formatted(location, tree.path("format")));
            }
            if (!tree.isObject()) {
                throw new IllegalArgumentException("it is no JSON object");
            }
            StoredBookmark stored = CheckpointFormat.JSON.treeToValue(tree, StoredBookmark.class);
            return new Bookmark(stored.id(), CheckpointFormat.groupCursor(stored.sources()));
        } catch (IOException | IllegalArgumentException e) {
            throw new Problem(
                    Reason.STATE_DAMAGED,
                    "The bookmark in %s cannot be read. Remove it to go on from the checkpoint, which may repeat changes."
                            .formatted(location),
                    e);
        }
    }
}
