package canal.worker.sink.mysql;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Holds changes of one target transaction back, and lets them go table by table, in an order in which many can share a
 * statement. Nobody sees that order, since they commit together and no trigger watches.
 */
final class PendingRows {
    /** Each takes a few hundred bytes of heap, however short its row. */
    static final int MAX_ROWS = 25_000;

    private final Map<QualifiedName, TableStages> tables = new LinkedHashMap<>();
    private final Consumer<Row> writing;
    private int rows;

    PendingRows(Consumer<Row> writing) {
        this.writing = writing;
    }

    /** Whether nothing but the keys of its own table ties the change to its place. */
    static boolean takes(Row row) {
        TargetTable table = row.table();
        if (row.event().inDoubt() || table.triggers() == TargetTable.Triggers.HARMLESS || table.isSequence()) {
            return false;
        }
        return !table.mayReorder() || table.keys().isWhole(row.first());
    }

    /** Whether it holds rows for that table of the target's that have other columns. */
    boolean hasUnlike(TargetTable table) {
        TableStages stages = tables.get(table.name());
        return stages != null && !stages.isFor(table);
    }

    void add(Row row) {
        tables.computeIfAbsent(row.table().name(), _ -> new TableStages(row.table()))
                .add(row);
        rows++;
    }

    boolean isFull() {
        return rows >= MAX_ROWS;
    }

    /** Call it once. */
    void write() {
        tables.values().forEach(stages -> stages.forEach(writing));
    }
}
