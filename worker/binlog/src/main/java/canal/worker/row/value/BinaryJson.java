package canal.worker.row.value;

import static canal.worker.bytes.ByteReader.damaged;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import canal.worker.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** A value in MySQL's binary JSON. Every read is checked against the end of the container that holds it. */
final class BinaryJson implements JsonValue {
    static final int SMALL_OBJECT = 0;
    static final int LARGE_OBJECT = 1;
    static final int SMALL_ARRAY = 2;
    static final int LARGE_ARRAY = 3;
    static final int LITERAL = 4;
    static final int INT16 = 5;
    static final int UINT16 = 6;
    static final int INT32 = 7;
    static final int UINT32 = 8;
    static final int INT64 = 9;
    static final int UINT64 = 10;
    static final int DOUBLE = 11;
    static final int STRING = 12;
    static final int OPAQUE = 15;

    private static final byte[] NULL_DOCUMENT = {LITERAL, 0};
    private static final int KEY_LENGTH_BYTES = 2;

    private final Document document;
    private int type;
    private int start;
    private int limit;
    private @Nullable Container container;

    private BinaryJson(Document document) {
        this.document = document;
    }

    static BinaryJson document(byte[] bytes, int from, int to) {
        return reusable().moveTo(bytes, from, to);
    }

    /** One that {@link #moveTo} points at one document after another, so that walking them allocates nothing. */
    static BinaryJson reusable() {
        return new BinaryJson(new Document());
    }

    /** As on the server, a document of no bytes is JSON's null. */
    BinaryJson moveTo(byte[] bytes, int from, int to) {
        if (from == to) {
            return moveTo(NULL_DOCUMENT, 0, NULL_DOCUMENT.length);
        }
        document.span.bytes = bytes;
        document.unread = (long) to - from;
        return moveTo(bytes[from], from + 1, to);
    }

    /** Drops the reference to the event, which may be huge. */
    void release() {
        document.span.bytes = NULL_DOCUMENT;
    }

    int type() {
        return type;
    }

    boolean isContainer() {
        return type >= SMALL_OBJECT && type <= LARGE_ARRAY;
    }

    Container open() {
        if (container == null) {
            container = new Container();
        }
        container.readHead();
        return container;
    }

    /** The first bytes of a scalar. */
    Span fixed(int size) {
        return span(start, size, limit);
    }

    /** The content of a string, or of an opaque value after its type. Its length comes first, seven bits a byte. */
    Span content() {
        int at = type == OPAQUE ? start + 1 : start;
        long length = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            int part = document.span.bytes[within(at++, 1, limit)] & 0xFF;
            length |= (part & 0x7FL) << shift;
            if (part < 0x80) {
                document.spend(length);
                return span(at, length, limit);
            }
        }
        throw damaged("a JSON string has no valid length");
    }

    private BinaryJson moveTo(int newType, int newStart, int newLimit) {
        type = newType;
        start = newStart;
        limit = newLimit;
        return this;
    }

    private Span span(long at, long size, int end) {
        Span span = document.span;
        span.from = within(at, size, end);
        span.to = (int) (at + size);
        return span;
    }

    private static int within(long at, long size, int end) {
        if (at + size > end) {
            throw damaged("a JSON value reaches past the end of its container");
        }
        return (int) at;
    }

    /** A count, a size, the offset and length of each key, and then the type of each value with it or its offset. */
    final class Container {
        private int offsetBytes;
        private int keyEntryBytes;
        private int keyEntries;
        private int end;
        private int count;
        private @Nullable BinaryJson visited;

        private void readHead() {
            offsetBytes = type == LARGE_OBJECT || type == LARGE_ARRAY ? 4 : 2;
            keyEntryBytes = isObject() ? offsetBytes + KEY_LENGTH_BYTES : 0;
            keyEntries = start + 2 * offsetBytes;
            long size = offsetAt(within(start + offsetBytes, offsetBytes, limit));
            end = within(start + size, 0, limit);
            long stated = offsetAt(within(start, offsetBytes, end));
            long headBytes = 2L * offsetBytes + stated * (keyEntryBytes + 1 + offsetBytes);
            document.spend(headBytes);
            within(start, headBytes, end);
            count = (int) stated;
        }

        boolean isObject() {
            return type == SMALL_OBJECT || type == LARGE_OBJECT;
        }

        int count() {
            return count;
        }

        Span key(int index) {
            int entry = keyEntries + index * keyEntryBytes;
            int length = Bytes.u16(document.span.bytes, entry + offsetBytes);
            document.spend(length);
            return span(start + offsetAt(entry), length, end);
        }

        /** A value that may be kept. */
        BinaryJson value(int index) {
            return locate(index, new BinaryJson(document));
        }

        /** A value that is valid until the next call. */
        BinaryJson visit(int index) {
            if (visited == null) {
                visited = new BinaryJson(document);
            }
            return locate(index, visited);
        }

        private BinaryJson locate(int index, BinaryJson into) {
            int entry = keyEntries + count * keyEntryBytes + index * (1 + offsetBytes);
            int valueType = document.span.bytes[entry] & 0xFF;
            boolean inlined = valueType >= LITERAL && valueType <= (offsetBytes == 4 ? UINT32 : UINT16);
            return into.moveTo(valueType, inlined ? entry + 1 : within(start + offsetAt(entry + 1), 0, end), end);
        }

        private long offsetAt(int at) {
            return offsetBytes == 2 ? Bytes.u16(document.span.bytes, at) : Bytes.u32(document.span.bytes, at);
        }
    }

    /** Some of a document's bytes. A document has one, so it is valid until the next is asked for. */
    static final class Span {
        private byte[] bytes;
        private int from;
        private int to;

        Span(byte[] bytes, int from, int to) {
            this.bytes = bytes;
            this.from = from;
            this.to = to;
        }

        byte[] bytes() {
            return bytes;
        }

        int from() {
            return from;
        }

        int to() {
            return to;
        }

        int size() {
            return to - from;
        }

        long unsigned() {
            return Bytes.littleEndian(bytes, from, size());
        }

        long signed() {
            return Bytes.signedLittleEndian(bytes, from, size());
        }

        String asKey() {
            return new String(bytes, from, size(), ISO_8859_1);
        }
    }

    /**
     * No two parts of a sound document overlap, so together they cannot be larger than it is. Counting them stops a
     * damaged one, whose offsets lead to the same bytes again and again, from growing without bound.
     */
    private static final class Document {
        private final Span span = new Span(NULL_DOCUMENT, 0, 0);
        private long unread;

        void spend(long size) {
            unread -= size;
            if (unread < 0) {
                throw damaged("the parts of a JSON document are larger than the whole");
            }
        }
    }
}
