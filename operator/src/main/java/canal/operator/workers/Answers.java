package canal.operator.workers;

import canal.api.WorkerReport;
import org.jspecify.annotations.Nullable;

/** A worker's last report, which stands through a short silence. */
record Answers(@Nullable WorkerReport report, int misses) {
    static final Answers NONE = new Answers(null, 0);
    static final int TOLERATED_MISSES = 2;

    static Answers of(WorkerReport report) {
        return new Answers(report, 0);
    }

    Answers missed() {
        return misses < TOLERATED_MISSES ? new Answers(report, misses + 1) : new Answers(null, TOLERATED_MISSES + 1);
    }

    /** A worker that is still starting has no port yet, so that silence must not count against it once it has. */
    Answers missedWhileStarting() {
        return report == null ? NONE : missed();
    }

    boolean areAwaited() {
        return report == null && misses <= TOLERATED_MISSES;
    }

    boolean isNewsAfter(Answers earlier) {
        if (report == null || earlier.report == null) {
            return (report == null) != (earlier.report == null) || areAwaited() != earlier.areAwaited();
        }
        return !report.equals(earlier.report) && !Progress.leftOutOf(report).equals(Progress.leftOutOf(earlier.report));
    }
}
