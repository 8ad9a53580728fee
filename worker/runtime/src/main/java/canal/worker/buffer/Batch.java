package canal.worker.buffer;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Entries that are confirmed together. Never empty.
 *
 * @param id positive, and never used again by this destination
 * @param length the bytes of all its entries
 * @param start the cursor before it
 * @param end where a stream resumes once it is confirmed
 * @param heldChunks the pooled arrays that it keeps from being reused, until {@link Subscription#recycle}
 */
public record Batch(
        long id, List<EncodedChange> entries, long length, GroupCursor start, GroupCursor end, List<Chunk> heldChunks) {
    /** Views of the entries' bytes, in order, with neighbours joined. */
    @SuppressWarnings("ReferenceEquality") // Neighbours share one array.
    public List<ByteBuffer> buffers() {
        var buffers = new ArrayList<ByteBuffer>();
        for (int i = 0; i < entries.size(); ) {
            EncodedChange first = entries.get(i);
            int end = first.offset();
            while (i < entries.size()
                    && entries.get(i).array() == first.array()
                    && entries.get(i).offset() == end) {
                end += entries.get(i++).length();
            }
            buffers.add(ByteBuffer.wrap(first.array(), first.offset(), end - first.offset()));
        }
        return buffers;
    }
}
