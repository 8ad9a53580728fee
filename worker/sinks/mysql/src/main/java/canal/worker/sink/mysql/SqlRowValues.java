package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.sink.parallel.KeyHash;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One image of a row: for each column of its shape a length, and that much SQL. A length of 0 leaves the column out. */
final class SqlRowValues {
    private static final byte[] NULL = "NULL".getBytes(UTF_8);
    private static final int MAX_SHOWN_BYTES = 80;

    private final byte[] array;
    /** Where each cell's length is, and then where the image ends. */
    private final int[] bounds;
    /** By column, SQL that replaces a cell. */
    private byte @Nullable [] @Nullable [] replaced;

    /** Moves the buffer past the image. */
    @SuppressWarnings("ByteBufferBackingArray") // The bounds take its offset into account.
    SqlRowValues(ByteBuffer in, int columns) {
        array = in.array();
        bounds = new int[columns + 1];
        for (int column = 0; column < columns; column++) {
            bounds[column] = in.arrayOffset() + in.position();
            int size = in.getInt();
            in.position(in.position() + size);
        }
        bounds[columns] = in.arrayOffset() + in.position();
    }

    /** Starts a cell, and returns what {@link #end} needs. */
    static int begin(ByteWriter out) {
        return out.extend(Integer.BYTES);
    }

    static void end(int begun, ByteWriter out) {
        ByteBuffer.wrap(out.array()).putInt(begun, out.length() - begun - Integer.BYTES);
    }

    int size() {
        int size = bounds[bounds.length - 1] - bounds[0];
        for (int column = 0; replaced != null && column < replaced.length; column++) {
            byte[] sql = replaced[column];
            size += sql == null ? 0 : sql.length - length(column);
        }
        return size;
    }

    /** The bytes of these columns' SQL. */
    long size(BitSet columns) {
        long size = 0;
        for (int column = columns.nextSetBit(0); column >= 0; column = columns.nextSetBit(column + 1)) {
            byte[] other = replacement(column);
            size += other == null ? length(column) : other.length;
        }
        return size;
    }

    /** A new image with the other's cells, and ours where it has none. */
    SqlRowValues overlaidBy(SqlRowValues other) {
        int columns = bounds.length - 1;
        var both = ByteBuffer.allocate(bounds[columns] - bounds[0] + other.bounds[columns] - other.bounds[0]);
        for (int column = 0; column < columns; column++) {
            SqlRowValues from = other.length(column) > 0 ? other : this;
            both.put(from.array, from.bounds[column], from.bounds[column + 1] - from.bounds[column]);
        }
        return new SqlRowValues(both.flip(), columns);
    }

    /** Whether both cells were encoded alike. */
    boolean hasSame(int column, SqlRowValues other) {
        return Arrays.equals(
                array, start(column), bounds[column + 1], other.array, other.start(column), other.bounds[column + 1]);
    }

    long hash(int column, long seed) {
        return KeyHash.of(seed, array, start(column), bounds[column + 1]);
    }

    /** For a string, which may begin with the name of its character set. */
    long hashText(int column, long seed) {
        int quote = start(column);
        while (quote < bounds[column + 1] && array[quote] != '\'') {
            quote++;
        }
        return KeyHash.ofText(seed, array, quote, bounds[column + 1]);
    }

    BitSet present() {
        var present = new BitSet(bounds.length);
        for (int column = 0; column < bounds.length - 1; column++) {
            present.set(column, length(column) > 0 || replacement(column) != null);
        }
        return present;
    }

    /** Whether the column is there, and not null. */
    boolean hasValue(int column) {
        return length(column) > 0 && !isNull(column);
    }

    boolean isNull(int column) {
        return is(column, NULL);
    }

    boolean is(int column, byte[] sql) {
        byte[] other = replacement(column);
        return other == null
                ? Arrays.equals(array, start(column), bounds[column + 1], sql, 0, sql.length)
                : Arrays.equals(other, sql);
    }

    /** A copy of the cell as it was encoded. */
    byte[] sql(int column) {
        return Arrays.copyOfRange(array, start(column), bounds[column + 1]);
    }

    /** The cell as it is to be sent. */
    byte[] converted(int column) {
        byte[] other = replacement(column);
        return other == null ? sql(column) : other;
    }

    /** A new image with only these of the cells, as they were encoded. */
    SqlRowValues only(BitSet wanted) {
        int columns = bounds.length - 1;
        var some = ByteBuffer.allocate(bounds[columns] - bounds[0]);
        for (int column = 0; column < columns; column++) {
            int length = wanted.get(column) ? length(column) : 0;
            some.putInt(length).put(array, start(column), length);
        }
        return new SqlRowValues(some.flip(), columns);
    }

    void replace(int column, byte[] sql) {
        if (replaced == null) {
            replaced = new byte[bounds.length - 1][];
        }
        replaced[column] = sql;
    }

    void copy(int column, StatementBatch to) {
        byte[] other = replacement(column);
        if (other == null) {
            to.append(array, start(column), bounds[column + 1]);
        } else {
            to.append(other, 0, other.length);
        }
    }

    String shown(int column) {
        String text = new String(array, start(column), Math.min(length(column), MAX_SHOWN_BYTES), UTF_8);
        return text.replaceAll("\\p{Cntrl}", "?") + (length(column) > MAX_SHOWN_BYTES ? "..." : "");
    }

    private byte @Nullable [] replacement(int column) {
        return replaced == null ? null : replaced[column];
    }

    private int start(int column) {
        return bounds[column] + Integer.BYTES;
    }

    /** Of the cell as it was encoded. */
    int length(int column) {
        return bounds[column + 1] - start(column);
    }
}
