package canal.worker.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;

/** A growable array of bytes, reused by one thread. */
public final class ByteWriter {
    private static final int INITIAL_CAPACITY = 128;
    private static final int KEPT_CAPACITY = 1024 * 1024;

    private static final int BY_BUDGET = -1;

    private final int fixedMaxLength;
    private byte[] bytes = new byte[INITIAL_CAPACITY];
    private int length;

    /** Limited to one message under the {@link MemoryBudget#current} budget of the thread that writes. */
    public ByteWriter() {
        this(BY_BUDGET);
    }

    /** A write past that length, or one that the heap has no room for, throws a {@link Problem}. */
    public ByteWriter(int maxLength) {
        this.fixedMaxLength = maxLength;
    }

    public int length() {
        return length;
    }

    /** The backing array, valid until the next write. */
    public byte[] array() {
        return bytes;
    }

    public byte[] toByteArray() {
        return copyInto(HeapGuard.allocate(length));
    }

    /** Empties the writer, and returns an array that starts with its content. A huge one is handed over, not copied. */
    public byte[] take() {
        byte[] copy = length > KEPT_CAPACITY && length > maxLength() / 2 ? null : HeapGuard.tryAllocate(length);
        byte[] content = copy == null ? bytes : copyInto(copy);
        if (copy == null) {
            bytes = new byte[INITIAL_CAPACITY];
        }
        reset();
        return content;
    }

    /** Empties the writer, has it write to this array from now on, and returns the one that it wrote to before. */
    public byte[] swap(byte[] next) {
        byte[] previous = bytes;
        bytes = next;
        length = 0;
        return previous;
    }

    /** Empties the writer, and releases its array if a huge row has made that large. */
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

    /** Appends the lowest 0 to 8 bytes of an integer, lowest first. */
    public void putLittleEndian(long value, int size) {
        int at = extend(size);
        for (int i = 0; i < size; i++) {
            bytes[at + i] = (byte) (value >>> (i * Byte.SIZE));
        }
    }

    /** Appends the lowest 0 to 8 bytes of an integer, highest first. */
    public void putBigEndian(long value, int size) {
        putLittleEndian(Long.reverseBytes(value) >>> (Long.SIZE - size * Byte.SIZE), size);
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

    private int maxLength() {
        return fixedMaxLength == BY_BUDGET ? MemoryBudget.current().maxMessageBytes() : fixedMaxLength;
    }

    private void grow(long needed) {
        int maxLength = maxLength();
        if (needed > maxLength) {
            throw HeapGuard.messageTooLarge(needed, needed);
        }
        // Growing keeps the old and the new array in memory at once, and two huge ones would not fit. So a large writer
        // grows to its final size early.
        long capacity = needed > maxLength / 4 ? maxLength : needed + (needed < KEPT_CAPACITY ? needed : needed / 4);
        byte[] larger = HeapGuard.tryAllocate((int) Math.min(capacity, maxLength));
        if (larger == null) {
            // Little heap is left, but it may be enough for this value and the rest of its message.
            larger = HeapGuard.tryAllocate((int) Math.min(needed + KEPT_CAPACITY, maxLength));
        }
        if (larger == null) {
            throw HeapGuard.messageTooLarge(needed, needed);
        }
        bytes = copyInto(larger);
    }

    private byte[] copyInto(byte[] target) {
        System.arraycopy(bytes, 0, target, 0, length);
        return target;
    }
}
