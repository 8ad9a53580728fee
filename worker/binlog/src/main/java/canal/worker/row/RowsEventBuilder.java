package canal.worker.row;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.value.StorageType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies rows of an event into a new one, perhaps as another operation and with some values replaced. It belongs to one
 * thread.
 */
public final class RowsEventBuilder {
    private static final int TWO_BYTE_COUNT = 252;
    private static final int NO_EXTRA_DATA = 2;
    private static final int PARTIAL_JSON_OPTION = 1;

    /** Gives a column another value. It is not asked about a NULL. */
    @FunctionalInterface
    public interface Replacement {
        /** Appends the value as {@link RowImage#stored} would give it. */
        void write(RowImage row, ByteWriter out);
    }

    private final TableLayout layout;
    private final List<Column> columns;
    private final @Nullable Replacement[] replacements;
    private final ByteWriter body;

    /** The value of the layout's last column, which the old events lack; or null. */
    private final byte @Nullable [] appended;

    private RowOperation operation = RowOperation.INSERT;
    private int type;
    private boolean fromSnapshot;

    /**
     * @param layout of the new events. Its columns are stored as those of the old ones are
     * @param replacements by column index
     * @param body in which an event is gathered. Builders that take turns may share it
     */
    public RowsEventBuilder(TableLayout layout, @Nullable Replacement[] replacements, ByteWriter body) {
        this(layout, replacements, null, body);
    }

    private RowsEventBuilder(
            TableLayout layout, @Nullable Replacement[] replacements, byte @Nullable [] appended, ByteWriter body) {
        this.layout = layout;
        this.columns = layout.columns().subList(0, layout.columns().size() - (appended == null ? 0 : 1));
        this.replacements = replacements;
        this.appended = appended;
        this.body = body;
    }

    /** @param layout has one more column than the old events, a string, to which every image gives this value */
    public static RowsEventBuilder appending(byte[] value, TableLayout layout, ByteWriter body) {
        return new RowsEventBuilder(layout, new Replacement[layout.columns().size()], value, body);
    }

    /**
     * @param rows at a row of the source
     * @param shownAs an update may become the delete of its before image, or the insert of the row that it leaves
     */
    public void begin(RowsEvent source, RowReader rows, RowOperation shownAs) {
        operation = shownAs;
        fromSnapshot = source.isFromSnapshot();
        type = switch (shownAs) {
            case INSERT -> RowsEvent.WRITE;
            case UPDATE -> source.mayHoldPartialJson() ? RowsEvent.PARTIAL_UPDATE : RowsEvent.UPDATE;
            case DELETE -> RowsEvent.DELETE;
        };
        body.reset();
        body.putLittleEndian(source.tableId(), RowsEvent.TABLE_ID_BYTES);
        body.putLittleEndian(source.mayCascadeUnlogged() ? 0 : RowsEvent.NO_FOREIGN_KEY_CHECKS, 2);
        body.putLittleEndian(NO_EXTRA_DATA, 2);
        body.put(TWO_BYTE_COUNT);
        body.putLittleEndian(layout.columns().size(), 2);
        if (shownAs != RowOperation.INSERT) {
            listColumns(rows.before(), rows.before());
        }
        if (shownAs != RowOperation.DELETE) {
            listColumns(rows.after(), shownAs == RowOperation.INSERT ? rows.before() : rows.after());
        }
    }

    /** Adds the reader's current row. */
    public void add(RowReader rows) {
        if (operation != RowOperation.INSERT) {
            image(rows.before(), rows.before());
        }
        if (type == RowsEvent.PARTIAL_UPDATE) {
            listPartialJson(rows.after());
        }
        if (operation != RowOperation.DELETE) {
            image(rows.after(), operation == RowOperation.INSERT ? rows.before() : rows.after());
        }
    }

    public RowsEvent take() {
        RowsEvent event = RowsEvent.parse(type, body.toByteArray(), layout);
        body.reset();
        return fromSnapshot ? event.asSnapshotRows() : event;
    }

    private void listColumns(RowImage row, RowImage fallback) {
        int bitmap = body.length();
        for (int i = 0; i < columns.size(); i++) {
            appendBit(bitmap, i, row.has(columns.get(i)) || fallback.has(columns.get(i)));
        }
        if (appended != null) {
            appendBit(bitmap, columns.size(), true);
        }
    }

    private void listPartialJson(RowImage row) {
        body.put(PARTIAL_JSON_OPTION);
        int bitmap = body.length();
        for (int i = 0, bit = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            if (column.format().storage() == StorageType.JSON) {
                appendBit(bitmap, bit++, row.isPartial(column) && replacements[i] == null);
            }
        }
    }

    private void image(RowImage row, RowImage fallback) {
        int nulls = body.length();
        int bit = 0;
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            RowImage from = row.has(column) ? row : fallback;
            if (from.has(column)) {
                appendBit(nulls, bit++, from.isNull(column));
            }
        }
        if (appended != null) {
            appendBit(nulls, bit, false);
        }
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            RowImage from = row.has(column) ? row : fallback;
            if (from.has(column) && !from.isNull(column)) {
                value(from, column);
            }
        }
        if (appended != null) {
            body.putLittleEndian(
                    appended.length, layout.columns().getLast().format().lengthBytes());
            body.put(appended);
        }
    }

    private void value(RowImage row, Column column) {
        int lengthBytes = column.format().lengthBytes();
        int start = body.extend(lengthBytes);
        Replacement replacement = replacements[column.index()];
        if (replacement != null) {
            replacement.write(row, body);
        } else if (operation == RowOperation.INSERT && row.isPartial(column) && row.hasWholeJson(column)) {
            row.writePatchedJson(column, body);
        } else {
            row.writeStored(column, body);
        }
        int length = body.length() - start - lengthBytes;
        for (int i = 0; i < lengthBytes; i++) {
            body.array()[start + i] = (byte) (length >>> (i * Byte.SIZE));
        }
    }

    private void appendBit(int bitmap, int bit, boolean set) {
        if (bit % Byte.SIZE == 0) {
            body.put(0);
        }
        if (set) {
            body.array()[bitmap + bit / Byte.SIZE] |= (byte) (1 << (bit % Byte.SIZE));
        }
    }
}
