package canal.worker.row.value;

import static canal.worker.bytes.ByteReader.damaged;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Bytes;
import java.util.Collection;
import java.util.List;

/** Applies a partial JSON update, and stores the result as binary JSON again. Unlike text, that keeps each value's type. */
public final class PatchedJson {
    private static final int OFFSET_BYTES = 4;
    private static final int KEY_LENGTH_BYTES = 2;
    private static final int MAX_DEPTH = 200;

    private PatchedJson() {}

    public static void write(byte[] bytes, int documentFrom, int documentTo, int from, int to, ByteWriter out) {
        JsonValue document = BinaryJson.document(bytes, documentFrom, documentTo);
        for (JsonEdit edit : JsonEdit.parseAll(bytes, from, to)) {
            document = edit.applyTo(document);
        }
        int start = out.extend(1);
        fill(out, start, value(document, 0, out), 1);
    }

    /** Appends a value, and returns its type. */
    private static int value(JsonValue value, int depth, ByteWriter out) {
        if (depth > MAX_DEPTH) {
            throw damaged("a JSON document is nested too deeply");
        }
        return switch (value.editable()) {
            case JsonValue.Members object -> {
                container(object.byKey().keySet(), object.byKey().values(), depth, out);
                yield BinaryJson.LARGE_OBJECT;
            }
            case JsonValue.Elements array -> {
                container(List.of(), array.list(), depth, out);
                yield BinaryJson.LARGE_ARRAY;
            }
            case BinaryJson scalar -> {
                BinaryJson.Span stored = storedBytes(scalar);
                out.put(stored.bytes(), stored.from(), stored.to());
                yield scalar.type();
            }
        };
    }

    private static void container(Collection<String> keys, Collection<JsonValue> values, int depth, ByteWriter out) {
        int start = out.extend(2L * OFFSET_BYTES
                + (long) keys.size() * (OFFSET_BYTES + KEY_LENGTH_BYTES)
                + (long) values.size() * (1 + OFFSET_BYTES));
        int entry = start + 2 * OFFSET_BYTES;
        for (String key : keys) {
            entry = fill(out, entry, out.length() - start, OFFSET_BYTES);
            entry = fill(out, entry, key.length(), KEY_LENGTH_BYTES);
            out.put(key.getBytes(ISO_8859_1));
        }
        for (JsonValue member : values) {
            int at = out.length();
            int type = value(member, depth + 1, out);
            long field = (long) at - start;
            if (type >= BinaryJson.LITERAL && type <= BinaryJson.UINT32) {
                // A small scalar stands in the place of its offset.
                field = Bytes.littleEndian(out.array(), at, out.length() - at);
                out.truncate(at);
            }
            entry = fill(out, fill(out, entry, type, 1), field, OFFSET_BYTES);
        }
        fill(out, fill(out, start, values.size(), OFFSET_BYTES), out.length() - start, OFFSET_BYTES);
    }

    private static BinaryJson.Span storedBytes(BinaryJson scalar) {
        return switch (scalar.type()) {
            case BinaryJson.LITERAL -> scalar.fixed(1);
            case BinaryJson.INT16, BinaryJson.UINT16 -> scalar.fixed(Short.BYTES);
            case BinaryJson.INT32, BinaryJson.UINT32 -> scalar.fixed(Integer.BYTES);
            case BinaryJson.INT64, BinaryJson.UINT64, BinaryJson.DOUBLE -> scalar.fixed(Long.BYTES);
            default -> {
                // From its length, or the type of an opaque value, to the end of its content.
                int from = scalar.fixed(0).from();
                yield scalar.fixed(scalar.content().to() - from);
            }
        };
    }

    /** Sets bytes that are written already, lowest first, and returns where they end. */
    private static int fill(ByteWriter out, int at, long value, int size) {
        for (int i = 0; i < size; i++) {
            out.array()[at + i] = (byte) (value >>> (i * Byte.SIZE));
        }
        return at + size;
    }
}
