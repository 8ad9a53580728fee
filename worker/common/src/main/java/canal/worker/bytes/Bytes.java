package canal.worker.bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads from an array whose bounds the caller has checked. */
public final class Bytes {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Bytes() {}

    /** Two bytes, lowest first. */
    public static int u16(byte[] bytes, int at) {
        return (bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8;
    }

    /** Four bytes, lowest first. */
    public static long u32(byte[] bytes, int at) {
        return u16(bytes, at) | (long) u16(bytes, at + 2) << 16;
    }

    /** An unsigned integer of 1 to 8 bytes, lowest first. */
    public static long littleEndian(byte[] bytes, int at, int size) {
        if (at <= bytes.length - Long.BYTES) {
            return word(bytes, at) & (-1L >>> (Long.SIZE - size * Byte.SIZE));
        }
        long value = 0;
        for (int i = size - 1; i >= 0; i--) {
            value = (value << Byte.SIZE) | (bytes[at + i] & 0xFF);
        }
        return value;
    }

    /** A two's-complement integer of 1 to 8 bytes, lowest first. */
    public static long signedLittleEndian(byte[] bytes, int at, int size) {
        int unused = Long.SIZE - size * Byte.SIZE;
        return (littleEndian(bytes, at, size) << unused) >> unused;
    }

    /** An unsigned integer of 0 to 8 bytes, highest first. */
    public static long bigEndian(byte[] bytes, int at, int size) {
        return size == 0 ? 0 : Long.reverseBytes(littleEndian(bytes, at, size)) >>> (Long.SIZE - size * Byte.SIZE);
    }

    /** Eight bytes at once, lowest first. */
    public static long word(byte[] bytes, int at) {
        return (long) LONG.get(bytes, at);
    }

    /** A bit of the bitmap that starts at an offset, counting from the lowest bit of its first byte. */
    public static boolean bit(byte[] bytes, int bitmap, int index) {
        return (bytes[bitmap + (index >> 3)] & (1 << (index & 7))) != 0;
    }

    /** The offset of the first byte above 0x7F, or {@code to}. */
    public static int endOfAscii(byte[] bytes, int from, int to) {
        int at = from;
        while (at <= to - Long.BYTES && (word(bytes, at) & 0x8080808080808080L) == 0) {
            at += Long.BYTES;
        }
        while (at < to && bytes[at] >= 0) {
            at++;
        }
        return at;
    }
}
