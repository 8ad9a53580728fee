package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.BitSet;

/** One image of a row: for each column of its shape a length, and that much SQL. A length of 0 leaves the column out. */
final class Cells {
    private static final int MAX_SHOWN_BYTES = 80;

    private final byte[] array;
    /** Where each cell's length is, and then where the image ends. */
    private final int[] bounds;

    /** Moves the buffer past the image. */
    @SuppressWarnings("ByteBufferBackingArray") // The bounds take its offset into account.
    Cells(ByteBuffer in, int columns) {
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
        return bounds[bounds.length - 1] - bounds[0];
    }

    BitSet present() {
        var present = new BitSet(bounds.length);
        for (int column = 0; column < bounds.length - 1; column++) {
            present.set(column, length(column) > 0);
        }
        return present;
    }

    boolean isZero(int column) {
        return length(column) == 1 && array[start(column)] == '0';
    }

    void copy(int column, Script to) {
        to.append(array, start(column), bounds[column + 1]);
    }

    String shown(int column) {
        String text = new String(array, start(column), Math.min(length(column), MAX_SHOWN_BYTES), UTF_8);
        return text.replaceAll("\\p{Cntrl}", "?") + (length(column) > MAX_SHOWN_BYTES ? "..." : "");
    }

    private int start(int column) {
        return bounds[column] + Integer.BYTES;
    }

    private int length(int column) {
        return bounds[column + 1] - start(column);
    }
}
