package canal.worker.debezium;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeParseException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A column's default as the value that its field's schema shows. */
final class DefaultValues {
    private DefaultValues() {}

    /** Null if it has none, if that is not known, or if the field could not hold it. */
    static @Nullable Object of(Column column, Conversion conversion) {
        return switch (column.defaultValue().kind()) {
            case LITERAL -> literal(column, conversion, column.defaultValue().text());
            // Debezium shows the epoch, which in a TIMESTAMP that may be NULL it takes for a zero date.
            case CURRENT_TIMESTAMP ->
                conversion.isTemporal() && !(conversion == Conversion.ZONED && column.nullable())
                        ? epoch(column, conversion)
                        : null;
            case UNKNOWN, NONE, EXPRESSION, AUTO_INCREMENT, GENERATED -> null;
        };
    }

    static Object epoch(Column column, Conversion conversion) {
        if (conversion != Conversion.ISO && conversion != Conversion.ZONED) {
            return 0L;
        }
        return isoText(
                switch (column.type()) {
                    case DATE -> "1970-01-01";
                    case TIME -> "00:00:00";
                    default -> "1970-01-01 00:00:00";
                },
                conversion);
    }

    private static @Nullable Object literal(Column column, Conversion conversion, String text) {
        return switch (conversion) {
            case INTEGER, UNSIGNED_AS_LONG -> new BigInteger(text).bitLength() < Long.SIZE ? Long.valueOf(text) : null;
            case BOOLEAN -> !text.equals("0");
            case BITS -> {
                var bytes = new ByteWriter();
                bytes.putLittleEndian(
                        new BigInteger(text).longValue(), column.format().size());
                yield bytes.toByteArray();
            }
            case UNSIGNED_AS_BYTES, DECIMAL_AS_BYTES ->
                new BigDecimal(text).unscaledValue().toByteArray();
            case PLAIN_NUMBER -> new BigDecimal(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE, DECIMAL_AS_DOUBLE -> Double.valueOf(text);
            case TEXT, LABELS -> text;
            case DAYS, MILLIS, MICROS, NANOS, ISO, ZONED -> temporal(column, conversion, text);
            case DOCUMENT, BYTES, BASE64, BASE64_URL_SAFE, HEX, GEOMETRY, POINT, VECTOR -> null;
        };
    }

    private static @Nullable Object temporal(Column column, Conversion conversion, String text) {
        long micros;
        try {
            micros = column.type() == DataType.TIME ? timeMicros(text) : epochMicros(text);
        } catch (DateTimeParseException _) {
            // A zero date, or another that no calendar has.
            return column.nullable() ? null : epoch(column, conversion);
        }
        if (!TimeWriter.fits(column, conversion, micros)) {
            return null;
        }
        if (conversion == Conversion.ISO || conversion == Conversion.ZONED) {
            return isoText(text, conversion);
        }
        return TimeWriter.count(conversion, micros);
    }

    private static long timeMicros(String text) {
        int colon = text.indexOf(':');
        boolean negative = text.startsWith("-");
        long hours = Long.parseLong(text, negative ? 1 : 0, colon, 10);
        long micros = TimeUnit.HOURS.toMicros(hours)
                + LocalTime.parse("00" + text.substring(colon)).toNanoOfDay() / 1000;
        return negative ? -micros : micros;
    }

    private static long epochMicros(String text) {
        LocalDateTime time = LocalDateTime.parse(text.contains(" ") ? text.replace(' ', 'T') : text + "T00:00");
        return TimeUnit.DAYS.toMicros(time.toLocalDate().toEpochDay())
                + time.toLocalTime().toNanoOfDay() / 1000;
    }

    private static String isoText(String text, Conversion conversion) {
        var out = new ByteWriter();
        out.putUtf8(text);
        TimeWriter.makeIso(conversion, 0, out);
        return out.toString();
    }
}
