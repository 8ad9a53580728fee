package canal.worker.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;

/** Writes protobuf fields, whose numbers here are all below 16. Zeros are written too, as Canal writes them. */
final class ProtobufWriter {
    private static final int VARINT = 0;
    private static final int DELIMITED = 2;

    private ProtobufWriter() {}

    static void number(int field, long value, ByteWriter out) {
        int at = out.extend(1 + varintSize(value));
        put(numberTag(field), value, out.array(), at);
    }

    static void bool(int field, boolean value, ByteWriter out) {
        int at = out.extend(2);
        out.array()[at] = numberTag(field);
        out.array()[at + 1] = (byte) (value ? 1 : 0);
    }

    static void string(int field, String value, ByteWriter out) {
        bytes(field, value.getBytes(UTF_8), out);
    }

    static void bytes(int field, byte[] value, ByteWriter out) {
        header(field, value.length, out);
        out.put(value);
    }

    /** Announces content of a known length. */
    static void header(int field, long length, ByteWriter out) {
        int at = out.extend(headerSize(length));
        put(delimitedTag(field), length, out.array(), at);
    }

    static int headerSize(long length) {
        return 1 + varintSize(length);
    }

    /** Starts content that is likely to be short, and returns the offset to give to {@link #close}. */
    static int open(int field, ByteWriter out) {
        return open(field, 1, out);
    }

    /** Starts content of unknown length, and keeps that many bytes for the length. */
    static int open(int field, int lengthBytes, ByteWriter out) {
        int at = out.extend(1 + lengthBytes);
        out.array()[at] = delimitedTag(field);
        return at + 1 + lengthBytes;
    }

    static void close(int content, ByteWriter out) {
        close(content, 1, out);
    }

    /** Fills in the length, and returns its size. The content is moved only if another size was kept for that. */
    static int close(int content, int lengthBytes, ByteWriter out) {
        int length = out.length() - content;
        int needed = varintSize(length);
        if (needed != lengthBytes) {
            out.shift(content, needed - lengthBytes);
        }
        varint(length, out.array(), content - lengthBytes);
        return needed;
    }

    /** Writes a field's tag and a varint where room has been made for them, and returns where they end. */
    static int put(byte tag, long value, byte[] bytes, int at) {
        bytes[at] = tag;
        return varint(value, bytes, at + 1);
    }

    static byte numberTag(int field) {
        return (byte) (field << 3 | VARINT);
    }

    static byte delimitedTag(int field) {
        return (byte) (field << 3 | DELIMITED);
    }

    static int varintSize(long value) {
        return value >>> 7 == 0 ? 1 : value >>> 14 == 0 ? 2 : (Long.SIZE + 6 - Long.numberOfLeadingZeros(value)) / 7;
    }

    private static int varint(long value, byte[] bytes, int start) {
        int at = start;
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            bytes[at++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[at] = (byte) rest;
        return at + 1;
    }
}
