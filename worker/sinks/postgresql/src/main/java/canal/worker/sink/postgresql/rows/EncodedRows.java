package canal.worker.sink.postgresql.rows;

import canal.worker.row.RowOperation;
import java.nio.ByteBuffer;

/**
 * The rows of one event, as they lie in the change buffer. These bytes never leave the process.
 *
 * @param offset of the event in the source's log
 * @param micros when its transaction was committed, since 1970
 * @param shape a {@code TableShape}'s bytes
 * @param lines a {@link Row} for each insert or delete, and two for each update. The first has what identifies the row
 * @param cascade a {@link CascadeShape}'s bytes, or none
 * @param parents if there is a cascade, two more lines for each row: its old values, and the referenced columns that have changed
 * @param drafts of a dead letter for each row, or none
 */
@SuppressWarnings("EnumOrdinal")
public record EncodedRows(
        RowOperation operation,
        int flags,
        long offset,
        long micros,
        int shapeHash,
        ByteBuffer shape,
        ByteBuffer lines,
        ByteBuffer cascade,
        ByteBuffer parents,
        ByteBuffer drafts) {
    /** The target may lack these rows or have them. */
    static final int IN_DOUBT = 1;

    static final int SNAPSHOT = 1 << 1;
    static final int ODD_DATES = 1 << 2;
    static final int NULS = 1 << 3;
    static final int EDITS = 1 << 4;
    /** An inserted row lacks a column. */
    static final int INCOMPLETE = 1 << 5;
    /** The rows are there only for their cascades, and have no lines. */
    static final int UNCAPTURED = 1 << 6;

    public static EncodedRows read(ByteBuffer in) {
        return new EncodedRows(
                RowOperation.values()[in.get()],
                in.get(),
                in.getLong(),
                in.getLong(),
                in.getInt(),
                sized(in),
                sized(in),
                sized(in),
                sized(in),
                sized(in));
    }

    /** Whether it has any of these flags. */
    boolean has(int some) {
        return (flags & some) != 0;
    }

    private static ByteBuffer sized(ByteBuffer in) {
        int size = in.getInt();
        ByteBuffer part = in.slice(in.position(), size);
        in.position(in.position() + size);
        return part;
    }
}
