package canal.worker.sink.opensearch;

import canal.worker.sink.LetterDraft;
import canal.worker.sink.SinkBatch;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A document's new state.
 *
 * @param document null deletes it
 * @param cause the row that it is made from, while that row's batch is at hand and dead letters are kept
 */
record Write(
        Index index,
        String id,
        @Nullable ByteBuffer document,
        @Nullable Cause cause) {
    private static final long OVERHEAD_BYTES = 160;

    /** @param order rises with each row of the stream */
    record Cause(SinkBatch batch, int change, LetterDraft draft, long order) {}

    static Set<Index> indexesOf(List<Write> writes) {
        var indexes = new HashSet<Index>();
        Index last = null;
        for (Write write : writes) {
            if (write.index != last) {
                last = write.index;
                indexes.add(last);
            }
        }
        return indexes;
    }

    long weight() {
        return OVERHEAD_BYTES + id.length() + (document == null ? 0 : document.remaining());
    }
}
