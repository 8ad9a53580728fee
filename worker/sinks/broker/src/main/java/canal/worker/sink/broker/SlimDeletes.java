package canal.worker.sink.broker;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableTraits;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Makes the delete of a row whose old values fit no message, with its key and fewer of the others. */
final class SlimDeletes {
    private static final int DELETE_ROWS_V1 = 25;
    private static final int TABLE_ID_AND_FLAGS_BYTES = 8;
    private static final int TWO_BYTE_COUNT = 252;
    private static final int SMALL_BYTES = 255;

    private enum Value {
        KEPT,
        ABSENT,
        NULL,
        EMPTY
    }

    private final TableLayout layout;
    private final List<Column> key;

    SlimDeletes(TableLayout layout) {
        this.layout = layout;
        TableTraits.UniqueKey standIn = layout.traits().uniqueKey();
        List<Column> columns = layout.columns().stream()
                .filter(column -> column.isKey()
                        || (standIn != null && standIn.columns().stream().anyMatch(column.name()::equalsIgnoreCase)))
                .toList();
        this.key = columns.stream().allMatch(Column::delivered) ? columns : List.of();
    }

    boolean hasKey() {
        return !key.isEmpty();
    }

    boolean changesKey(RowReader update) {
        var scratch = new ByteWriter();
        return key.stream().anyMatch(column -> update.after().has(column) && update.changed(column, scratch));
    }

    /**
     * From the one that says the most to the one that says the least. The first two leave columns out, as a MINIMAL image
     * does. The others are for formats that need every column.
     */
    Stream<RowsEvent> of(RowImage old) {
        return Stream.<Function<Column, Value>>of(
                        column -> isLarge(column, old) ? Value.ABSENT : Value.KEPT,
                        _ -> Value.ABSENT,
                        column -> isLarge(column, old) ? blank(column) : Value.KEPT,
                        column -> column.nullable() || isLarge(column, old) ? blank(column) : Value.KEPT)
                .map(others -> delete(old, others));
    }

    private RowsEvent delete(RowImage old, Function<Column, Value> others) {
        var present = new BitSet();
        var nulls = new BitSet();
        var values = new ByteWriter();
        int count = 0;
        for (Column column : layout.columns()) {
            Value value = !old.has(column) ? Value.ABSENT : key.contains(column) ? Value.KEPT : others.apply(column);
            if (value == Value.ABSENT) {
                continue;
            }
            present.set(column.index());
            if (value == Value.NULL || old.isNull(column)) {
                nulls.set(count);
            } else {
                byte[] stored = value == Value.EMPTY ? new byte[0] : old.stored(column);
                values.putLittleEndian(stored.length, column.format().lengthBytes());
                values.put(stored);
            }
            count++;
        }
        var body = new ByteWriter();
        body.putLittleEndian(0, TABLE_ID_AND_FLAGS_BYTES);
        body.put(TWO_BYTE_COUNT);
        body.putLittleEndian(layout.columns().size(), Short.BYTES);
        putBitmap(present, layout.columns().size(), body);
        putBitmap(nulls, count, body);
        body.put(values.array(), 0, values.length());
        return RowsEvent.parse(DELETE_ROWS_V1, body.toByteArray(), layout);
    }

    private static boolean isLarge(Column column, RowImage row) {
        return !row.isNull(column) && row.storedSize(column) > SMALL_BYTES;
    }

    private static Value blank(Column column) {
        return column.nullable() ? Value.NULL : Value.EMPTY;
    }

    private static void putBitmap(BitSet bits, int length, ByteWriter out) {
        out.put(Arrays.copyOf(bits.toByteArray(), Math.ceilDiv(length, Byte.SIZE)));
    }
}
