package canal.worker.verify.row;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Bytes;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import com.google.common.base.Strings;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How the value of a column in MySQL becomes a cell.
 *
 * @param fit the sink's rules for what its target cannot hold, on Unicode text. It gives null for NULL, and throws an
 *     {@link IllegalArgumentException} for a value that the sink refuses
 */
public record Reading(As as, Form form, @Nullable Function<String, @Nullable String> fit) {

    public enum As {
        /** In UTF-8. An ENUM or a SET gives its number. */
        TEXT,
        /** In the column's own character set. */
        BYTES,
        LABELS,
        /** A FLOAT with all the digits of the DOUBLE that equals it. */
        DOUBLE,
        /** A number that a FLOAT holds exactly, with only the digits of that FLOAT. */
        FLOAT,
        /** A VECTOR as PostgreSQL writes an array. */
        ARRAY,
        /** As ones and zeros. */
        BITS,
        /** The column is not compared. */
        NOTHING
    }

    public Reading(As as, Form form) {
        this(as, form, null);
    }

    /** Whether the cell is the stored bytes, so that the server can make its digest. */
    boolean isVerbatim() {
        return as == As.BYTES && form == Form.EXACT && fit == null;
    }

    /** The value before its {@link #form}. */
    public String spelt(RowImage image, Column column, ByteWriter scratch) {
        if (as == As.NOTHING || image.isNull(column)) {
            return Cells.NULL;
        }
        String value = unfitted(image, column, scratch);
        scratch.reset();
        try {
            if (fit == null) {
                return value;
            }
            String fitted = fit.apply(Cells.text(value));
            return fitted == null ? Cells.NULL : Cells.ofText(fitted);
        } catch (IllegalArgumentException _) {
            return Cells.UNFIT + value;
        }
    }

    String cell(RowImage image, Column column, ByteWriter scratch) {
        String value = spelt(image, column, scratch);
        return Cells.isValue(value) ? form.apply(value) : value;
    }

    private String unfitted(RowImage image, Column column, ByteWriter out) {
        switch (as) {
            case TEXT -> image.writeText(column, out);
            case BYTES -> image.writeBytes(column, out);
            case LABELS -> image.writeLabels(column, out);
            case DOUBLE -> out.putUtf8(Double.toString(image.getDouble(column)));
            case FLOAT -> {
                double number = image.getDouble(column);
                out.putUtf8(
                        (double) (float) number == number ? Float.toString((float) number) : Double.toString(number));
            }
            case ARRAY -> {
                image.writeBytes(column, out);
                var numbers = new StringJoiner(",", "{", "}");
                for (int at = 0; at + Float.BYTES <= out.length(); at += Float.BYTES) {
                    numbers.add(Float.toString(Float.intBitsToFloat((int) Bytes.u32(out.array(), at))));
                }
                return numbers.toString();
            }
            case NOTHING -> {}
            case BITS -> {
                return Strings.padStart(Long.toBinaryString(image.getLong(column)), column.declaredLength(), '0');
            }
        }
        return Cells.of(out);
    }
}
