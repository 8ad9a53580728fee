package canal.worker.format.typed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;
import canal.worker.bytes.JsonEscapes;
import canal.worker.format.ExactLabels;
import canal.worker.format.JsonStrings;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.RowImage;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.function.Function;

/**
 * Writes the delivered columns of one table layout, each as its {@link ValueKind} says. Images must come from a reader
 * in UTC. It is immutable.
 */
public final class TypedRowWriter {
    private static final byte[] NULL = "null".getBytes(US_ASCII);
    private static final byte[] BASE64 =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".getBytes(US_ASCII);
    private static final int DATE_LENGTH = "yyyy-mm-dd".length();

    private final TableName table;
    private final List<Column> columns;

    /** Each with its quotes and colon. */
    private final byte[][] names;

    public TypedRowWriter(TableLayout layout) {
        this(layout, Column::name);
    }

    public TypedRowWriter(TableLayout layout, Function<Column, String> fieldName) {
        table = layout.name();
        columns = layout.columns().stream().filter(Column::delivered).toList();
        names = new byte[columns.size()][];
        var name = new ByteWriter();
        for (int i = 0; i < names.length; i++) {
            JsonStrings.write(fieldName.apply(columns.get(i)), name);
            name.put(':');
            names[i] = name.take();
        }
    }

    /** The delivered ones, in table order. */
    public List<Column> columns() {
        return columns;
    }

    /** Whether the image gives the column's value: MINIMAL and NOBLOB images may lack it, or have only edits to its JSON. */
    public static boolean hasValue(RowImage image, Column column) {
        return image.has(column) && (!image.isPartial(column) || image.hasWholeJson(column));
    }

    /** Whether {@link #writeRow} would write every delivered column. */
    public boolean isWhole(RowImage image, RowImage earlier) {
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            if (!hasValue(image.has(column) ? image : earlier, column)) {
                return false;
            }
        }
        return true;
    }

    /** Appends an object with the columns whose values the image gives, nulls included. */
    public void writeRow(RowImage image, ByteWriter out) {
        writeRow(image, image, out);
    }

    /** The same, with the columns that an update's image leaves out taken from the image before it. */
    public void writeRow(RowImage image, RowImage earlier, ByteWriter out) {
        out.put('{');
        int start = out.length();
        for (int i = 0; i < names.length; i++) {
            Column column = columns.get(i);
            RowImage from = image.has(column) ? image : earlier;
            if (hasValue(from, column)) {
                if (out.length() > start) {
                    out.put(',');
                }
                out.put(names[i]);
                writeValue(from, column, out);
            }
        }
        out.put('}');
    }

    /** Appends a value that the image {@linkplain #hasValue has}, as JSON. */
    public void writeValue(RowImage image, Column column, ByteWriter out) {
        if (image.isNull(column)) {
            out.put(NULL);
            return;
        }
        ValueKind kind = ValueKind.of(column);
        if (!kind.isQuoted()) {
            write(kind, image, column, out);
            return;
        }
        out.put('"');
        int start = out.length();
        write(kind, image, column, out);
        if (kind == ValueKind.TEXT || kind == ValueKind.LABELS) {
            JsonEscapes.MESSAGE.escapeFrom(start, out);
        }
        out.put('"');
    }

    /** Appends the same with no quotes and no escapes, in UTF-8. The value must not be null. */
    public void writeUnquoted(RowImage image, Column column, ByteWriter out) {
        write(ValueKind.of(column), image, column, out);
    }

    private void write(ValueKind kind, RowImage image, Column column, ByteWriter out) {
        int start = out.length();
        switch (kind) {
            case INTEGER -> {
                // The text of the year 0 has leading zeros, which JSON forbids.
                if (column.type() == DataType.YEAR) {
                    DecimalDigits.unsigned(image.getLong(column), out);
                } else {
                    image.writeText(column, out);
                }
            }
            case DECIMAL, FLOAT, DOUBLE, DATE, TIME, TEXT, JSON -> image.writeText(column, out);
            case DATETIME, TIMESTAMP -> {
                image.writeText(column, out);
                out.array()[start + DATE_LENGTH] = 'T';
                if (kind == ValueKind.TIMESTAMP) {
                    out.put('Z');
                }
            }
            case LABELS -> ExactLabels.write(table, column, image, out);
            case BYTES -> {
                image.writeBytes(column, out);
                encodeFrom(start, out);
            }
        }
    }

    /** Base64 in place, from the end backwards, since a value may be too large to hold twice. */
    private static void encodeFrom(int start, ByteWriter out) {
        int length = out.length() - start;
        int groups = Math.ceilDiv(length, 3);
        out.extend(4L * groups - length);
        byte[] bytes = out.array();
        for (int group = groups - 1; group >= 0; group--) {
            int from = start + 3 * group;
            int count = Math.min(3, length - 3 * group);
            int bits = 0;
            for (int i = 0; i < 3; i++) {
                bits = (bits << 8) | (i < count ? bytes[from + i] & 0xFF : 0);
            }
            for (int i = 0; i < 4; i++) {
                bytes[start + 4 * group + i] = i <= count ? BASE64[(bits >>> (18 - 6 * i)) & 0x3F] : (byte) '=';
            }
        }
    }
}
