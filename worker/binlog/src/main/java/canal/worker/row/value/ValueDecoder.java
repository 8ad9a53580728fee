package canal.worker.row.value;

import static canal.worker.bytes.ByteReader.damaged;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Bytes;
import canal.worker.bytes.Zlib;
import java.time.ZoneId;
import java.util.Arrays;

/**
 * Reads stored values as numbers, times and bytes. The typed getters of a row image and the writers of text and SQL are
 * all built on it. A range holds a value without the length that precedes it. An instance belongs to one thread.
 */
public final class ValueDecoder {
    private final ZonedTimeConverter zoned;

    /** @param zone in which the fields of a TIMESTAMP are given */
    public ValueDecoder(ZoneId zone) {
        zoned = new ZonedTimeConverter(zone);
    }

    /** An integer, a YEAR, a BIT, or the number of an ENUM or SET. An unsigned one may use all 64 bits. */
    public static long integer(StorageFormat format, byte[] bytes, int at) {
        return switch (format.storage()) {
            case SIGNED -> Bytes.signedLittleEndian(bytes, at, format.size());
            case UNSIGNED -> Bytes.littleEndian(bytes, at, format.size());
            case BIT -> Bytes.bigEndian(bytes, at, format.size());
            case YEAR -> bytes[at] == 0 ? 0 : 1900 + (bytes[at] & 0xFF);
            default -> throw format.isNot("an integer");
        };
    }

    /** A DOUBLE, or a FLOAT, which a double holds exactly. */
    public static double floatingPoint(StorageFormat format, byte[] bytes, int at) {
        return switch (format.storage()) {
            case FLOAT -> Float.intBitsToFloat((int) Bytes.littleEndian(bytes, at, Float.BYTES));
            case DOUBLE -> Double.longBitsToDouble(Bytes.word(bytes, at));
            default -> throw format.isNot("a floating-point number");
        };
    }

    /** The digits of a DECIMAL that has at most 18, without its point. */
    public static long unscaled(StorageFormat format, byte[] bytes, int at) {
        if (format.storage() != StorageType.DECIMAL || format.precision() > Decimals.DIGITS_THAT_FIT_A_LONG) {
            throw format.isNot("a decimal of at most 18 digits");
        }
        return Decimals.unscaled(bytes, at, format.precision(), format.scale());
    }

    /** Appends the digits of any DECIMAL, without its point, in the form of {@code BigInteger.toByteArray}. */
    public static void writeUnscaled(StorageFormat format, byte[] bytes, int at, ByteWriter out) {
        if (format.storage() != StorageType.DECIMAL) {
            throw format.isNot("a decimal");
        }
        Decimals.writeUnscaled(bytes, at, format.precision(), format.scale(), out);
    }

    /** Fills in and returns the last argument. */
    public TemporalValue temporal(StorageFormat format, byte[] bytes, int at, TemporalValue into) {
        return Temporals.read(format, bytes, at, zoned, into);
    }

    /** Appends the bytes of a string or a BIT in the column's own character set, padded and uncompressed. */
    public static void writeBytes(StorageFormat format, byte[] bytes, int from, int to, ByteWriter out) {
        switch (format.storage()) {
            case STRING, BIT -> out.put(bytes, from, to);
            case PADDED_BYTES, UUID, INET4, INET6 -> {
                out.put(bytes, from, to);
                writePadding(format, to - from, out);
            }
            case COMPRESSED_STRING -> {
                if (isDeflated(bytes, from, to)) {
                    out.put(Zlib.inflate(bytes, from, to));
                } else {
                    out.put(bytes, Math.min(from + 1, to), to);
                }
            }
            default -> throw format.isNot("a string of bytes");
        }
    }

    /** Appends the zeros that the binlog leaves out after a value of this length. */
    static void writePadding(StorageFormat format, int length, ByteWriter out) {
        if (length > format.size()) {
            throw damaged("a value is longer than its column");
        }
        int start = out.extend(format.size() - length);
        Arrays.fill(out.array(), start, out.length(), (byte) 0);
    }

    /** For a compressed column. A first byte of zero says that the plain value follows, since zlib gained nothing. */
    static boolean isDeflated(byte[] bytes, int from, int to) {
        return from < to && bytes[from] != 0;
    }
}
