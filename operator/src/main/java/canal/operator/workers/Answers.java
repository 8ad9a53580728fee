package canal.operator.workers;

import canal.api.WorkerReport;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A worker's last report, which stands through a short silence. */
record Answers(@Nullable WorkerReport report, int misses) {
    static final Answers NONE = new Answers(null, 0);
    static final int TOLERATED_MISSES = 2;

    static Answers of(WorkerReport report) {
        return new Answers(report, 0);
    }

    Answers missed() {
        return misses < TOLERATED_MISSES ? new Answers(report, misses + 1) : NONE;
    }

    boolean isNewsAfter(Answers earlier) {
        return !gist().equals(earlier.gist());
    }

    private Optional<WorkerReport> gist() {
        return Optional.ofNullable(report)
                .map(whole -> new WorkerReport(
                        whole.role(),
                        whole.streaming(),
                        whole.epoch(),
                        whole.problem(),
                        whole.warnings(),
                        List.of(),
                        whole.subscribers().stream()
                                .map(subscriber ->
                                        new WorkerReport.Subscriber(subscriber.id(), subscriber.filter(), "", 0))
                                .toList(),
                        whole.operations()));
    }
}
