package canal.worker.sink;

import canal.worker.buffer.Batch;
import canal.worker.buffer.GroupCursor;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Has a batch that the target refused applied again row by row, and reports only the failure of that attempt. */
final class RowByRowRetry implements RetryStrategy {
    private static final Set<Reason> ABOUT_A_CHANGE = Set.of(
            Reason.CHANGE_NOT_APPLIED,
            Reason.SHARD_KEYS_COLLIDE,
            Reason.SHARDS_DIVERGED,
            Reason.TOO_MANY_DEAD_LETTERS,
            Reason.ROWS_NOT_LOGGED,
            Reason.CASCADES_NOT_LOGGED);

    /** With a commit for each transaction, a large batch would take long enough to look stuck. */
    private static final long MAX_ROW_BY_ROW_BYTES = 1024 * 1024;

    private final RunnerSettings settings;

    /** The end of the refused batch. The problem lasts until the stream passes it, however often it reconnects. */
    private @Nullable GroupCursor refusedUpTo;

    RowByRowRetry(RunnerSettings settings) {
        this.settings = settings;
    }

    @Override
    public long batchBytes() {
        return isRowByRow() ? Math.min(settings.batchBytes(), MAX_ROW_BY_ROW_BYTES) : settings.batchBytes();
    }

    @Override
    public int batchesInFlight() {
        return settings.batchesInFlight();
    }

    @Override
    public boolean isRowByRow() {
        return refusedUpTo != null;
    }

    @Override
    public boolean onFailure(Problem problem, @Nullable Batch failed) {
        if (failed == null || !ABOUT_A_CHANGE.contains(problem.reason())) {
            return false;
        }
        boolean first = refusedUpTo == null;
        refusedUpTo = failed.end();
        return first;
    }

    @Override
    public void onWritten(Batch batch) {
        if (refusedUpTo != null && !refusedUpTo.isAheadOf(batch.end())) {
            refusedUpTo = null;
        }
    }

    @Override
    public boolean hasRecovered(boolean keepsUp) {
        return refusedUpTo == null;
    }
}
