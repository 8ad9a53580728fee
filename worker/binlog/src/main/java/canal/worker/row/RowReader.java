package canal.worker.row;

import static canal.worker.bytes.ByteReader.damaged;

import canal.worker.bytes.ByteReader;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Zlib;
import canal.worker.row.value.TextValueWriter;
import canal.worker.row.value.ValueDecoder;
import java.time.ZoneId;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Walks the rows of one event after another, reusing its two images. It belongs to one thread. */
public final class RowReader {
    private static final byte[] NO_BYTES = {};
    private static final int PARTIAL_JSON_OPTION = 1;

    private final RowImage before;
    private final RowImage after;

    private RowOperation operation = RowOperation.INSERT;
    private boolean mayHoldPartialJson;
    private byte[] bytes = NO_BYTES;
    private int start;
    private int row;
    private int position;
    private int rowsRead;
    /** The rows to read, if not all. */
    private int @Nullable [] chosen;

    private int firstChosen;
    private int chosenCount;

    /** @param zone in which a TIMESTAMP is shown */
    public RowReader(ZoneId zone) {
        var values = new TextValueWriter(zone);
        var decoder = new ValueDecoder(zone);
        before = new RowImage(decoder, values, null);
        after = new RowImage(decoder, values, before);
    }

    /** Moves to just before the event's first row. */
    public void open(RowsEvent event) {
        byte[] body = event.body();
        operation = event.operation();
        mayHoldPartialJson = event.mayHoldPartialJson();
        RowsEvent.Part part = event.part();
        if (part == null) {
            bytes = event.isCompressed() ? Zlib.inflate(body, event.rowsOffset(), body.length) : body;
            chosen = null;
        } else {
            bytes = part.bytes;
            chosen = part.offsets;
            firstChosen = part.from;
            chosenCount = part.to - part.from;
        }
        start = event.isCompressed() ? 0 : event.rowsOffset();
        RowOperation logged = event.loggedOperation();
        before.open(event, logged == RowOperation.INSERT ? RowImage.NO_BITMAP : event.beforeBitmap(), bytes);
        after.open(event, logged == RowOperation.DELETE ? RowImage.NO_BITMAP : event.afterBitmap(), bytes);
        if (operation != logged) {
            (operation == RowOperation.INSERT ? before : after).hide();
        }
        rewind();
    }

    /** The event that is open, with only the rows at these {@linkplain #offset offsets}. */
    public RowsEvent part(RowsEvent event, RowOperation shownAs, int[] offsets) {
        return event.narrowedTo(new RowsEvent.Part(shownAs, bytes, offsets));
    }

    /** A view of the event that is open, which can show one run of its rows after another. */
    public RowWindow window(RowsEvent event) {
        return new RowWindow(event, bytes);
    }

    public void rewind() {
        position = start;
        rowsRead = 0;
    }

    /** Drops the references to the event, which may be huge. */
    public void release() {
        bytes = NO_BYTES;
        before.release();
        after.release();
    }

    /** Moves to the next row, if there is one. */
    public boolean next() {
        if (chosen != null) {
            if (rowsRead == chosenCount) {
                return false;
            }
            moveTo(chosen[firstChosen + rowsRead++]);
            return true;
        }
        if (position == bytes.length) {
            row = position;
            // Under MINIMAL images, a row that sets no column is logged as no bytes at all.
            boolean rowOfDefaults = rowsRead == 0 && operation == RowOperation.INSERT && after.isEmpty();
            rowsRead += rowOfDefaults ? 1 : 0;
            return rowOfDefaults;
        }
        moveTo(position);
        if (position == row) {
            throw damaged("a row event has data but no columns");
        }
        rowsRead++;
        return true;
    }

    /** Where the current row starts. */
    public int offset() {
        return row;
    }

    public void moveTo(int offset) {
        row = offset;
        position = before.locate(offset);
        position = mayHoldPartialJson ? locatePartialAfter() : after.locate(position);
    }

    public int rowsRead() {
        return rowsRead;
    }

    /** The bytes that the event's rows take, once inflated, or 0 for a part, whose size is not known. */
    public int size() {
        return chosen == null ? bytes.length - start : 0;
    }

    /** Empty for an insert. */
    public RowImage before() {
        return before;
    }

    /** Empty for a delete. */
    public RowImage after() {
        return after;
    }

    /**
     * Whether a column of the after image has another value than before, or was not in the before image.
     *
     * @param scratch is written to, and left as it was
     */
    public boolean changed(Column column, ByteWriter scratch) {
        if (operation == RowOperation.INSERT || !before.has(column) || before.isNull(column) != after.isNull(column)) {
            return true;
        }
        if (after.isNull(column) || after.hasSameBytes(column, before)) {
            return false;
        }
        return !column.format().hasManySpellings() || !hasSameText(column, scratch);
    }

    private boolean hasSameText(Column column, ByteWriter scratch) {
        int first = scratch.length();
        before.writeText(column, scratch);
        int second = scratch.length();
        after.writeText(column, scratch);
        boolean same = Arrays.equals(scratch.array(), first, second, scratch.array(), second, scratch.length());
        scratch.truncate(first);
        return same;
    }

    private int locatePartialAfter() {
        var in = new ByteReader(bytes, position, bytes.length - position);
        long options = in.packed();
        if ((options & ~PARTIAL_JSON_OPTION) != 0) {
            throw damaged("a row has the unknown value options " + options);
        }
        return options == 0 ? after.locate(in.position()) : after.locateWithPartialJson(in.position());
    }
}
