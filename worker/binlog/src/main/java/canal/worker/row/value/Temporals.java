package canal.worker.row.value;

import static canal.worker.bytes.ByteReader.damaged;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Bytes;

/** Dates and times as bit fields, big-endian and offset so that they sort, with a byte for two digits of fraction. */
final class Temporals {
    static final int MAX_SCALE = 6;

    private static final int JSON_FRACTION_BITS = 24;

    private Temporals() {}

    static int size(StorageType storage, int scale) {
        if (scale > MAX_SCALE) {
            throw damaged("a time has " + scale + " digits of fraction");
        }
        return switch (storage) {
            case TIME -> 3 + fractionBytes(scale);
            case DATETIME -> 5 + fractionBytes(scale);
            case TIMESTAMP, OLD_TIMESTAMP -> 4 + fractionBytes(scale);
            case OLD_TIME -> LegacyTemporals.timeSize(scale);
            case OLD_DATETIME -> LegacyTemporals.dateTimeSize(scale);
            default -> throw new IllegalArgumentException(storage + " has no fraction of a second");
        };
    }

    /** Reads a value of any date or time type but YEAR. */
    static TemporalValue read(
            StorageFormat format, byte[] bytes, int at, ZonedTimeConverter zoned, TemporalValue into) {
        int scale = format.scale();
        into.clear();
        switch (format.storage()) {
            case DATE -> date(bytes, at, into);
            case TIME -> time(bytes, at, scale, into);
            case DATETIME -> dateTime(bytes, at, scale, into);
            case TIMESTAMP -> timestamp(bytes, at, scale, zoned, into);
            case OLD_TIME -> LegacyTemporals.time(bytes, at, format.size(), scale, into);
            case OLD_DATETIME -> LegacyTemporals.dateTime(bytes, at, format.size(), scale, into);
            case OLD_TIMESTAMP -> LegacyTemporals.timestamp(bytes, at, format.size(), scale, zoned, into);
            default -> throw format.isNot("a date or time");
        }
        return into;
    }

    private static void date(byte[] bytes, int at, TemporalValue into) {
        long fields = Bytes.littleEndian(bytes, at, 3);
        into.setDate(fields >> 9, (fields >> 5) & 15, fields & 31);
    }

    private static void time(byte[] bytes, int at, int scale, TemporalValue into) {
        int fractionBits = fractionBytes(scale) * Byte.SIZE;
        long stored = Bytes.bigEndian(bytes, at, 3 + fractionBytes(scale)) - (0x80_0000L << fractionBits);
        long magnitude = into.takeSign(stored);
        timeFields(magnitude >> fractionBits, into);
        fraction(magnitude & ((1L << fractionBits) - 1), scale, into);
    }

    private static void dateTime(byte[] bytes, int at, int scale, TemporalValue into) {
        dateTimeFields(TemporalValue.requireNotNegative(Bytes.bigEndian(bytes, at, 5) - 0x80_0000_0000L), into);
        fraction(Bytes.bigEndian(bytes, at + 5, fractionBytes(scale)), scale, into);
    }

    private static void timestamp(byte[] bytes, int at, int scale, ZonedTimeConverter zoned, TemporalValue into) {
        long fraction = Bytes.bigEndian(bytes, at + 4, fractionBytes(scale));
        zoned.convert(Bytes.bigEndian(bytes, at, 4), fraction, into);
        fraction(fraction, scale, into);
    }

    /** Inside JSON, the same bit fields and then the microseconds make up one signed integer. */
    static void jsonDate(long packed, ByteWriter out) {
        var value = new TemporalValue();
        dateFields(TemporalValue.requireNotNegative(packed) >> JSON_FRACTION_BITS, value);
        TimeText.date(value, out);
    }

    static void jsonDateTime(long packed, ByteWriter out) {
        var value = new TemporalValue();
        dateTimeFields(TemporalValue.requireNotNegative(packed) >> JSON_FRACTION_BITS, value);
        fraction(packed & 0xFF_FFFF, MAX_SCALE, value);
        TimeText.dateTime(value, out);
    }

    static void jsonTime(long packed, ByteWriter out) {
        var value = new TemporalValue();
        long magnitude = value.takeSign(packed);
        timeFields(magnitude >> JSON_FRACTION_BITS, value);
        // Canal gives no fraction to a time that is wholly zero.
        fraction(magnitude & 0xFF_FFFF, packed == 0 ? 0 : MAX_SCALE, value);
        TimeText.time(value, out);
    }

    private static void dateTimeFields(long fields, TemporalValue into) {
        dateFields(fields, into);
        timeFields(fields & 0x1_FFFF, into);
    }

    private static void dateFields(long fields, TemporalValue into) {
        long months = fields >> 22;
        into.setDate(months / 13, months % 13, (fields >> 17) & 31);
    }

    private static void timeFields(long fields, TemporalValue into) {
        into.setTime(fields >> 12, (fields >> 6) & 63, fields & 63);
    }

    private static void fraction(long stored, int scale, TemporalValue into) {
        into.setFraction(scale % 2 == 0 ? stored : stored / 10, scale);
    }

    static int fractionBytes(int scale) {
        return (scale + 1) / 2;
    }
}
