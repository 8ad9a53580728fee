package canal.worker.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.Arrays;

/** Reads the little-endian fields of a binlog event, and never past its end. */
public final class ByteReader {
    private final byte[] bytes;
    private int end;
    private int position;

    public ByteReader(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    public ByteReader(byte[] bytes, int offset, int length) {
        this.bytes = bytes;
        this.position = offset;
        this.end = offset + length;
    }

    public static Problem damaged(String what) {
        return new Problem(
                Reason.BINLOG_DAMAGED,
                "The binlog is damaged: " + what + ". Check the file with mysqlbinlog, or read from another replica.");
    }

    /** Turns to another range of the same array. */
    public ByteReader moveTo(int offset, int length) {
        position = offset;
        end = offset + length;
        return this;
    }

    /** The offset of the next byte in the array. */
    public int position() {
        return position;
    }

    public int remaining() {
        return end - position;
    }

    public int u8() {
        return bytes[advance(1)] & 0xff;
    }

    public int u16() {
        return Bytes.u16(bytes, advance(2));
    }

    public long u32() {
        return Bytes.u32(bytes, advance(4));
    }

    public long i64() {
        return u32() | u32() << 32;
    }

    public long unsigned(int width) {
        int start = advance(width);
        long value = 0;
        for (int i = width - 1; i >= 0; i--) {
            value = value << 8 | (bytes[start + i] & 0xff);
        }
        return value;
    }

    /** MySQL's length-encoded integer. */
    public long packed() {
        int first = u8();
        return switch (first) {
            case 252 -> unsigned(2);
            case 253 -> unsigned(3);
            case 254 -> unsigned(8);
            case 251, 255 -> throw damaged("a length starts with byte " + first);
            default -> first;
        };
    }

    public void skip(long length) {
        advance(length);
    }

    public byte[] bytes(long length) {
        int start = advance(length);
        return Arrays.copyOfRange(bytes, start, position);
    }

    public String utf8(long length) {
        int start = advance(length);
        return new String(bytes, start, position - start, UTF_8);
    }

    /** Consumes the next bytes as a reader of their own. */
    public ByteReader slice(long length) {
        int start = advance(length);
        return new ByteReader(bytes, start, position - start);
    }

    /** Whether the unread bytes begin with these. Consumes nothing. */
    public boolean startsWith(byte[] prefix) {
        return prefix.length <= remaining()
                && Arrays.equals(bytes, position, position + prefix.length, prefix, 0, prefix.length);
    }

    /** Whether the unread bytes are exactly these. Consumes nothing. */
    public boolean holds(byte[] content) {
        return Arrays.equals(bytes, position, end, content, 0, content.length);
    }

    private int advance(long length) {
        if (length < 0 || length > end - position) {
            throw damaged("a field of " + length + " bytes runs past the end of its event");
        }
        int start = position;
        position += (int) length;
        return start;
    }
}
