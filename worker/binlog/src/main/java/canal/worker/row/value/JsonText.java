package canal.worker.row.value;

import static canal.worker.bytes.ByteReader.damaged;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;
import canal.worker.bytes.JsonEscapes;
import canal.worker.charset.CharacterSet;
import canal.worker.row.value.BinaryJson.Span;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;

/** Prints JSON as Canal does: keys in stored order, a space after each colon and comma, and doubles as in Java. */
final class JsonText {
    /** The server refuses more than 100 levels. */
    private static final int MAX_DEPTH = 200;

    private static final CharacterSet UTF8 = CharacterSet.utf8mb4();
    private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});

    // The types of the SQL values that a document can hold.
    static final int TIMESTAMP = 7;
    static final int DATE = 10;
    static final int TIME = 11;
    static final int DATETIME = 12;
    static final int DECIMAL = 246;

    private static final byte[][] LITERALS = {
        "null".getBytes(ISO_8859_1), "true".getBytes(ISO_8859_1), "false".getBytes(ISO_8859_1)
    };

    private final Floats floats;
    private final BinaryJson document = BinaryJson.reusable();
    private boolean exact;
    private boolean exponents = true;

    JsonText(Floats floats) {
        this.floats = floats;
    }

    void allowExponents(boolean allowed) {
        exponents = allowed;
    }

    void write(JsonValue value, ByteWriter out) {
        write(value, 0, out);
    }

    /** Writes a document straight from its stored bytes. */
    void write(byte[] bytes, int from, int to, ByteWriter out) {
        try {
            stored(document.moveTo(bytes, from, to), 0, out);
        } finally {
            document.release();
        }
    }

    /** Returns whether a server that parses the text is sure to store the same value. */
    boolean writeAndTellIfExact(JsonValue value, ByteWriter out) {
        exact = true;
        write(value, 0, out);
        return exact;
    }

    static void requireShallow(int depth) {
        if (depth > MAX_DEPTH) {
            throw damaged("a JSON document is nested more than " + MAX_DEPTH + " deep");
        }
    }

    private void write(JsonValue value, int depth, ByteWriter out) {
        requireShallow(depth);
        switch (value) {
            case BinaryJson stored -> stored(stored, depth, out);
            case JsonValue.Members members -> members(members, depth, out);
            case JsonValue.Elements elements -> elements(elements, depth, out);
        }
    }

    private void stored(BinaryJson value, int depth, ByteWriter out) {
        requireShallow(depth);
        if (value.isContainer()) {
            container(value.open(), depth, out);
        } else {
            scalar(value, out);
        }
    }

    private void container(BinaryJson.Container container, int depth, ByteWriter out) {
        out.put(container.isObject() ? '{' : '[');
        for (int i = 0; i < container.count(); i++) {
            comma(i, out);
            if (container.isObject()) {
                key(container.key(i), out);
            }
            stored(container.visit(i), depth + 1, out);
        }
        out.put(container.isObject() ? '}' : ']');
    }

    private void members(JsonValue.Members members, int depth, ByteWriter out) {
        out.put('{');
        int index = 0;
        for (Map.Entry<String, JsonValue> member : members.byKey().entrySet()) {
            comma(index++, out);
            byte[] key = member.getKey().getBytes(ISO_8859_1);
            key(new Span(key, 0, key.length), out);
            write(member.getValue(), depth + 1, out);
        }
        out.put('}');
    }

    private void elements(JsonValue.Elements elements, int depth, ByteWriter out) {
        out.put('[');
        for (int i = 0; i < elements.list().size(); i++) {
            comma(i, out);
            write(elements.list().get(i), depth + 1, out);
        }
        out.put(']');
    }

    private void scalar(BinaryJson value, ByteWriter out) {
        exact &= value.type() != BinaryJson.DOUBLE && value.type() != BinaryJson.OPAQUE;
        switch (value.type()) {
            case BinaryJson.LITERAL -> out.put(literal((int) value.fixed(1).unsigned()));
            case BinaryJson.INT16 -> DecimalDigits.signed(value.fixed(2).signed(), out);
            case BinaryJson.INT32 -> DecimalDigits.signed(value.fixed(4).signed(), out);
            case BinaryJson.INT64 -> DecimalDigits.signed(value.fixed(8).signed(), out);
            case BinaryJson.UINT16 -> DecimalDigits.unsigned(value.fixed(2).unsigned(), out);
            case BinaryJson.UINT32 -> DecimalDigits.unsigned(value.fixed(4).unsigned(), out);
            case BinaryJson.UINT64 -> DecimalDigits.unsigned(value.fixed(8).unsigned(), out);
            case BinaryJson.DOUBLE -> finiteDouble(value.fixed(8), out);
            case BinaryJson.STRING -> string(value.content(), out);
            case BinaryJson.OPAQUE -> opaque((int) value.fixed(1).unsigned(), value.content(), out);
            default -> throw damaged("a JSON value has the unknown type " + value.type());
        }
    }

    private static byte[] literal(int code) {
        if (code >= LITERALS.length) {
            throw damaged("a JSON document holds the unknown literal " + code);
        }
        return LITERALS[code];
    }

    private void finiteDouble(Span bits, ByteWriter out) {
        double value = Double.longBitsToDouble(bits.unsigned());
        if (!Double.isFinite(value)) {
            throw damaged("a JSON number is not finite");
        }
        if (exponents) {
            floats.writeDouble(value, out);
        } else {
            floats.writeWithoutExponent(value, out);
        }
    }

    static void opaque(int sqlType, Span content, ByteWriter out) {
        if (sqlType == DECIMAL) {
            decimal(content, out);
            return;
        }
        out.put('"');
        switch (sqlType) {
            case DATE -> Temporals.jsonDate(packedTime(content), out);
            case TIME -> Temporals.jsonTime(packedTime(content), out);
            case DATETIME, TIMESTAMP -> Temporals.jsonDateTime(packedTime(content), out);
            default -> base64(sqlType, content, out);
        }
        out.put('"');
    }

    private static void decimal(Span content, ByteWriter out) {
        int precision = content.size() < 2 ? 0 : content.bytes()[content.from()] & 0xFF;
        int scale = content.size() < 2 ? 0 : content.bytes()[content.from() + 1] & 0xFF;
        if (Decimals.size(precision, scale) > content.size() - 2) {
            throw damaged("a JSON decimal is cut short");
        }
        Decimals.write(content.bytes(), content.from() + 2, precision, scale, out);
    }

    static long packedTime(Span content) {
        if (content.size() != Long.BYTES) {
            throw damaged("a JSON date or time is not eight bytes long");
        }
        return content.signed();
    }

    private static void base64(int sqlType, Span content, ByteWriter out) {
        out.putUtf8("base64:type" + sqlType + ":");
        int start = out.length();
        out.put(BASE64.encode(Arrays.copyOfRange(content.bytes(), content.from(), content.to())));
        JsonEscapes.DOCUMENT.escapeFrom(start, out);
    }

    private static void key(Span key, ByteWriter out) {
        string(key, out);
        out.put(':');
        out.put(' ');
    }

    private static void string(Span text, ByteWriter out) {
        out.put('"');
        int start = out.length();
        UTF8.toUtf8(text.bytes(), text.from(), text.to(), out);
        JsonEscapes.DOCUMENT.escapeFrom(start, out);
        out.put('"');
    }

    private static void comma(int index, ByteWriter out) {
        if (index > 0) {
            out.put(',');
            out.put(' ');
        }
    }
}
