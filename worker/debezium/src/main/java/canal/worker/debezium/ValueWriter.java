package canal.worker.debezium;

import canal.api.DebeziumSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Bytes;
import canal.worker.bytes.DecimalDigits;
import canal.worker.debezium.connect.BinaryText;
import canal.worker.debezium.connect.ConnectField;
import canal.worker.debezium.connect.ConnectSchema;
import canal.worker.debezium.connect.DatumWriter;
import canal.worker.format.ExactLabels;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.schema.TableName;
import java.util.List;

/** Writes a row's cells as fields. It belongs to one thread. */
final class ValueWriter {
    private static final int SRID_BYTES = 4;

    /** The SRID, and then the byte order and the type that begin well-known binary. */
    private static final int POINT_HEADER_BYTES = SRID_BYTES + 5;

    private final DatumWriter datum;
    private final TimeWriter times;
    private final ByteWriter scratch = new ByteWriter();

    ValueWriter(DatumWriter datum, DebeziumSpec.InvalidDates invalidDates) {
        this.datum = datum;
        this.times = new TimeWriter(datum, invalidDates);
    }

    static Problem doesNotFit(TableName table, Column column, String how, String remedy) {
        return new Problem(
                Reason.VALUE_DOES_NOT_FIT,
                "A value in column %s of %s %s. %s, or exclude the column."
                        .formatted(column.name(), table, how, remedy));
    }

    boolean becomesNull(ColumnField mapped, RowImage image) {
        return image.isNull(mapped.column())
                || (mapped.conversion().isTemporal() && times.isInvalid(mapped.column(), image));
    }

    /** @param fromSnapshot Debezium then gives a JSON document with the server's spaces */
    void write(TableName table, ColumnField[] columns, RowImage image, boolean fromSnapshot, ByteWriter out) {
        for (ColumnField mapped : columns) {
            if (image.isNull(mapped.column())) {
                datum.absent(mapped.field(), out);
            } else if (mapped.conversion().isTemporal()) {
                times.write(table, mapped, image, out);
            } else {
                datum.present(mapped.field(), out);
                write(table, mapped, image, fromSnapshot, out);
            }
        }
    }

    private void write(TableName table, ColumnField mapped, RowImage image, boolean fromSnapshot, ByteWriter out) {
        Column column = mapped.column();
        switch (mapped.conversion()) {
            case INTEGER -> datum.integer(image.getLong(column), out);
            case BOOLEAN -> datum.bool(flag(table, column, image.getLong(column)), out);
            case UNSIGNED_AS_LONG -> datum.integer(unsignedLong(table, column, image.getLong(column)), out);
            case FLOAT -> datum.float32((float) image.getDouble(column), out);
            case DOUBLE -> datum.float64(image.getDouble(column), out);
            case DECIMAL_AS_DOUBLE -> datum.float64(nearestDouble(column, image), out);
            case PLAIN_NUMBER -> image.writeText(column, out);
            case GEOMETRY, POINT -> writeSpatial(mapped, image, out);
            case VECTOR -> writeVector(column, image, out);
            default -> writeString(table, mapped, image, fromSnapshot, out);
        }
    }

    private void writeString(
            TableName table, ColumnField mapped, RowImage image, boolean fromSnapshot, ByteWriter out) {
        Column column = mapped.column();
        int start = datum.beginString(out);
        switch (mapped.conversion()) {
            case TEXT, DOCUMENT -> {
                if (mapped.conversion() == Conversion.DOCUMENT && !fromSnapshot) {
                    image.writeJsonWithoutExponents(column, out);
                    DocumentText.compactFrom(start, out);
                } else {
                    image.writeText(column, out);
                }
                datum.endText(start, out);
            }
            case LABELS -> {
                ExactLabels.write(table, column, image, out);
                datum.endText(start, out);
            }
            case BITS -> {
                out.putLittleEndian(image.getLong(column), column.format().size());
                datum.endBytes(start, out);
            }
            case UNSIGNED_AS_BYTES -> {
                writeMagnitude(image.getLong(column), out);
                datum.endBytes(start, out);
            }
            case DECIMAL_AS_BYTES -> {
                image.writeUnscaled(column, out);
                datum.endBytes(start, out);
            }
            case BASE64 -> writeAsText(BinaryText.BASE64, column, image, start, out);
            case BASE64_URL_SAFE -> writeAsText(BinaryText.BASE64_URL_SAFE, column, image, start, out);
            case HEX -> writeAsText(BinaryText.HEX, column, image, start, out);
            default -> {
                image.writeBytes(column, out);
                datum.endBytes(start, out);
            }
        }
    }

    private void writeAsText(BinaryText text, Column column, RowImage image, int start, ByteWriter out) {
        image.writeBytes(column, out);
        text.encodeFrom(start, out);
        datum.endPlainText(start, out);
    }

    private static boolean flag(TableName table, Column column, long value) {
        if (value != 0 && value != 1) {
            throw doesNotFit(
                    table,
                    column,
                    "is neither 0 nor 1, and the column was declared BOOLEAN",
                    "Set debezium.booleans to Never to send numbers");
        }
        return value == 1;
    }

    private static long unsignedLong(TableName table, Column column, long value) {
        if (value < 0) {
            throw doesNotFit(
                    table,
                    column,
                    "is 2^63 or more, which an int64 would show as negative",
                    "Set debezium.unsignedBigints to Precise");
        }
        return value;
    }

    /** In the fewest bytes that leave the highest bit clear. */
    private static void writeMagnitude(long unsigned, ByteWriter out) {
        if (unsigned < 0) {
            out.put(0);
        }
        out.putBigEndian(
                unsigned, Math.min((Long.SIZE - Long.numberOfLeadingZeros(unsigned)) / Byte.SIZE + 1, Long.BYTES));
    }

    private double nearestDouble(Column column, RowImage image) {
        // Up to 15 digits both numbers are exact doubles, so their quotient is rounded correctly.
        if (column.format().precision() <= 15) {
            return (double) image.getUnscaled(column)
                    / (double) DecimalDigits.powerOfTen(column.format().scale());
        }
        scratch.reset();
        image.writeText(column, scratch);
        return Double.parseDouble(scratch.toString());
    }

    private void writeSpatial(ColumnField mapped, RowImage image, ByteWriter out) {
        List<ConnectField> fields = mapped.field().schema().fields();
        boolean point = mapped.conversion() == Conversion.POINT;
        scratch.reset();
        image.writeBytes(mapped.column(), scratch);
        // A NOT NULL column that ALTER TABLE has added holds no bytes at all.
        int length = scratch.length();
        byte[] stored = scratch.array();
        int next = 0;
        datum.beginStruct(out);
        for (; point && next < 2; next++) {
            int at = POINT_HEADER_BYTES + next * Double.BYTES;
            datum.present(fields.get(next), out);
            datum.float64(
                    at + Double.BYTES <= length ? Double.longBitsToDouble(Bytes.word(stored, at)) : Double.NaN, out);
        }
        datum.present(fields.get(next++), out);
        int start = datum.beginString(out);
        out.put(stored, Math.min(SRID_BYTES, length), length);
        datum.endBytes(start, out);
        int srid = length < SRID_BYTES ? 0 : (int) Bytes.littleEndian(stored, 0, SRID_BYTES);
        if (srid == 0) {
            datum.absent(fields.get(next), out);
        } else {
            datum.integer(fields.get(next), srid, out);
        }
        if (!point) {
            datum.absent(fields.getLast(), out);
        }
        datum.endStruct(out);
        scratch.reset();
    }

    private void writeVector(Column column, RowImage image, ByteWriter out) {
        scratch.reset();
        image.writeBytes(column, scratch);
        int size = scratch.length() / Float.BYTES;
        datum.beginArray(size, out);
        for (int i = 0; i < size; i++) {
            datum.item(ConnectSchema.FLOAT, i, out);
            datum.float32(
                    Float.intBitsToFloat((int) Bytes.littleEndian(scratch.array(), i * Float.BYTES, Float.BYTES)), out);
        }
        datum.endArray(size, out);
    }
}
