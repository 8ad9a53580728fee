package canal.worker.sink;

import canal.worker.buffer.Batch;
import canal.worker.buffer.GroupCursor;
import canal.worker.change.ChangeKind;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Has a batch that the target refused applied again row by row, and reports only the failure of that attempt. That takes
 * several round trips for each transaction, so a batch of many first comes again in smaller parts.
 */
final class RowByRowRetry implements RetryStrategy {
    private static final Set<Reason> ABOUT_A_CHANGE = Set.of(
            Reason.CHANGE_NOT_APPLIED,
            Reason.SHARD_KEYS_COLLIDE,
            Reason.SHARDS_DIVERGED,
            Reason.TOO_MANY_DEAD_LETTERS,
            Reason.ROWS_NOT_LOGGED,
            Reason.CASCADES_NOT_LOGGED);

    private static final int FEW_TRANSACTIONS = 32;
    private static final int PARTS = 16;

    private final RunnerSettings settings;

    /** The end of the refused batch. The problem lasts until the stream passes it, however often it reconnects. */
    private @Nullable GroupCursor refusedUpTo;

    /** The end of a refused batch of many transactions. Until then batches have the smaller size. */
    private @Nullable GroupCursor narrowedUpTo;

    private long narrowedBytes;

    /** If so, a target that takes a connection has not yet shown that it takes writes. */
    private boolean failedToWrite;

    RowByRowRetry(RunnerSettings settings) {
        this.settings = settings;
    }

    @Override
    public long batchBytes() {
        return narrowedUpTo == null ? settings.batchBytes() : narrowedBytes;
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
        failedToWrite |= failed != null;
        if (failed == null || !ABOUT_A_CHANGE.contains(problem.reason())) {
            return false;
        }
        boolean first = refusedUpTo == null;
        long transactions = failed.entries().stream()
                .filter(change -> change.kind() == ChangeKind.COMMIT)
                .count();
        if (first && transactions > FEW_TRANSACTIONS) {
            narrowedBytes = failed.length() / PARTS;
            narrowedUpTo = failed.end();
        } else {
            refusedUpTo = failed.end();
        }
        return first;
    }

    @Override
    public void onWritten(Batch batch) {
        failedToWrite = false;
        if (refusedUpTo != null && !refusedUpTo.isAheadOf(batch.end())) {
            refusedUpTo = null;
        }
        if (narrowedUpTo != null && !narrowedUpTo.isAheadOf(batch.end())) {
            narrowedUpTo = null;
        }
    }

    @Override
    public boolean hasRecovered(boolean keepsUp) {
        return refusedUpTo == null && (keepsUp || !failedToWrite);
    }
}
