package canal.worker.transaction;

import canal.worker.binlog.EventReader;
import canal.worker.binlog.EventType;
import canal.worker.bytes.ByteReader;
import canal.worker.bytes.ByteWriter;
import canal.worker.charset.CharacterSet;
import canal.worker.row.value.StorageFormat;
import canal.worker.row.value.TextValueWriter;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * Renders the session values that a statement-format binlog records before a statement as SET statements, as Canal
 * does.
 */
final class SessionVariableEvents {
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\w$.]+");
    private static final int LAST_INSERT_ID = 1;
    private static final int REAL = 1;
    private static final int INTEGER = 2;
    private static final int DECIMAL = 4;

    private SessionVariableEvents() {}

    static String read(EventReader event) {
        var body = new ByteReader(event.body());
        return switch (event.type()) {
            case EventType.INTVAR ->
                (body.u8() == LAST_INSERT_ID ? "SET LAST_INSERT_ID = " : "SET INSERT_ID = ")
                        + Long.toUnsignedString(body.i64());
            case EventType.RAND -> "SET SESSION rand_seed1 = " + body.i64() + " , rand_seed2 = " + body.i64();
            default -> "SET @" + name(body.utf8(body.u32())) + " := " + value(body);
        };
    }

    private static String name(String name) {
        return PLAIN_NAME.matcher(name).matches() ? name : "`" + name.replace("`", "``") + "`";
    }

    private static String value(ByteReader body) {
        if (body.u8() != 0) {
            return "NULL";
        }
        int type = body.u8();
        int collation = (int) body.u32();
        ByteReader value = body.slice(body.u32());
        boolean unsigned = body.remaining() > 0 && (body.u8() & 1) != 0;
        return switch (type) {
            case REAL -> Double.toString(Double.longBitsToDouble(value.i64()));
            case INTEGER -> unsigned ? Long.toUnsignedString(value.i64()) : Long.toString(value.i64());
            case DECIMAL -> decimal(value);
            default -> text(value.bytes(value.remaining()), collation);
        };
    }

    private static String decimal(ByteReader value) {
        StorageFormat format = StorageFormat.decimal(value.u8(), value.u8());
        var text = new ByteWriter();
        new TextValueWriter(ZoneOffset.UTC).write(format, value.bytes(format.size()), 0, format.size(), text);
        return text.toString();
    }

    /** A backslash means different things under different SQL modes, so text that has one is given in hex. */
    private static String text(byte[] bytes, int collation) {
        String hex = "X'" + HexFormat.of().formatHex(bytes) + "'";
        return CharacterSet.ofCollation(collation)
                .filter(charset -> !charset.isBinary())
                .map(charset -> {
                    String text = charset.decode(bytes);
                    return text.contains("\\") ? "_" + charset.name() + " " + hex : "'" + text.replace("'", "''") + "'";
                })
                .orElse(hex);
    }
}
