package canal.worker.buffer;

import canal.worker.binlog.Cursor;
import canal.worker.change.ChangeKind;
import canal.worker.schema.TableName;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change in its final bytes. An entry with no bytes is never handed out, and only moves cursors.
 *
 * @param source which of the {@link GroupCursor}'s it comes from
 * @param tables what a consumer's filter is asked about; empty if the entry is for everybody
 * @param after where a stream resumes once this entry is confirmed
 * @param array shared with neighbouring entries, and not changed while the buffer or a batch holds this one
 * @param chunk null unless the array is pooled
 */
@SuppressWarnings("ArrayRecordComponent") // A view of shared bytes, never compared.
public record EncodedChange(
        int source,
        ChangeKind kind,
        List<TableName> tables,
        Cursor after,
        long epochSeconds,
        int rows,
        byte[] array,
        int offset,
        int length,
        @Nullable Chunk chunk) {
    /** What the entry and its cursor take on the heap. */
    private static final int OVERHEAD_BYTES = 208;

    public EncodedChange(
            int source,
            ChangeKind kind,
            List<TableName> tables,
            Cursor after,
            long epochSeconds,
            int rows,
            byte[] array,
            int offset,
            int length) {
        this(source, kind, tables, after, epochSeconds, rows, array, offset, length, null);
    }

    /** The bytes of a cursor's own copy of the GTID set. The rows of a transaction share the copy at its start. */
    public static int gtidBytes(ChangeKind kind, Cursor after) {
        return kind == ChangeKind.DATA && after.skip() > 0
                ? 0
                : after.position().gtids().copyBytes();
    }

    long weight() {
        return (chunk == null ? length : chunk.weightOf(length)) + OVERHEAD_BYTES + gtidBytes(kind, after);
    }

    EncodedChange at(Cursor other) {
        return new EncodedChange(source, kind, tables, other, epochSeconds, rows, array, offset, length, chunk);
    }

    /** A copy with bytes of its own, to keep after the buffer has let go of this one. */
    EncodedChange detached() {
        byte[] own = Arrays.copyOfRange(array, offset, offset + length);
        return new EncodedChange(source, kind, tables, after, epochSeconds, rows, own, 0, length);
    }
}
