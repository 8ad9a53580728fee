package canal.worker.snapshot;

import canal.worker.binlog.CopyProgress;
import canal.worker.schema.TableName;
import java.util.function.Predicate;

/**
 * Tables to copy, once under this name.
 *
 * @param tables only captured ones
 */
public record Request(String name, Predicate<TableName> tables) {
    /** No operation can have this name. */
    public static final String INITIAL = "Initial";

    boolean wants(CopyProgress.Table table) {
        return tables.test(new TableName(table.schema(), table.name()));
    }
}
