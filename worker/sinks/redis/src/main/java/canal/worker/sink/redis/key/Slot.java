package canal.worker.sink.redis.key;

import canal.worker.bytes.ByteWriter;
import canal.worker.format.typed.ValueKind;
import canal.worker.sink.redis.client.Raw;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The place of one value in a key. The components' names are stored.
 *
 * @param separator the character that ends the value if no colon or brace does, and otherwise 0
 */
public record Slot(String column, Form form, int separator) {
    /** How a stream's key shows a NULL. No escaped value looks like it. */
    public static final String NULL = "%null";

    private static final HexFormat ESCAPES = HexFormat.of().withUpperCase();
    private static final Pattern INTEGER = Pattern.compile("0|-?[1-9][0-9]*");
    private static final Pattern NUMERIC = Pattern.compile("[-+.:0-9TZE]+");

    /** What its values look like. */
    public enum Form {
        INTEGER,
        /** Other numbers, dates and times. */
        NUMERIC,
        TEXT,
        /** Shown in hexadecimal. */
        BYTES,
        /** A primary key whose columns are not known: any number of values, with colons between them. */
        SEVERAL;

        static Form of(ValueKind kind) {
            return switch (kind) {
                case INTEGER -> INTEGER;
                case DECIMAL, FLOAT, DOUBLE, DATE, TIME, DATETIME, TIMESTAMP -> NUMERIC;
                case TEXT, LABELS, JSON -> TEXT;
                case BYTES -> BYTES;
            };
        }
    }

    /** Turns the value at the end of a writer into its part of a key. */
    public void escapeFrom(int start, ByteWriter out) {
        int first = start;
        while (form != Form.BYTES && first < out.length() && !isEscaped(out.array()[first] & 0xFF)) {
            first++;
        }
        if (first == out.length()) {
            return;
        }
        byte[] rest = Arrays.copyOfRange(out.array(), first, out.length());
        out.truncate(first);
        if (form == Form.BYTES) {
            out.putUtf8(HexFormat.of().formatHex(rest));
            return;
        }
        for (byte b : rest) {
            if (isEscaped(b & 0xFF)) {
                out.putUtf8("%" + ESCAPES.toHexDigits(b));
            } else {
                out.put(b);
            }
        }
    }

    String escape(String value) {
        var out = new ByteWriter();
        out.put(Raw.bytes(value));
        escapeFrom(0, out);
        return Raw.of(out);
    }

    /** Null unless some value of this form gives exactly that part. */
    @Nullable
    String unescape(String part) {
        var value = new ByteWriter();
        try {
            if (form == Form.BYTES) {
                value.put(HexFormat.of().parseHex(part));
            }
            for (int at = 0; form != Form.BYTES && at < part.length(); at++) {
                boolean escaped = part.charAt(at) == '%';
                value.put(escaped ? HexFormat.fromHexDigits(part, at + 1, at + 3) : part.charAt(at));
                at += escaped ? 2 : 0;
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
            return null;
        }
        String raw = Raw.of(value);
        boolean fits = switch (form) {
            case INTEGER -> INTEGER.matcher(raw).matches();
            case NUMERIC -> NUMERIC.matcher(raw).matches();
            case TEXT, BYTES, SEVERAL -> true;
        };
        return fits && (form == Form.SEVERAL || escape(raw).equals(part)) ? raw : null;
    }

    /** Whether its part of a key may hold this character. */
    boolean allows(int character) {
        return switch (form) {
            case INTEGER -> "-0123456789".indexOf(character) >= 0 || (separator == '-' && "%D".indexOf(character) >= 0);
            case BYTES -> "0123456789abcdef".indexOf(character) >= 0;
            case NUMERIC, TEXT -> character == '%' || !isEscaped(character);
            case SEVERAL -> character == '%' || character == ':' || !isEscaped(character);
        };
    }

    /** A brace would choose the key's slot in a cluster. */
    private boolean isEscaped(int character) {
        return character < ' '
                || character == ':'
                || character == '%'
                || character == '{'
                || character == '}'
                || character == 0x7F
                || character == separator;
    }
}
