package canal.worker.snapshot;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import canal.worker.bytes.ByteReader;
import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.SnapshotEventBuilder;
import canal.worker.row.value.JsonPacker;
import canal.worker.row.value.StorageType;
import canal.worker.row.value.ValuePacker;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Packs all rows of a table with no key into {@link ChunkEvent}s as they arrive. A row cannot be looked up again, so
 * the SELECT itself asks for the JSON types that {@link JsonTypeProbe} would query afterwards.
 */
final class KeylessRows {
    /**
     * The limit for each column. At any further path a number is assumed to be a double, which can only change how it
     * is printed.
     */
    private static final int MAX_AMBIGUOUS_PATHS = 1000;

    private final SnapshotSession session;
    private final SourceTable table;
    private final SnapshotSettings settings;
    private final ChunkFetcher.ScanControl control;
    private final SnapshotEventBuilder part;
    private final ValuePacker packer;

    /** For each JSON column that has any, the paths whose types precede its value, each with its index among them. */
    private final IdentityHashMap<Column, Map<String, Integer>> ambiguousPaths = new IdentityHashMap<>();

    // For the current value.
    private Map<String, Integer> paths = Map.of();
    private String[] types = {};

    private boolean begun;
    private int rows;

    /** Looks through the table's JSON columns, if it has any. */
    KeylessRows(
            SnapshotSession session, SourceTable table, SnapshotSettings settings, ChunkFetcher.ScanControl control) {
        this.session = session;
        this.table = table;
        this.settings = settings;
        this.control = control;
        this.part = new SnapshotEventBuilder(table.layout());
        this.packer = new ValuePacker(new JsonPacker(session.doublesHaveFractions(), this::typeAt));
        table.layout().columns().stream()
                .filter(column -> column.delivered() && column.format().storage() == StorageType.JSON)
                .forEach(this::findAmbiguousPaths);
    }

    /** @param onAnswer runs once the server has begun to answer, before any event */
    void scan(Runnable onAnswer, Consumer<ChunkEvent> out) {
        String list = table.layout().columns().stream().map(this::selected).collect(joining(", "));
        int maxRows = settings.chunkRows();
        session.connection()
                .forEachRawRow("SELECT %s FROM %s".formatted(list, table.from()), settings.maxRowBytes(), (row, _) -> {
                    if (!begun) {
                        begun = true;
                        onAnswer.run();
                    }
                    // Not at once, because the row may be huge, and is in memory twice until this returns.
                    if (part.size() >= ChunkEvent.BYTES || rows >= maxRows) {
                        closePart(out);
                    }
                    pack(row);
                });
        if (begun) {
            closePart(out);
        } else {
            onAnswer.run();
        }
    }

    private void closePart(Consumer<ChunkEvent> out) {
        control.requireWanted();
        var full = new ChunkEvent(part.take(), rows, List.of());
        rows = 0;
        out.accept(full);
    }

    private String selected(Column column) {
        String value = SourceTable.selected(column, column.delivered());
        Map<String, Integer> ambiguous = ambiguousPaths.get(column);
        return ambiguous == null
                ? value
                : "CONCAT_WS(',', %s), %s".formatted(JsonTypeProbe.types(column, ambiguous.keySet().stream()), value);
    }

    private void pack(byte[] row) {
        var cells = new ByteReader(row);
        List<Column> columns = table.layout().columns();
        part.beginRow();
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            paths = ambiguousPaths.getOrDefault(column, Map.of());
            if (!paths.isEmpty()) {
                int from = ResultRowReader.skip(row, cells);
                types = new String(row, from, cells.position() - from, US_ASCII).split(",", -1);
            }
            int from = ResultRowReader.skip(row, cells);
            if (from == ResultRowReader.NULL) {
                part.putNull(column);
            } else {
                part.putSelected(column, packer, row, from, cells.position());
            }
        }
        rows++;
    }

    private String typeAt(String path) {
        Integer index = paths.get(path);
        return index == null ? "" : types[index];
    }

    private void findAmbiguousPaths(Column column) {
        var found = new LinkedHashMap<String, Integer>();
        var scratch = new ByteWriter();
        var json = new JsonPacker(session.doublesHaveFractions(), path -> {
            if (found.size() < MAX_AMBIGUOUS_PATHS) {
                found.putIfAbsent(path, found.size());
            }
            return "";
        });
        String query = "SELECT %s FROM %s".formatted(SourceTable.selected(column, true), table.from());
        session.connection().forEachRawRow(query, settings.maxRowBytes(), (row, length) -> {
            control.requireWanted();
            int from = ResultRowReader.skip(row, new ByteReader(row));
            if (from != ResultRowReader.NULL) {
                scratch.reset();
                json.pack(row, from, length, scratch);
            }
        });
        if (!found.isEmpty()) {
            ambiguousPaths.put(column, found);
        }
    }
}
