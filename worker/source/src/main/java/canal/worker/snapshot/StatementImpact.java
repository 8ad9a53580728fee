package canal.worker.snapshot;

import canal.worker.binlog.QueryEvent;
import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.StatementClassifier;
import canal.worker.schema.TableName;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Says what a logged statement means for a snapshot. Only the reader's thread uses it. */
record StatementImpact(SnapshotPlan snapshotPlan, UnaryOperator<TableName> storedName) {
    private static final Set<LoggedStatement.Kind> DML = EnumSet.of(
            LoggedStatement.Kind.INSERT,
            LoggedStatement.Kind.REPLACE,
            LoggedStatement.Kind.UPDATE,
            LoggedStatement.Kind.DELETE);

    /** Whether it ends the reading of the current table. */
    boolean resets(QueryEvent event) {
        LoggedStatement statement = StatementClassifier.describe(event);
        return movesWantedRows(statement)
                || mayAlter(statement, snapshotPlan.tableProgress().table());
    }

    boolean movesWantedRows(LoggedStatement statement) {
        SnapshotRequest request = snapshotPlan.request();
        return switch (statement.kind()) {
            case RENAME, ALTER_TABLE, MINOR_ALTER_TABLE, CREATE_INDEX, DROP_INDEX ->
                request != null
                        && statement.targets().size() > 1
                        && targetsOf(statement).stream().anyMatch(request::wants);
            default -> false;
        };
    }

    boolean mayAlter(LoggedStatement statement, Table table) {
        List<Table> targets = targetsOf(statement);
        return !DML.contains(statement.kind())
                && (targets.isEmpty() || targets.contains(table) || targets.contains(new Table(table.schema(), "")));
    }

    List<Table> targetsOf(LoggedStatement statement) {
        return statement.targets().stream().map(this::tableOf).toList();
    }

    Table tableOf(TableName name) {
        return SnapshotRequest.tableOf(storedName.apply(name));
    }
}
