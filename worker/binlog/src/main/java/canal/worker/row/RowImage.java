package canal.worker.row;

import static canal.worker.bytes.ByteReader.damaged;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Bytes;
import canal.worker.row.value.PatchedJson;
import canal.worker.row.value.SqlValueWriter;
import canal.worker.row.value.StorageFormat;
import canal.worker.row.value.StorageType;
import canal.worker.row.value.TemporalValue;
import canal.worker.row.value.TextValueWriter;
import canal.worker.row.value.ValueDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One side of a row: its values before or after a change. It reads them straight from the event's bytes, and its {@link
 * RowReader} moves it from row to row.
 *
 * <p>Ask {@link #has} and {@link #isNull} first, then call the getter that suits the column's {@link DataType}. A getter
 * throws an unchecked exception for a column of another type, and for one with no value. Only partial JSON updates, dates
 * and binary strings inside JSON, and MariaDB's compressed columns allocate.
 */
public final class RowImage {
    static final int NO_BITMAP = -1;

    private static final byte[] NO_BYTES = {};

    private enum Cell {
        ABSENT,
        NULL,
        VALUE,
        PARTIAL_JSON
    }

    private final ValueDecoder decoder;
    private final TextValueWriter values;
    private final @Nullable RowImage earlier;

    private byte[] bytes = NO_BYTES;
    private List<Column> columns = List.of();

    // The columns that the event logs, and those of them that are delivered.
    private Column[] logged = {};
    private Column[] delivered = {};
    private int loggedCount;
    private int deliveredCount;

    // By column index.
    private Cell[] cells = {};
    private int[] starts = {};
    private int[] ends = {};

    /** @param earlier the image that partial updates in this one apply to */
    RowImage(ValueDecoder decoder, TextValueWriter values, @Nullable RowImage earlier) {
        this.decoder = decoder;
        this.values = values;
        this.earlier = earlier;
    }

    /** The number of columns to deliver. MINIMAL and NOBLOB images leave some out. */
    public int count() {
        return deliveredCount;
    }

    /** The columns to deliver, in table order. */
    public Column column(int position) {
        return delivered[position];
    }

    /** Whether every column of the table was logged. */
    public boolean isComplete() {
        return loggedCount == columns.size();
    }

    public boolean has(Column column) {
        return cells[column.index()] != Cell.ABSENT;
    }

    public boolean isNull(Column column) {
        return cells[column.index()] == Cell.NULL;
    }

    /** Whether the value is given as edits to an earlier document. */
    public boolean isPartial(Column column) {
        return cells[column.index()] == Cell.PARTIAL_JSON;
    }

    /** A copy of a value that is not null, without the length that precedes it. */
    public byte[] stored(Column column) {
        return Arrays.copyOfRange(bytes, starts[column.index()], ends[column.index()]);
    }

    /** Appends the same. For a partial JSON update those are its edits. */
    public void writeStored(Column column, ByteWriter out) {
        out.put(bytes, starts[column.index()], ends[column.index()]);
    }

    /** Appends the stored form of the document that a partial update leaves, if the image has it whole. */
    void writePatchedJson(Column column, ByteWriter out) {
        int i = column.index();
        RowImage before = Objects.requireNonNull(earlier);
        PatchedJson.write(bytes, before.starts[i], before.ends[i], starts[i], ends[i], out);
    }

    /** The bytes that a value which is not null takes in the binlog. */
    public int storedSize(Column column) {
        return ends[column.index()] - starts[column.index()];
    }

    /** Whether the value, which is an integer and not null, has its highest bit set. */
    public boolean hasHighestBit(Column column) {
        return bytes[ends[column.index()] - 1] < 0;
    }

    /**
     * An integer, a YEAR, a BIT, the number of an ENUM's label from 1, or the bit mask of a SET. If the column {@linkplain
     * Column#isUnsigned is unsigned}, a negative result stands for a value of 2^63 or more.
     */
    public long getLong(Column column) {
        return ValueDecoder.integer(column.format(), bytes, startOf(column));
    }

    /** A DOUBLE or a FLOAT. Casting the result to {@code float} gives a FLOAT back exactly. */
    public double getDouble(Column column) {
        return ValueDecoder.floatingPoint(column.format(), bytes, startOf(column));
    }

    /** A DECIMAL with a precision of at most 18, times ten to the power of its scale. */
    public long getUnscaled(Column column) {
        return ValueDecoder.unscaled(column.format(), bytes, startOf(column));
    }

    /** Appends the same for a DECIMAL of any precision, as big-endian two's complement in the fewest bytes. */
    public void writeUnscaled(Column column, ByteWriter out) {
        ValueDecoder.writeUnscaled(column.format(), bytes, startOf(column), out);
    }

    /** Fills in and returns the caller's object with a DATE, a TIME, a DATETIME, or a TIMESTAMP in the reader's zone. */
    public TemporalValue getTemporal(Column column, TemporalValue into) {
        return decoder.temporal(column.format(), bytes, startOf(column), into);
    }

    /**
     * Appends the bytes of a binary, spatial, vector, UUID or address column, those of a BIT with the highest first, or
     * text in its own character set.
     */
    public void writeBytes(Column column, ByteWriter out) {
        ValueDecoder.writeBytes(column.format(), bytes, startOf(column), ends[column.index()], out);
    }

    /** Appends the label of an ENUM, or those of a SET with commas between them, in UTF-8. */
    public void writeLabels(Column column, ByteWriter out) {
        switch (column.type()) {
            case ENUM -> column.labels().writeEnum(column, getLong(column), out);
            case SET -> column.labels().writeSet(column, getLong(column), out);
            default -> throw new IllegalArgumentException("A column of type " + column.type() + " has no labels");
        }
    }

    /** Whether a JSON value can be given whole: false for a partial update whose earlier document was not logged. */
    public boolean hasWholeJson(Column column) {
        int i = column.index();
        return cells[i] == Cell.VALUE
                || (cells[i] == Cell.PARTIAL_JSON && earlier != null && earlier.cells[i] == Cell.VALUE);
    }

    /**
     * Appends a value of any type as Canal's text, in UTF-8. For a text column that is the text itself, and for JSON the
     * document, if the image {@linkplain #hasWholeJson has it whole}. The caller must know that the value is not null.
     */
    public void writeText(Column column, ByteWriter out) {
        int i = column.index();
        if (cells[i] == Cell.VALUE) {
            values.write(column.format(), bytes, starts[i], ends[i], out);
        } else if (earlier != null && earlier.cells[i] == Cell.VALUE) {
            values.writePatched(bytes, earlier.starts[i], earlier.ends[i], starts[i], ends[i], out);
        } else {
            values.writeExpression(column.name(), bytes, starts[i], ends[i], out);
        }
    }

    /** As {@link #writeText} for JSON, but a very large or small double has all of its digits, and no exponent. */
    public void writeJsonWithoutExponents(Column column, ByteWriter out) {
        values.allowJsonExponents(false);
        try {
            writeText(column, out);
        } finally {
            values.allowJsonExponents(true);
        }
    }

    /**
     * Appends SQL for a value that is not null.
     *
     * @param quotedName by which a partial JSON update refers to its column
     */
    public void writeSql(Column column, String quotedName, SqlValueWriter sql, ByteWriter out) {
        int i = column.index();
        if (cells[i] == Cell.VALUE) {
            sql.write(column.format(), bytes, starts[i], ends[i], out);
        } else {
            sql.writeEdits(quotedName, bytes, starts[i], ends[i], out);
        }
    }

    boolean isEmpty() {
        return loggedCount == 0;
    }

    /** Only for a value that is not null. */
    public boolean hasSameBytes(Column column, RowImage other) {
        int i = column.index();
        return cells[i] == other.cells[i]
                && Arrays.equals(bytes, starts[i], ends[i], other.bytes, other.starts[i], other.ends[i]);
    }

    /** @param bitmap where the event's body lists the columns of this image */
    void open(RowsEvent event, int bitmap, byte[] rows) {
        bytes = rows;
        columns = event.layout().columns();
        makeRoom(columns.size());
        loggedCount = 0;
        deliveredCount = 0;
        for (int i = 0; i < columns.size(); i++) {
            cells[i] = Cell.ABSENT;
            if (bitmap != NO_BITMAP && Bytes.bit(event.body(), bitmap, i)) {
                Column column = columns.get(i);
                logged[loggedCount++] = column;
                if (column.delivered()) {
                    delivered[deliveredCount++] = column;
                }
            }
        }
    }

    /** Lists no columns until the next event. Its values can still be read. */
    void hide() {
        deliveredCount = 0;
    }

    void release() {
        bytes = NO_BYTES;
    }

    /** Finds the values of the image that starts at an offset, and returns where it ends. */
    int locate(int nullBitmap) {
        int at = advance(nullBitmap, Math.ceilDiv(loggedCount, Byte.SIZE));
        for (int n = 0; n < loggedCount; n++) {
            Column column = logged[n];
            int i = column.index();
            if (Bytes.bit(bytes, nullBitmap, n)) {
                cells[i] = Cell.NULL;
                continue;
            }
            StorageFormat format = column.format();
            int start = advance(at, format.lengthBytes());
            at = advance(start, start == at ? format.size() : Bytes.littleEndian(bytes, at, format.lengthBytes()));
            cells[i] = Cell.VALUE;
            starts[i] = start;
            ends[i] = at;
        }
        return at;
    }

    /** A bit for each JSON column of the table, logged or not, precedes the image and marks the partial updates. */
    int locateWithPartialJson(int bitmap) {
        List<Column> json = columns.stream()
                .filter(column -> column.format().storage() == StorageType.JSON)
                .toList();
        int end = locate(advance(bitmap, Math.ceilDiv(json.size(), Byte.SIZE)));
        for (int n = 0; n < json.size(); n++) {
            int i = json.get(n).index();
            if (cells[i] == Cell.VALUE && Bytes.bit(bytes, bitmap, n)) {
                cells[i] = Cell.PARTIAL_JSON;
            }
        }
        return end;
    }

    /** The offsets of a column with no value are left over from an earlier row, and must not be read. */
    private int startOf(Column column) {
        if (cells[column.index()] != Cell.VALUE) {
            throw new IllegalStateException("Column " + column.name() + " has no value in this row image");
        }
        return starts[column.index()];
    }

    private int advance(int at, long size) {
        if (size > bytes.length - at) {
            throw damaged("a row runs past the end of its event");
        }
        return at + (int) size;
    }

    private void makeRoom(int count) {
        if (count > cells.length) {
            logged = new Column[count];
            delivered = new Column[count];
            cells = new Cell[count];
            starts = new int[count];
            ends = new int[count];
        }
    }
}
