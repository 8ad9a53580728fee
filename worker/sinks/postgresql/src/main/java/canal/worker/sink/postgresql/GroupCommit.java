package canal.worker.sink.postgresql;

import canal.worker.sink.SinkBookmark;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.rows.RowGroup;
import canal.worker.sink.postgresql.server.BookmarkRow;
import canal.worker.sink.postgresql.server.TargetConnection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Writes and commits one group. The rows that are independent of earlier groups are written at once. The others and the
 * commit wait for its turn, which comes when the group before it is committed.
 */
record GroupCommit(
        RowGroup rows, SinkBookmark reached, CompletableFuture<?> turn, TargetConnection target, BookmarkRow bookmark) {
    /**
     * An earlier group may wait for this one's locks, as when somebody's ALTER is queued between the two. PostgreSQL cannot
     * see that deadlock, since this group waits outside it.
     */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    /** @param earlier the groups that may not be committed yet */
    void run(List<RowGroup> earlier) throws InterruptedException, ExecutionException {
        RowGroup.Independent ahead = turn.isDone() ? new RowGroup.Independent() : rows.independentOf(earlier);
        if (!ahead.isEmpty() && !writeAhead(ahead)) {
            target.rollback();
            ahead = new RowGroup.Independent();
        }
        turn.get();
        target.begin();
        rows.sendExcept(ahead, target);
        if (ahead.isEmpty() || !rows.isAll(ahead)) {
            rows.checkTables(target);
        }
        bookmark.commit(reached, target);
    }

    /** Returns whether they are written, and the turn has come. */
    private boolean writeAhead(RowGroup.Independent ahead) throws InterruptedException, ExecutionException {
        try {
            target.begin();
            rows.send(ahead, target);
            if (rows.isAll(ahead)) {
                rows.checkTables(target);
            }
            target.send();
            turn.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (Refusal | TimeoutException _) {
            // Only a refusal in its turn counts.
            return false;
        }
    }
}
