package canal.worker.sink.postgresql.rows;

import canal.worker.bytes.Bytes;
import canal.worker.row.RowOperation;
import java.nio.ByteBuffer;

/**
 * Reads the rows of one event, as they lie in the change buffer. These bytes never leave the process.
 *
 * <p>After the head come five parts, each with its size before it: a {@code TableShape}'s bytes, the lines, and three that
 * are mostly empty. The lines are a {@link Row} for each insert or delete, and two for each update, of which the first
 * has what identifies the row.
 */
@SuppressWarnings("EnumOrdinal")
public final class EncodedRows {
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

    // Where the fields of the head are, after the operation.
    static final int FLAGS = 1;
    static final int OFFSET = FLAGS + 1;
    static final int MICROS = OFFSET + Long.BYTES;
    static final int SHAPE_HASH = MICROS + Long.BYTES;
    static final int HEAD_BYTES = SHAPE_HASH + Integer.BYTES;

    private static final RowOperation[] OPERATIONS = RowOperation.values();
    private static final ByteBuffer NONE = ByteBuffer.allocate(0);

    final byte[] bytes;
    final int shapeStart;
    final int shapeEnd;
    final int linesStart;
    final int linesEnd;
    private final int start;
    private final ByteBuffer cascade;
    private final ByteBuffer parents;
    private final ByteBuffer drafts;
    private int nextLine;
    private int end;

    public EncodedRows(byte[] bytes, int start) {
        this.bytes = bytes;
        this.start = start;
        end = start + HEAD_BYTES;
        shapeStart = passPart();
        shapeEnd = end;
        linesStart = passPart();
        nextLine = linesStart;
        linesEnd = end;
        cascade = part();
        parents = part();
        drafts = part();
    }

    /** Where its bytes end. */
    public int end() {
        return end;
    }

    RowOperation operation() {
        return OPERATIONS[bytes[start]];
    }

    /** Whether it has any of these flags. */
    boolean has(int some) {
        return (bytes[start + FLAGS] & some) != 0;
    }

    /** Of the event in the source's log. */
    long offset() {
        return Bytes.word(bytes, start + OFFSET);
    }

    /** When its transaction was committed, since 1970. */
    long micros() {
        return Bytes.word(bytes, start + MICROS);
    }

    int shapeHash() {
        return intAt(start + SHAPE_HASH);
    }

    boolean hasLines() {
        return nextLine < linesEnd;
    }

    Row nextLine(int columns) {
        Row row = Row.at(bytes, nextLine, columns);
        nextLine += row.size();
        return row;
    }

    /** A {@link CascadeShape}'s bytes, or none. */
    ByteBuffer cascade() {
        return cascade;
    }

    /** If there is a cascade, two more lines for each row: its old values, and the referenced columns that have changed. */
    ByteBuffer parents() {
        return parents;
    }

    /** Of a dead letter for each row, or none. */
    ByteBuffer drafts() {
        return drafts;
    }

    private ByteBuffer part() {
        int from = passPart();
        return from == end ? NONE : ByteBuffer.wrap(bytes).slice(from, end - from);
    }

    /** Returns where it begins. */
    private int passPart() {
        int from = end + Integer.BYTES;
        end = from + intAt(end);
        return from;
    }

    private int intAt(int at) {
        return (bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8 | (bytes[at + 2] & 0xFF) << 16 | bytes[at + 3] << 24;
    }
}
