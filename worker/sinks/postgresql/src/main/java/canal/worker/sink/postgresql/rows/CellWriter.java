package canal.worker.sink.postgresql.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Bytes;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.value.TemporalValue;
import canal.worker.sink.postgresql.mapping.SourceType;
import java.util.Arrays;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Writes values as cells of a {@link Row}, and notes those that PostgreSQL may be unable to hold. For one thread. */
final class CellWriter {
    private static final byte[] JSON_NUL = "\\u0000".getBytes(US_ASCII);

    private final TemporalValue temporal = new TemporalValue();
    private int oddities;

    /** Some of {@link EncodedRows#ODD_DATES}, {@link EncodedRows#NULS} and {@link EncodedRows#EDITS}, since the last call. */
    int takeOddities() {
        int taken = oddities;
        oddities = 0;
        return taken;
    }

    void write(RowImage image, Column column, SourceType type, ByteWriter out) {
        if (image.isNull(column)) {
            CopyText.mark(Row.NULL, out);
            return;
        }
        int start = out.length();
        switch (type.family()) {
            case INTEGER, DECIMAL, FLOATING, TIME, UUID, ADDRESS -> image.writeText(column, out);
            case DATE -> {
                image.writeText(column, out);
                image.getTemporal(column, temporal);
                oddities |= temporal.isValidDate() && temporal.year() > 0 ? 0 : EncodedRows.ODD_DATES;
            }
            case BIT -> {
                long bits = image.getLong(column);
                for (int bit = type.bits() - 1; bit >= 0; bit--) {
                    out.put('0' + (int) (bits >>> bit & 1));
                }
            }
            case TEXT -> {
                image.writeText(column, out);
                escape(start, out);
            }
            case LABELS -> {
                image.writeLabels(column, out);
                escape(start, out);
            }
            case BYTES, SPATIAL -> {
                out.reserve(CopyText.HEX_PREFIX.length + 2L * image.storedSize(column));
                out.put(CopyText.HEX_PREFIX);
                image.writeBytes(column, out);
                CopyText.hexFrom(start + CopyText.HEX_PREFIX.length, out);
            }
            case JSON -> json(image, column, out);
            case VECTOR -> vector(image, column, out);
        }
    }

    /** A default, which the log does not have. */
    void write(@Nullable String value, SourceType type, ByteWriter out) {
        if (value == null) {
            CopyText.mark(Row.NULL, out);
            return;
        }
        int start = out.length();
        out.putUtf8(value);
        escape(start, out);
        oddities |= type.family() == SourceType.Family.DATE ? EncodedRows.ODD_DATES : 0;
    }

    private void json(RowImage image, Column column, ByteWriter out) {
        int start = out.length();
        if (!image.hasWholeJson(column)) {
            CopyText.mark(Row.EDITS, out);
            int edits = out.length();
            image.writeStored(column, out);
            CopyText.hexFrom(edits, out);
            oddities |= EncodedRows.EDITS;
            return;
        }
        image.writeText(column, out);
        byte[] text = out.array();
        for (int at = start; at <= out.length() - JSON_NUL.length; at++) {
            if (text[at] == '\\' && Arrays.equals(text, at, at + JSON_NUL.length, JSON_NUL, 0, JSON_NUL.length)) {
                oddities |= EncodedRows.NULS;
            }
        }
        escape(start, out);
    }

    private static void vector(RowImage image, Column column, ByteWriter out) {
        int start = out.length();
        image.writeBytes(column, out);
        var numbers = new StringJoiner(",", "{", "}");
        for (int at = start; at + Float.BYTES <= out.length(); at += Float.BYTES) {
            numbers.add(Float.toString(Float.intBitsToFloat((int) Bytes.u32(out.array(), at))));
        }
        out.truncate(start);
        out.putUtf8(numbers.toString());
    }

    private void escape(int start, ByteWriter out) {
        oddities |= CopyText.escapeFrom(start, out) ? EncodedRows.NULS : 0;
    }
}
