package canal.worker.row.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.bytes.ByteWriter;
import java.time.LocalDate;
import java.util.Arrays;

/**
 * Stores what a SELECT gives as a row image would, so that a value from a snapshot is rendered by the code that renders
 * a logged one. The session must be in UTC, and must not convert its results. For one thread.
 */
public final class ValuePacker {
    private final JsonPacker json;

    /** The groups of digits in a date or time. */
    private final int[] fields = new int[7];

    public ValuePacker(JsonPacker json) {
        this.json = json;
    }

    /** What to select for a column, whose name is quoted. */
    public static String expression(StorageFormat format, String column) {
        return switch (format.storage()) {
            // An ENUM or SET would give its labels, and a FLOAT only six digits.
            case UNSIGNED, BIT -> "CAST(" + column + " AS UNSIGNED)";
            case FLOAT, DOUBLE -> column + " * 1e0";
            case UUID, INET4, INET6 -> "UNHEX(HEX(" + column + "))";
            default -> column;
        };
    }

    /** Appends a value that is not null, without the length that precedes it. */
    public void pack(StorageFormat format, byte[] text, int from, int to, ByteWriter out) {
        switch (format.storage()) {
            case SIGNED, UNSIGNED -> out.putLittleEndian(integer(text, from, to), format.size());
            case BIT -> out.putBigEndian(integer(text, from, to), format.size());
            case DECIMAL -> Decimals.pack(text, from, to, format.precision(), format.scale(), out);
            case FLOAT -> out.putLittleEndian(Float.floatToRawIntBits((float) real(text, from, to)), Float.BYTES);
            case DOUBLE -> out.putLittleEndian(Double.doubleToRawLongBits(real(text, from, to)), Double.BYTES);
            case YEAR -> out.put((int) Math.max(0, integer(text, from, to) - 1900));
            case DATE, TIME, DATETIME, TIMESTAMP -> temporal(format, text, from, to, out);
            case STRING, PADDED_BYTES, UUID, INET4, INET6 -> out.put(text, from, to);
            case JSON -> json.pack(text, from, to, out);
            case OLD_TIME, OLD_DATETIME, OLD_TIMESTAMP, COMPRESSED_STRING ->
                throw new IllegalArgumentException("A copied value is never stored as " + format.storage());
        }
    }

    /** An unsigned number past the signed range wraps around to the same bits. */
    static long integer(byte[] text, int from, int to) {
        boolean negative = text[from] == '-';
        long magnitude = 0;
        for (int at = negative ? from + 1 : from; at < to; at++) {
            magnitude = 10 * magnitude + (text[at] - '0');
        }
        return negative ? -magnitude : magnitude;
    }

    private static double real(byte[] text, int from, int to) {
        return Double.parseDouble(new String(text, from, to - from, US_ASCII));
    }

    private void temporal(StorageFormat format, byte[] text, int from, int to, ByteWriter out) {
        boolean negative = text[from] == '-';
        split(text, negative ? from + 1 : from, to);
        int fractionBytes = Temporals.fractionBytes(format.scale());
        int padding = format.scale() % 2 == 0 ? 1 : 10;
        switch (format.storage()) {
            case DATE -> out.putLittleEndian((fields[0] << 9) | (fields[1] << 5) | fields[2], 3);
            case TIME -> {
                int fractionBits = fractionBytes * Byte.SIZE;
                long magnitude = (clock(0) << fractionBits) | ((long) fields[3] * padding);
                out.putBigEndian((0x80_0000L << fractionBits) + (negative ? -magnitude : magnitude), format.size());
            }
            case DATETIME -> {
                long day = ((13L * fields[0] + fields[1]) << 5) | fields[2];
                out.putBigEndian(0x80_0000_0000L | (day << 17) | clock(3), 5);
                out.putBigEndian((long) fields[6] * padding, fractionBytes);
            }
            default -> {
                out.putBigEndian(fields[0] == 0 ? 0 : epochSeconds(), 4);
                out.putBigEndian((long) fields[6] * padding, fractionBytes);
            }
        }
    }

    private void split(byte[] text, int from, int to) {
        Arrays.fill(fields, 0);
        for (int at = from, field = 0; at < to; at++) {
            int digit = text[at] - '0';
            if (digit >= 0 && digit <= 9) {
                fields[field] = 10 * fields[field] + digit;
            } else {
                field++;
            }
        }
    }

    private long clock(int hours) {
        return ((long) fields[hours] << 12) | ((long) fields[hours + 1] << 6) | fields[hours + 2];
    }

    private long epochSeconds() {
        long day = LocalDate.of(fields[0], fields[1], fields[2]).toEpochDay();
        return day * ZonedTimeConverter.SECONDS_PER_DAY + fields[3] * 3600L + fields[4] * 60L + fields[5];
    }
}
