package canal.operator.status;

import canal.api.WorkerReport.Notice;
import canal.operator.workers.WorkerPods;
import org.jspecify.annotations.Nullable;

/**
 * What one reconciliation found.
 *
 * @param reconcileProblem what kept the operator from carrying out the spec
 */
public record Observation(
        WorkerPods workers,
        CheckpointState checkpoint,
        @Nullable Notice reconcileProblem) {
    public enum CheckpointState {
        NOT_YET,
        CREATED,
        MISSING
    }
}
