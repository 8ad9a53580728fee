package canal.worker.snapshot;

import canal.worker.binlog.SnapshotProgress;
import canal.worker.filter.TableFilter;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A request to snapshot some tables. It is carried out once for each name.
 *
 * @param tables only captured ones
 * @param bounds filters that each match all of those tables, and perhaps more
 * @param rows null unless it wants only some rows of those tables
 */
public record SnapshotRequest(
        String name,
        Predicate<TableName> tables,
        List<TableFilter> bounds,
        @Nullable Map<TableName, ChosenRows> rows) {
    /** No operation can have this name. */
    public static final String INITIAL = "Initial";

    public SnapshotRequest(String name, Predicate<TableName> tables, List<TableFilter> bounds) {
        this(name, tables, bounds, null);
    }

    ChosenRows rowsOf(SnapshotProgress.Table table) {
        return rows == null ? ChosenRows.ALL : rows.getOrDefault(nameOf(table), ChosenRows.ALL);
    }

    boolean wants(SnapshotProgress.Table table) {
        return tables.test(nameOf(table));
    }

    static TableName nameOf(SnapshotProgress.Table table) {
        return new TableName(table.schema(), table.name());
    }

    static SnapshotProgress.Table tableOf(TableName name) {
        return new SnapshotProgress.Table(name.schema(), name.table());
    }
}
