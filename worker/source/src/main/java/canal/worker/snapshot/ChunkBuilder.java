package canal.worker.snapshot;

import canal.worker.bytes.ByteReader;
import canal.worker.bytes.ByteWriter;
import canal.worker.mysql.QueryRunner;
import canal.worker.row.Column;
import canal.worker.row.RowReader;
import canal.worker.row.SnapshotEventBuilder;
import canal.worker.row.TableLayout;
import canal.worker.row.value.JsonPacker;
import canal.worker.row.value.ValuePacker;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Packs the rows of one SELECT into {@link ChunkEvent}s as they arrive. */
final class ChunkBuilder {

    private final TableLayout layout;
    private final ChunkPages pages;
    private final List<Column> columns;
    private final List<Column> keyColumns;
    private final SnapshotEventBuilder part;
    private final SnapshotEventBuilder keyOnly;
    private final JsonTypeProbe jsonProbe;
    private final ValuePacker packer;
    private final KeyValues keys = new KeyValues();
    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private final List<ChunkEvent> parts = new ArrayList<>();
    private int rows;
    private int rowsInPart;
    private long bytesInParts;

    /** The last row while its event has room, and then only its key, since the row may be huge. */
    private final ByteWriter lastRow = new ByteWriter();

    private List<String> keyOfFullPart = List.of();

    ChunkBuilder(ScanKey key, boolean doublesHaveFractions, ChunkPages pages) {
        this.pages = pages;
        layout = key.layout();
        columns = key.layout().columns();
        keyColumns = key.columns();
        part = new SnapshotEventBuilder(key.layout());
        keyOnly = new SnapshotEventBuilder(key.layout());
        jsonProbe = new JsonTypeProbe(key, doublesHaveFractions);
        packer = new ValuePacker(new JsonPacker(doublesHaveFractions, jsonProbe::note));
    }

    int rows() {
        return rows;
    }

    long bytes() {
        return bytesInParts + part.size() + jsonProbe.bytes();
    }

    /** @param row lent, and perhaps longer than the row */
    void add(byte[] row, int length) {
        if (!keyOfFullPart.isEmpty()) {
            closePart(keyOfFullPart);
        }
        pack(row, part, _ -> true);
        rows++;
        rowsInPart++;
        boolean full = part.size() >= ChunkEvent.BYTES;
        keyOfFullPart = full ? keyOf(row) : List.of();
        lastRow.reset();
        lastRow.put(row, 0, full ? 0 : length);
        if (jsonProbe.awaitKey()) {
            jsonProbe.setKey(keyOf(row));
        }
    }

    /** Call it in the SELECT's transaction, because it may run further queries there. */
    List<ChunkEvent> finish(QueryRunner queries, String from) {
        if (rowsInPart > 0) {
            closePart(keyOfFullPart.isEmpty() ? keyOf(lastRow.array()) : keyOfFullPart);
        }
        return jsonProbe.resolve(queries, from).applyTo(parts).orElseThrow();
    }

    private void closePart(List<String> lastKey) {
        bytesInParts += part.size();
        parts.add(pages.keep(part, layout, rowsInPart, lastKey));
        rowsInPart = 0;
    }

    private List<String> keyOf(byte[] row) {
        pack(row, keyOnly, keyColumns::contains);
        reader.open(keyOnly.take());
        reader.next();
        return keys.of(keyColumns, reader.after());
    }

    private void pack(byte[] row, SnapshotEventBuilder into, Predicate<Column> wanted) {
        var cells = new ByteReader(row);
        into.beginRow();
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            int from = ResultRowReader.skip(row, cells);
            if (from == ResultRowReader.NULL || !wanted.test(column)) {
                into.putNull(column);
            } else {
                into.putSelected(column, packer, row, from, cells.position());
                jsonProbe.endValue(column, row, from, cells.position());
            }
        }
    }
}
