package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The content of a stream's document in the state index.
 *
 * @param version the highest that has been given out
 * @param bookmark of the changes that the writes complete, or empty
 * @param begun by change after the bookmark, how many of its rows the writes complete too. For DDL, the number that marks
 *     the indexes that it builds
 * @param stale the documents of views that are to be made again once the writes are done
 * @param writes some of which may not have been sent yet
 */
record JournalEntry(
        long epoch,
        long version,
        String bookmark,
        Map<String, Integer> begun,
        List<View.Stale> stale,
        List<Stored> writes) {
    static final JournalEntry NONE = new JournalEntry(0, 0, "", Map.of(), List.of(), List.of());

    private static final int FORMAT = 1;

    /** @param document null deletes it */
    record Stored(String index, String id, @Nullable ByteBuffer document) {}

    /** The documents lie in the result as they are, and are not copied. */
    List<ByteBuffer> pieces() {
        ObjectNode head = Json.object()
                .put("format", FORMAT)
                .put("epoch", epoch)
                .put("version", version)
                .put("bookmark", bookmark);
        byte[] members = Json.bytes(head.putPOJO("begun", begun).putPOJO("stale", stale));
        var pieces = new ArrayList<ByteBuffer>(2 * writes.size() + 2);
        pieces.add(ByteBuffer.wrap(members, 0, members.length - 1));
        String before = ",\"writes\":[";
        String index = "";
        // A name is followed by the ids and documents of its index. An id is in an array, which tells it from a name.
        for (Stored write : writes) {
            String name = write.index().equals(index) ? "" : Json.quote(write.index()) + ",";
            index = write.index();
            pieces.add(text(before + name + "[" + Json.quote(write.id()) + (write.document() == null ? "" : ",")));
            if (write.document() != null) {
                pieces.add(write.document());
            }
            before = "],";
        }
        pieces.add(text(writes.isEmpty() ? "}" : "]]}"));
        return pieces;
    }

    /** @param in at the start of the entry, and reading that array from its start */
    static JournalEntry read(JsonParser in, byte[] bytes) throws IOException {
        ObjectNode head = Json.object();
        var writes = new ArrayList<Stored>();
        for (String name = Json.nextMember(in); name != null; name = Json.nextMember(in)) {
            if (name.equals("writes") && head.path("format").asInt() <= FORMAT) {
                readWrites(in, bytes, writes);
            } else {
                head.set(name, Json.MAPPER.readTree(in));
            }
        }
        if (head.path("format").asInt() > FORMAT) {
            throw new Problem(
                    Reason.STATE_DAMAGED, "A later release has written this stream's journal. Run that release.");
        }
        var begun = new HashMap<String, Integer>();
        head.path("begun").forEachEntry((change, rows) -> begun.put(change, rows.asInt()));
        return new JournalEntry(
                head.path("epoch").asLong(),
                head.path("version").asLong(),
                head.path("bookmark").asText(""),
                begun,
                head.path("stale")
                        .valueStream()
                        .map(each -> Json.MAPPER.convertValue(each, View.Stale.class))
                        .toList(),
                writes);
    }

    private static void readWrites(JsonParser in, byte[] bytes, List<Stored> writes) throws IOException {
        String index = "";
        while (in.nextToken() != JsonToken.END_ARRAY) {
            if (in.currentToken() == JsonToken.VALUE_STRING) {
                index = in.getText();
                continue;
            }
            String id = in.nextTextValue();
            ByteBuffer document = null;
            if (in.nextToken() == JsonToken.START_OBJECT) {
                int start = (int) in.currentTokenLocation().getByteOffset();
                in.skipChildren();
                document =
                        ByteBuffer.wrap(bytes, start, (int) in.currentLocation().getByteOffset() - start);
                in.nextToken();
            }
            writes.add(new Stored(index, id, document));
        }
    }

    private static ByteBuffer text(String text) {
        return ByteBuffer.wrap(text.getBytes(UTF_8));
    }
}
