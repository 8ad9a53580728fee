package canal.worker.row;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.value.ValuePacker;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;

/** Gathers rows that were read from a table into events, as though they had been inserted. For one thread. */
public final class SnapshotEventBuilder {
    private final TableLayout layout;
    private final ByteWriter body = new ByteWriter();
    private final int bitmapBytes;
    private int nullBitmap;

    /** @param layout made from {@link TableMap#describing} */
    public SnapshotEventBuilder(TableLayout layout) {
        this.layout = layout;
        this.bitmapBytes = Math.ceilDiv(layout.columns().size(), Byte.SIZE);
        begin();
    }

    /** The bytes of the event so far. */
    public int size() {
        return body.length();
    }

    /** Every column must follow, in order. */
    public void beginRow() {
        nullBitmap = fill(0);
    }

    public void putNull(Column column) {
        body.array()[nullBitmap + column.index() / Byte.SIZE] |= (byte) (1 << (column.index() % Byte.SIZE));
    }

    /** Takes a value as a SELECT gives it. */
    public void putSelected(Column column, ValuePacker packer, byte[] text, int from, int to) {
        int lengthBytes = column.format().lengthBytes();
        int start = body.extend(lengthBytes);
        packer.pack(column.format(), text, from, to, body);
        int length = body.length() - start - lengthBytes;
        for (int i = 0; i < lengthBytes; i++) {
            body.array()[start + i] = (byte) (length >>> (i * Byte.SIZE));
        }
    }

    /** Takes a value as {@link RowImage#stored} gives it. */
    public void putStored(Column column, byte[] value) {
        body.putLittleEndian(value.length, column.format().lengthBytes());
        body.put(value);
    }

    /** Gives the rows so far, and begins another event. */
    public RowsEvent take() {
        RowsEvent event = RowsEvent.ofSnapshot(body.toByteArray(), layout);
        body.reset();
        begin();
        return event;
    }

    /** As {@link #take}, but lends out the event's bytes and their number, from which {@link #eventOf} makes it. */
    public void drainTo(ObjIntConsumer<byte[]> keeper) {
        keeper.accept(body.array(), body.length());
        body.reset();
        begin();
    }

    public static RowsEvent eventOf(byte[] bytes, TableLayout layout) {
        return RowsEvent.ofSnapshot(bytes, layout);
    }

    private void begin() {
        body.putLittleEndian(0, RowsEvent.TABLE_ID_BYTES);
        body.putLittleEndian(RowsEvent.NO_FOREIGN_KEY_CHECKS, 2);
        body.put(252); // A count of two bytes follows.
        body.putLittleEndian(layout.columns().size(), 2);
        fill(0xFF);
    }

    private int fill(int bits) {
        int start = body.extend(bitmapBytes);
        Arrays.fill(body.array(), start, body.length(), (byte) bits);
        return start;
    }
}
