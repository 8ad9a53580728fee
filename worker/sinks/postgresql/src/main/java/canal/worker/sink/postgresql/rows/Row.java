package canal.worker.sink.postgresql.rows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One image of a row, as a line of COPY's text. It is a view, and copies nothing.
 *
 * <p>Besides COPY's own {@code \N}, a cell may be {@code \A} for a column that the image lacks, or {@code \J} and the
 * hex of a partial JSON update. No value looks like those, since its backslashes are doubled.
 */
final class Row {
    static final byte NULL = 'N';
    static final byte ABSENT = 'A';
    static final byte EDITS = 'J';

    private final byte[] bytes;

    /** Where each cell begins, and then where the next line does. */
    private final int[] starts;

    private Row(byte[] bytes, int[] starts) {
        this.bytes = bytes;
        this.starts = starts;
    }

    /** Moves the buffer past the line. */
    static Row read(ByteBuffer in, int columns) {
        byte[] bytes = in.array();
        int[] starts = new int[columns + 1];
        int at = in.arrayOffset() + in.position();
        for (int i = 0; i < columns; i++) {
            starts[i] = at;
            while (bytes[at] != '\t' && bytes[at] != '\n') {
                at++;
            }
            at++;
        }
        starts[columns] = at;
        in.position(at - in.arrayOffset());
        return new Row(bytes, starts);
    }

    /** @param values null for NULL */
    static Row of(List<@Nullable String> values) {
        var out = new ByteWriter();
        for (int i = 0; i < values.size(); i++) {
            put(values.get(i), out);
            out.put(i + 1 < values.size() ? '\t' : '\n');
        }
        return read(ByteBuffer.wrap(out.array()), values.size());
    }

    int columns() {
        return starts.length - 1;
    }

    int size() {
        return starts[columns()] - starts[0];
    }

    ByteBuffer line() {
        return ByteBuffer.wrap(bytes, starts[0], size());
    }

    boolean has(int column) {
        return !is(ABSENT, column);
    }

    boolean hasValue(int column) {
        return has(column) && !is(NULL, column);
    }

    boolean hasEdits(int column) {
        return is(EDITS, column);
    }

    BitSet present() {
        var present = new BitSet(columns());
        for (int i = 0; i < columns(); i++) {
            present.set(i, has(i));
        }
        return present;
    }

    boolean isComplete() {
        for (int i = 0; i < columns(); i++) {
            if (!has(i)) {
                return false;
            }
        }
        return true;
    }

    boolean hasSameCell(int column, Row other) {
        return Arrays.equals(bytes, starts[column], end(column), other.bytes, other.starts[column], other.end(column));
    }

    /** Equal for rows whose cells in these columns are. */
    String identity(int[] columns) {
        if (columns.length == 1) {
            return cell(columns[0]);
        }
        var identity = new StringBuilder();
        for (int column : columns) {
            identity.append(cell(column)).append('\t');
        }
        return identity.toString();
    }

    /** The cell as it stands in the line, with a character for each byte. */
    String cell(int column) {
        return new String(bytes, starts[column], end(column) - starts[column], ISO_8859_1);
    }

    /** Null unless it has a value. */
    @Nullable
    String value(int column) {
        if (!hasValue(column)) {
            return null;
        }
        var text = ByteBuffer.allocate(textLength(column));
        putText(column, text);
        return new String(text.array(), UTF_8);
    }

    int textLength(int column) {
        int length = 0;
        for (int at = starts[column], end = end(column); at < end; length++) {
            at += bytes[at] == '\\' ? 2 : 1;
        }
        return length;
    }

    void putText(int column, ByteBuffer out) {
        int copied = starts[column];
        int end = end(column);
        int at = copied;
        while (at < end) {
            if (bytes[at++] == '\\') {
                out.put(bytes, copied, at - 1 - copied).put(CopyText.unescaped(bytes[at++]));
                copied = at;
            }
        }
        out.put(bytes, copied, end - copied);
    }

    /** Of a cell that holds a bytea in hex. */
    int bytesLength(int column) {
        return (end(column) - starts[column] - CopyText.HEX_PREFIX.length) / 2;
    }

    void putBytes(int column, ByteBuffer out) {
        for (int at = starts[column] + CopyText.HEX_PREFIX.length, end = end(column); at < end; at += 2) {
            out.put((byte) (Character.digit(bytes[at], 16) << 4 | Character.digit(bytes[at + 1], 16)));
        }
    }

    /** This row, with the cells that the other has. */
    Row overlaidBy(Row other) {
        int[] merged = new int[starts.length];
        for (int i = 0; i < columns(); i++) {
            Row from = other.has(i) ? other : this;
            merged[i + 1] = merged[i] + from.starts[i + 1] - from.starts[i];
        }
        byte[] line = new byte[merged[columns()]];
        for (int i = 0; i < columns(); i++) {
            Row from = other.has(i) ? other : this;
            System.arraycopy(from.bytes, from.starts[i], line, merged[i], merged[i + 1] - merged[i]);
        }
        return new Row(line, merged);
    }

    /** @param value null for NULL */
    Row with(int column, @Nullable String value) {
        var out = new ByteWriter();
        out.put(bytes, starts[0], starts[column]);
        put(value, out);
        out.put(bytes, end(column), starts[columns()]);
        return read(ByteBuffer.wrap(out.toByteArray()), columns());
    }

    private static void put(@Nullable String value, ByteWriter out) {
        if (value == null) {
            CopyText.mark(NULL, out);
        } else {
            int start = out.length();
            out.putUtf8(value);
            CopyText.escapeFrom(start, out);
        }
    }

    private boolean is(byte mark, int column) {
        return bytes[starts[column]] == '\\' && bytes[starts[column] + 1] == mark;
    }

    private int end(int column) {
        return starts[column + 1] - 1;
    }
}
