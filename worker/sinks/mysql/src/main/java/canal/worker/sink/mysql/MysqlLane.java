package canal.worker.sink.mysql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import canal.worker.sink.parallel.Lane;
import java.util.List;

/** Writes a wave's groups over one connection. Its rows must fail by {@link #refusal}. */
final class MysqlLane implements Lane<Row> {
    private final TargetConnection target;
    private final StatementBatch statements;
    private final RowStatements rows;
    private final BookmarkRow bookmark;
    private boolean inTransaction;

    MysqlLane(TargetConnection target, StatementBatch statements, BookmarkRow bookmark) {
        this.target = target;
        this.statements = statements;
        this.rows = new RowStatements(statements);
        this.bookmark = bookmark;
    }

    /** A successor raises the epoch and then ends those that hold a lock. So it is the lock first here, and then the epoch. */
    static MysqlLane open(MysqlSettings settings, String streamId, int number, BookmarkRow bookmark) {
        var target = new TargetConnection(settings.target());
        try {
            LaneLocks.take(streamId, number, target);
            bookmark.requireOurs(target);
            return new MysqlLane(target, new StatementBatch(target), bookmark);
        } catch (RuntimeException | Error e) {
            target.close();
            throw e;
        }
    }

    /** Nobody reads it, since the main connection tries the row again. */
    static Problem refusal(String why) {
        return new Problem(Reason.CHANGE_NOT_APPLIED, why);
    }

    @Override
    public boolean write(List<Row> early) {
        return attempt(early, statements::send);
    }

    @Override
    public boolean commit(List<Row> late, SinkBookmark reached) {
        return attempt(late, () -> {
            statements.add(bookmark.moveTo(reached), 1, bookmark::notMoved);
            statements.commit();
            inTransaction = false;
        });
    }

    @Override
    public void rollback() {
        statements.discard();
        target.execute("ROLLBACK");
        inTransaction = false;
    }

    @Override
    public void close() {
        target.close();
    }

    private boolean attempt(List<Row> changes, Runnable ending) {
        try {
            if (!inTransaction) {
                inTransaction = true;
                statements.add("BEGIN");
            }
            changes.forEach(rows::hold);
            ending.run();
            return true;
        } catch (Problem problem) {
            if (problem.reason() != Reason.CHANGE_NOT_APPLIED) {
                throw problem;
            }
            var _ = target.takeWords();
            rollback();
            return false;
        }
    }
}
