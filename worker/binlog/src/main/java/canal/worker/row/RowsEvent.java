package canal.worker.row;

import static canal.worker.bytes.ByteReader.damaged;

import canal.worker.bytes.ByteReader;
import org.jspecify.annotations.Nullable;

/** A row event whose header has been read, and whose rows have not. It owns its bytes and never changes them. */
public final class RowsEvent {
    private static final int WRITE_V1 = 23;
    private static final int UPDATE_V1 = 24;
    private static final int DELETE_V1 = 25;
    static final int WRITE = 30;
    static final int UPDATE = 31;
    static final int DELETE = 32;
    static final int PARTIAL_UPDATE = 39;
    private static final int COMPRESSED_WRITE_V1 = 166;
    private static final int COMPRESSED_UPDATE_V1 = 167;
    private static final int COMPRESSED_DELETE_V1 = 168;
    private static final int COMPRESSED_WRITE = 169;
    private static final int COMPRESSED_UPDATE = 170;
    private static final int COMPRESSED_DELETE = 171;

    static final int TABLE_ID_BYTES = 6;
    static final int NO_FOREIGN_KEY_CHECKS = 1 << 1;
    /** Since MySQL 9.6, whose foreign-key actions are logged as rows of their own. */
    private static final int CASCADES_LOGGED = 1 << 4;

    private final int type;
    private final RowOperation operation;
    private final byte[] body;
    private final TableLayout layout;
    private final long tableId;
    private final int flags;
    private final int firstBitmap;
    private final int lastBitmap;
    private final int rows;
    private final boolean copied;
    private final @Nullable Part part;

    /** Some of an event's rows: those that start at the offsets from one index up to another. */
    static final class Part {
        /** All rows of the event, inflated. */
        final byte[] bytes;

        /** An update may be shown as the delete of its before image, or as the insert of its after image. */
        RowOperation shownAs;

        int[] offsets;
        int from;
        int to;

        Part(RowOperation shownAs, byte[] bytes, int[] offsets) {
            this.shownAs = shownAs;
            this.bytes = bytes;
            this.offsets = offsets;
            this.to = offsets.length;
        }
    }

    private RowsEvent(
            int type, RowOperation operation, byte[] body, TableLayout layout, boolean copied, @Nullable Part part) {
        this.copied = copied;
        this.part = part;
        this.type = type;
        this.operation = operation;
        this.body = body;
        this.layout = layout;
        var in = new ByteReader(body);
        tableId = in.unsigned(TABLE_ID_BYTES);
        flags = in.u16();
        if (type >= COMPRESSED_WRITE || (type >= WRITE && type <= PARTIAL_UPDATE)) {
            in.skip(in.u16() - 2L); // Version 2's extra data, whose length counts itself.
        }
        long columns = in.packed();
        if (columns != layout.columns().size()) {
            throw damaged("a row event of %s has %d columns, and its table map has %d"
                    .formatted(layout.name(), columns, layout.columns().size()));
        }
        firstBitmap = in.position();
        in.skip(operation == RowOperation.UPDATE ? Math.ceilDiv(columns, Byte.SIZE) : 0);
        lastBitmap = in.position();
        in.skip(Math.ceilDiv(columns, Byte.SIZE));
        rows = in.position();
    }

    /** @param body the event without its header and checksum */
    public static RowsEvent parse(int eventType, byte[] body, TableLayout layout) {
        RowOperation operation = operationOf(eventType);
        if (operation == null) {
            throw new IllegalArgumentException("event type " + eventType + " holds no rows");
        }
        return new RowsEvent(eventType, operation, body, layout, false, null);
    }

    static RowsEvent ofSnapshot(byte[] body, TableLayout layout) {
        return new RowsEvent(WRITE_V1, RowOperation.INSERT, body, layout, true, null);
    }

    /** Null unless it is the type of a row event. */
    public static @Nullable RowOperation operationOf(int eventType) {
        return switch (eventType) {
            case WRITE_V1, WRITE, COMPRESSED_WRITE_V1, COMPRESSED_WRITE -> RowOperation.INSERT;
            case UPDATE_V1, UPDATE, PARTIAL_UPDATE, COMPRESSED_UPDATE_V1, COMPRESSED_UPDATE -> RowOperation.UPDATE;
            case DELETE_V1, DELETE, COMPRESSED_DELETE_V1, COMPRESSED_DELETE -> RowOperation.DELETE;
            default -> null;
        };
    }

    public RowOperation operation() {
        return part == null ? operation : part.shownAs;
    }

    public TableLayout layout() {
        return layout;
    }

    /** Whether its rows come from a snapshot of the table, and not from the binlog. */
    public boolean isFromSnapshot() {
        return copied;
    }

    /** The same rows, marked as part of a snapshot. */
    public RowsEvent asSnapshotRows() {
        return new RowsEvent(type, operation, body, layout, true, part);
    }

    /** The same rows, under a layout with the same columns. */
    public RowsEvent readAs(TableLayout other) {
        return new RowsEvent(type, operation, body, other, copied, part);
    }

    public long tableId() {
        return tableId;
    }

    /** Whether foreign keys were in force, and may have changed other rows with no trace in the log. */
    public boolean mayCascadeUnlogged() {
        return mayCascadeUnlogged(flags);
    }

    /** The same for an event's body, which needs no layout. */
    public static boolean mayCascadeUnlogged(byte[] body) {
        var in = new ByteReader(body);
        in.skip(TABLE_ID_BYTES);
        return mayCascadeUnlogged(in.u16());
    }

    private static boolean mayCascadeUnlogged(int flags) {
        return (flags & (NO_FOREIGN_KEY_CHECKS | CASCADES_LOGGED)) == 0;
    }

    /** How many bytes of memory the event retains. */
    public int size() {
        return body.length;
    }

    RowsEvent narrowedTo(Part chosen) {
        return new RowsEvent(type, operation, body, layout, copied, chosen);
    }

    @Nullable
    Part part() {
        return part;
    }

    RowOperation loggedOperation() {
        return operation;
    }

    /** Not a copy, and not to be changed. */
    public byte[] body() {
        return body;
    }

    /** Where the bitmap of the columns in each before image starts. */
    int beforeBitmap() {
        return firstBitmap;
    }

    int afterBitmap() {
        return lastBitmap;
    }

    /** Where the rows start in the body. */
    public int rowsOffset() {
        return rows;
    }

    boolean isCompressed() {
        return type >= COMPRESSED_WRITE_V1;
    }

    boolean mayHoldPartialJson() {
        return type == PARTIAL_UPDATE;
    }
}
