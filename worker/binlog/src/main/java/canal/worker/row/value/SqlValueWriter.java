package canal.worker.row.value;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Zlib;
import canal.worker.charset.CharacterSet;
import canal.worker.mysql.SqlLiterals;
import java.time.ZoneOffset;
import java.util.Arrays;

/** Writes values as SQL that stores them exactly, in a utf8mb4 session whose zone is UTC and that has backslash escapes. */
public final class SqlValueWriter {
    private final TextValueWriter text = new TextValueWriter(ZoneOffset.UTC);
    private final JsonSql json = new JsonSql();
    private final boolean inHex;

    public SqlValueWriter() {
        this(false);
    }

    private SqlValueWriter(boolean inHex) {
        this.inHex = inHex;
    }

    /** One that writes strings in hexadecimal, so that its SQL can be handled as text. */
    public static SqlValueWriter inHex() {
        return new SqlValueWriter(true);
    }

    /** The name under which text of this character set is written. MySQL warns of the two that a wider one replaces. */
    public static String nameOf(CharacterSet charset) {
        return switch (charset.name()) {
            case "utf8mb3" -> "utf8mb4";
            case "ucs2" -> "utf16";
            default -> charset.name();
        };
    }

    /** The range holds the value without the length that precedes it. */
    public void write(StorageFormat format, byte[] bytes, int from, int to, ByteWriter out) {
        switch (format.storage()) {
            case SIGNED, UNSIGNED, BIT, DECIMAL, YEAR -> text.write(format, bytes, from, to, out);
            // A server reads any literal as a double, and only this one is equal to the stored float.
            case FLOAT, DOUBLE -> approximate(ValueDecoder.floatingPoint(format, bytes, from), out);
            case DATE, TIME, DATETIME, TIMESTAMP, OLD_TIME, OLD_DATETIME, OLD_TIMESTAMP, UUID, INET4, INET6 -> {
                out.put('\'');
                text.write(format, bytes, from, to, out);
                out.put('\'');
            }
            case STRING -> characters(format.charset(), bytes, from, to, out);
            case PADDED_BYTES ->
                characters(format.charset(), text.padded(format, bytes, from, to), 0, format.size(), out);
            case COMPRESSED_STRING -> compressed(format.charset(), bytes, from, to, out);
            case JSON -> json.write(() -> BinaryJson.document(bytes, from, to), out);
        }
    }

    /** Writes a partial JSON update as the expression that performs it on a column, whose name is quoted. */
    public void writeEdits(String column, byte[] bytes, int from, int to, ByteWriter out) {
        json.writeEdits(column, JsonEdit.parseAll(bytes, from, to), out);
    }

    /** Without an exponent it would be a DECIMAL, which has no negative zero. */
    static void approximate(double value, ByteWriter out) {
        String digits = Double.toString(value);
        out.putUtf8(digits.contains("E") ? digits : digits + "E0");
    }

    /** Both doublings keep the bytes inside their quotes, whether or not the session has backslash escapes. */
    static void quote(byte[] bytes, int from, int to, ByteWriter out) {
        out.reserve(to - from + 2L);
        out.put('\'');
        int copied = from;
        for (int at = from; at < to; at++) {
            if (bytes[at] == '\'' || bytes[at] == '\\') {
                out.put(bytes, copied, at + 1);
                copied = at;
            }
        }
        out.put(bytes, copied, to);
        out.put('\'');
    }

    /** The bytes go as they are, since a round trip through Unicode changes some. */
    static void string(CharacterSet charset, byte[] bytes, int from, int to, ByteWriter out) {
        String name = nameOf(charset);
        if (!name.equals("utf8mb4")) {
            out.put('_');
            out.putUtf8(name);
        }
        quote(bytes, from, to, out);
    }

    private void characters(CharacterSet charset, byte[] bytes, int from, int to, ByteWriter out) {
        if (inHex) {
            out.putUtf8(SqlLiterals.bytes(nameOf(charset), Arrays.copyOfRange(bytes, from, to)));
        } else {
            string(charset, bytes, from, to, out);
        }
    }

    private void compressed(CharacterSet charset, byte[] bytes, int from, int to, ByteWriter out) {
        if (!ValueDecoder.isDeflated(bytes, from, to)) {
            characters(charset, bytes, Math.min(from + 1, to), to, out);
        } else {
            byte[] inflated = Zlib.inflate(bytes, from, to);
            characters(charset, inflated, 0, inflated.length, out);
        }
    }
}
