package canal.worker.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.Arrays;

/** A growable array of bytes, reused by one thread. */
public final class ByteWriter {
    private static final int INITIAL_CAPACITY = 1024;
    private static final int KEPT_CAPACITY = 1024 * 1024;
    /** While the array grows, its old copy and the event that it is made from are in memory too. */
    private static final long MAX_LENGTH = Math.min(Runtime.getRuntime().maxMemory() / 3, Integer.MAX_VALUE - 16);

    private byte[] bytes = new byte[INITIAL_CAPACITY];
    private int length;

    public int length() {
        return length;
    }

    /** The backing array, valid until the next write. */
    public byte[] array() {
        return bytes;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, length);
    }

    /** Empties the writer, and returns an array that starts with its content. A huge one is handed over, not copied. */
    public byte[] take() {
        byte[] content = bytes.length > KEPT_CAPACITY && length > bytes.length / 8 * 7 ? bytes : toByteArray();
        reset();
        return content;
    }

    /** Empties the writer, and lets go of an array that one huge row has inflated. */
    public void reset() {
        length = 0;
        if (bytes.length > KEPT_CAPACITY) {
            bytes = new byte[INITIAL_CAPACITY];
        }
    }

    /** Forgets what was written after the given length. */
    public void truncate(int newLength) {
        length = newLength;
    }

    /** Makes room for that many more bytes. */
    public void reserve(long count) {
        if (count > bytes.length - length) {
            grow(length + count);
        }
    }

    /** Appends bytes for the caller to fill in, and returns where they start. Call {@link #array} afterwards. */
    public int extend(long count) {
        reserve(count);
        int start = length;
        length += (int) count;
        return start;
    }

    /** Moves all bytes from an offset onwards by a distance, which may be negative. */
    public void shift(int from, int distance) {
        reserve(distance);
        System.arraycopy(bytes, from, bytes, from + distance, length - from);
        length += distance;
    }

    public void put(int b) {
        reserve(1);
        bytes[length++] = (byte) b;
    }

    public void put(byte[] source) {
        put(source, 0, source.length);
    }

    public void put(byte[] source, int from, int to) {
        int at = extend(to - from);
        System.arraycopy(source, from, bytes, at, to - from);
    }

    public void putUtf8(String text) {
        put(text.getBytes(UTF_8));
    }

    /** Appends one character in UTF-8. */
    public void putCodePoint(int codePoint) {
        if (codePoint < 0x80) {
            put(codePoint);
            return;
        }
        int size = codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
        int at = extend(size);
        int rest = codePoint;
        for (int i = size - 1; i > 0; i--) {
            bytes[at + i] = (byte) (0x80 | (rest & 0x3F));
            rest >>= 6;
        }
        bytes[at] = (byte) ((0xF00 >> size) | rest);
    }

    @Override
    public String toString() {
        return new String(bytes, 0, length, UTF_8);
    }

    private void grow(long needed) {
        if (needed > MAX_LENGTH) {
            throw new Problem(
                    Reason.EVENT_TOO_LARGE,
                    "A change needs a message of at least %d MiB, but this worker's memory allows %d MiB."
                                    .formatted(needed >> 20, MAX_LENGTH >> 20)
                            + " Raise the memory limit, or exclude the table or its largest columns.");
        }
        // Doubling a huge array would take more of the heap than the row in it does.
        long spare = needed < KEPT_CAPACITY ? needed : needed / 16;
        bytes = Arrays.copyOf(bytes, (int) Math.min(needed + spare, MAX_LENGTH));
    }
}
