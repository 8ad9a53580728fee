package canal.worker.debezium;

import canal.api.DebeziumSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.debezium.connect.DatumWriter;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.RowImage;
import canal.worker.row.value.TemporalValue;
import canal.worker.schema.TableName;

/** Writes the fields of dates and times. It belongs to one thread, and reads images whose zone is UTC. */
final class TimeWriter {
    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final int DATE_LENGTH = "2000-01-01".length();

    private final DatumWriter datum;
    private final boolean replacesInvalid;
    private final TemporalValue time = new TemporalValue();

    TimeWriter(DatumWriter datum, DebeziumSpec.InvalidDates invalidDates) {
        this.datum = datum;
        this.replacesInvalid = invalidDates == DebeziumSpec.InvalidDates.REPLACE;
    }

    /** Whether a value that is not NULL is no date either. */
    boolean isInvalid(Column column, RowImage image) {
        return column.type() != DataType.TIME
                && !image.getTemporal(column, time).isValidDate();
    }

    void write(TableName table, ColumnField mapped, RowImage image, ByteWriter out) {
        Column column = mapped.column();
        Conversion conversion = mapped.conversion();
        if (isInvalid(column, image)) {
            writeInvalid(table, mapped, out);
            return;
        }
        long micros =
                column.type() == DataType.TIME ? image.getTemporal(column, time).timeMicros() : time.epochMicros();
        if (!fits(column, conversion, micros)) {
            throw ValueWriter.doesNotFit(
                    table,
                    column,
                    column.type() == DataType.TIME
                            ? "is negative, or a day or longer, which the mode in debezium.time has no value for"
                            : "lies outside the years 1678 to 2261, which is all that a count of nanoseconds holds",
                    "Set debezium.time to AdaptiveTimeMicroseconds or Microseconds");
        }
        datum.present(mapped.field(), out);
        if (conversion == Conversion.ISO || conversion == Conversion.ZONED) {
            int start = datum.beginString(out);
            image.writeText(column, out);
            makeIso(conversion, start, out);
            datum.endPlainText(start, out);
        } else {
            datum.integer(count(conversion, micros), out);
        }
    }

    static boolean fits(Column column, Conversion conversion, long micros) {
        if (column.type() == DataType.TIME && (conversion == Conversion.MILLIS || conversion == Conversion.ISO)) {
            return micros >= 0 && micros < MICROS_PER_DAY;
        }
        return conversion != Conversion.NANOS || Math.abs(micros) <= Long.MAX_VALUE / 1000;
    }

    static long count(Conversion unit, long micros) {
        return switch (unit) {
            case DAYS -> Math.floorDiv(micros, MICROS_PER_DAY);
            case MILLIS -> Math.floorDiv(micros, 1000);
            case NANOS -> micros * 1000;
            default -> micros;
        };
    }

    /** Turns the server's spelling, at the end of the writer, into that of ISO 8601. */
    static void makeIso(Conversion conversion, int start, ByteWriter out) {
        byte[] text = out.array();
        int end = out.length();
        if (end - start > DATE_LENGTH && text[start + DATE_LENGTH] == ' ') {
            text[start + DATE_LENGTH] = 'T';
        }
        if (conversion == Conversion.ISO && hasFraction(text, start, end)) {
            while (text[end - 1] == '0') {
                end--;
            }
            out.truncate(text[end - 1] == '.' ? end - 1 : end);
        }
        out.put('Z');
    }

    private static boolean hasFraction(byte[] text, int start, int end) {
        for (int at = start; at < end; at++) {
            if (text[at] == '.') {
                return true;
            }
        }
        return false;
    }

    private void writeInvalid(TableName table, ColumnField mapped, ByteWriter out) {
        Column column = mapped.column();
        if (column.nullable() && (replacesInvalid || time.isZeroDate())) {
            datum.absent(mapped.field(), out);
        } else if (replacesInvalid) {
            Object fallback = mapped.field().schema().defaultValue();
            datum.field(
                    mapped.field(),
                    fallback != null ? fallback : DefaultValues.epoch(column, mapped.conversion()),
                    out);
        } else {
            throw ValueWriter.doesNotFit(
                    table,
                    column,
                    time.isZeroDate()
                            ? "is a zero date, and the column's field cannot be null"
                            : "is no date of the calendar",
                    "Set debezium.invalidDates to Replace to send what Debezium sends: null, or else the column's default or 1970");
        }
    }
}
