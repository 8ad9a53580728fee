package canal.worker.sink.mysql;

import canal.worker.binlog.BinlogPosition;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.QualifiedName;

/** Names a row that cannot be applied by its binlog position. Its key goes only to the worker's log. */
record RowFailures(TargetConnection target) {
    /** @param number of the row in its event, from 1 */
    Problem of(
            ApplyInstruction.Rows event,
            TargetTable table,
            SqlRowValues row,
            int number,
            BinlogPosition transaction,
            String why) {
        String what = switch (event.operation()) {
            case INSERT -> "insert into";
            case UPDATE -> "update of";
            case DELETE -> "delete from";
        };
        String name = SqlText.shown(table.name());
        if (ServerErrorRedactor.isAboutLocks(why)) {
            return locked(name, why);
        }
        String key = table.keyOf(row);
        if (!key.isEmpty()) {
            target.withhold("The row is that of the %s %s (%s).".formatted(what, name, key));
        }
        String position = event.offset() == ApplyInstruction.SNAPSHOT
                ? "a copied row"
                : "row %d of the event at offset %d, in the transaction at %s"
                        .formatted(number, event.offset(), transaction);
        boolean differs = why.equals(StatementBatch.NO_SUCH_ROW)
                || why.endsWith("such rows")
                || why.startsWith("error 1062")
                || why.startsWith(ConflictResolver.OTHER_VALUES);
        return new Problem(
                Reason.CHANGE_NOT_APPLIED,
                "The %s %s cannot be applied to %s: %s. It is %s%s. Put that right in the target, and the stream goes on.%s"
                        .formatted(
                                what,
                                name,
                                target.address(),
                                why,
                                position,
                                key.isEmpty() ? "" : ", and the worker's log has its key",
                                differs
                                        ? " Or add a backfill of %s to spec.operations, which repairs the table. If the target has rows there that the source lacks, empty that table first. If the target has other writers, conflicts.resolve can settle such changes in tables with a primary key."
                                                .formatted(SqlText.shown(table.source()))
                                        : ""));
    }

    Problem ofCascade(QualifiedName child, BinlogPosition transaction, String why) {
        return ServerErrorRedactor.isAboutLocks(why)
                ? locked(SqlText.shown(child), why)
                : new Problem(
                        Reason.CHANGE_NOT_APPLIED,
                        "A cascade into %s, of the transaction at %s, cannot be applied to %s: %s. Put that right in the target, and the stream goes on."
                                .formatted(SqlText.shown(child), transaction, target.address(), why));
    }

    private Problem locked(String table, String why) {
        return new Problem(
                Reason.SINK_FAILED,
                "Another session of %s holds a lock on %s (%s). The stream goes on when it has let go."
                        .formatted(target.address(), table, why));
    }
}
