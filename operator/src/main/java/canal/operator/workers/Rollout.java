package canal.operator.workers;

import java.util.List;

/**
 * Chooses the outdated pods to delete now. A working leader goes last, and only when an up-to-date standby can take over,
 * so a rollout hands over once and a spec that cannot start stops nothing. No other pod is waited for.
 */
public final class Rollout {
    private Rollout() {}

    public static List<Worker> toReplace(Workers workers, int replicas) {
        if (workers.revision() == null) {
            return List.of();
        }
        List<Worker> outdated = workers.all().stream()
                .filter(worker -> !worker.isLeaving() && !workers.isCurrent(worker))
                .toList();
        List<Worker> idle =
                outdated.stream().filter(worker -> !mayBeServing(worker)).toList();
        if (!idle.isEmpty()) {
            return idle;
        }
        boolean hasSuccessor = workers.all().stream()
                .anyMatch(worker -> workers.isCurrent(worker) && (worker.canTakeOver() || worker.leads()));
        return hasSuccessor || replicas == 1 ? outdated : List.of();
    }

    /** The label is news sooner than the report is, and is all there is just after the operator has started. */
    private static boolean mayBeServing(Worker worker) {
        return worker.trouble().isEmpty() && (worker.leads() || (worker.isLabelledLeader() && worker.isReady()));
    }
}
