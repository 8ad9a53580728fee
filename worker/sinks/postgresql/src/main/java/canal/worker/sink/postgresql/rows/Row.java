package canal.worker.sink.postgresql.rows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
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

    /** Random, so that nobody can choose keys that collide. */
    private static final long SEED = ThreadLocalRandom.current().nextLong();

    private static final long SPREAD = 0x9E37_79B9_7F4A_7C15L;

    private final byte[] bytes;

    /** Where each cell begins, and then where the next line does. */
    private final int[] starts;

    private Row(byte[] bytes, int[] starts) {
        this.bytes = bytes;
        this.starts = starts;
    }

    /** Moves the buffer past the line. */
    static Row read(ByteBuffer in, int columns) {
        Row row = at(in.array(), in.arrayOffset() + in.position(), columns);
        in.position(in.position() + row.size());
        return row;
    }

    static Row at(byte[] bytes, int start, int columns) {
        int[] starts = new int[columns + 1];
        starts[0] = start;
        for (int i = 0; i < columns; i++) {
            starts[i + 1] = CopyText.endOfCell(bytes, starts[i]) + 1;
        }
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
        return starts[starts.length - 1] - starts[0];
    }

    byte[] array() {
        return bytes;
    }

    int start() {
        return starts[0];
    }

    boolean has(int column) {
        int start = starts[column];
        return bytes[start] != '\\' || bytes[start + 1] != ABSENT;
    }

    boolean hasValue(int column) {
        int start = starts[column];
        return bytes[start] != '\\' || (bytes[start + 1] != ABSENT && bytes[start + 1] != NULL);
    }

    boolean hasEdits(int column) {
        int start = starts[column];
        return bytes[start] == '\\' && bytes[start + 1] == EDITS;
    }

    BitSet present() {
        var present = new BitSet(columns());
        for (int i = 0; i < columns(); i++) {
            present.set(i, has(i));
        }
        return present;
    }

    boolean isComplete() {
        for (int i = 0; i < starts.length - 1; i++) {
            if (!has(i)) {
                return false;
            }
        }
        return true;
    }

    boolean hasSameCell(int column, Row other) {
        return Arrays.equals(bytes, starts[column], end(column), other.bytes, other.starts[column], other.end(column));
    }

    boolean hasSameCells(int[] columns, Row other) {
        for (int column : columns) {
            if (!hasSameCell(column, other)) {
                return false;
            }
        }
        return true;
    }

    /** Equal for rows whose cells in these columns are. */
    int hash(int[] columns) {
        long hash = SEED;
        for (int column : columns) {
            // With its tab, which parts it from the next.
            for (int at = starts[column], end = starts[column + 1]; at < end; at++) {
                hash = (hash + bytes[at]) * SPREAD;
                hash ^= hash >>> Integer.SIZE;
            }
        }
        return (int) ((hash * SPREAD) >>> Integer.SIZE);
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
        byte[] text = new byte[textLength(column)];
        putText(column, text, 0);
        return new String(text, UTF_8);
    }

    int textLength(int column) {
        int end = end(column);
        int length = end - starts[column];
        for (int at = CopyText.nextEscape(bytes, starts[column], end); at < end; length--) {
            at = CopyText.nextEscape(bytes, at + 2, end);
        }
        return length;
    }

    /** Returns where the text ends. */
    int putText(int column, byte[] out, int start) {
        int to = start;
        for (int from = starts[column], end = end(column); from < end; ) {
            int escape = CopyText.nextEscape(bytes, from, end);
            System.arraycopy(bytes, from, out, to, escape - from);
            to += escape - from;
            if (escape < end) {
                out[to++] = CopyText.unescaped(bytes[escape + 1]);
            }
            from = escape + 2;
        }
        return to;
    }

    /** Of a cell that holds a bytea in hex. */
    int bytesLength(int column) {
        return (end(column) - starts[column] - CopyText.HEX_PREFIX.length) / 2;
    }

    /** Returns where the bytes end. */
    int putBytes(int column, byte[] out, int start) {
        int to = start;
        for (int at = starts[column] + CopyText.HEX_PREFIX.length, end = end(column); at < end; at += 2) {
            out[to++] = (byte) (HexFormat.fromHexDigit(bytes[at]) << 4 | HexFormat.fromHexDigit(bytes[at + 1]));
        }
        return to;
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

    private int end(int column) {
        return starts[column + 1] - 1;
    }
}
