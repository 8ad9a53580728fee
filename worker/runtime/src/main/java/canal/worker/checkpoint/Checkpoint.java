package canal.worker.checkpoint;

import canal.worker.binlog.GtidSet;
import canal.worker.buffer.ConsumerProgress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a new leader needs.
 *
 * @param sources by the names that the spec gives them
 * @param timelines how many numbers have been given to logs. The next log gets a higher one than any before, so that
 *     no cursor or bookmark from an earlier log can seem to lie ahead of it.
 * @param operations those that have been dealt with, oldest first
 */
public record Checkpoint(
        Map<String, SourceState> sources, ConsumerProgress progress, int timelines, List<Outcome> operations) {

    /**
     * @param address of the server that is being read
     * @param leftOut transactions that must not be delivered, wherever they are in the binlog
     * @param skipped the start of each transaction that the user has skipped, as {@code file:offset}
     * @param schemaChunks hold the schema history
     * @param milestones up to two, of which the older is as far back as the history is kept
     */
    public record SourceState(
            String address,
            GtidSet leftOut,
            List<String> skipped,
            List<String> schemaChunks,
            List<Milestone> milestones,
            @Nullable Failover lastFailover) {}

    /** A position that the stream has passed, with its time in the binlog. */
    public record Milestone(long file, long offset, long epochSeconds) {}

    /** @param rewindSeconds null if it went by GTID */
    public record Failover(
            long epochSeconds, String message, @Nullable Long rewindSeconds) {}

    /** @param verify null for any other operation */
    public record Outcome(
            String operation,
            Result result,
            String message,
            @Nullable VerifyProgress verify) {

        public Outcome(String operation, Result result, String message) {
            this(operation, result, message, null);
        }
    }

    public enum Result {
        /** A verify, or a backfill, whose end only the cursors know. */
        RUNNING,
        DONE,
        REFUSED,
        IGNORED
    }
}
