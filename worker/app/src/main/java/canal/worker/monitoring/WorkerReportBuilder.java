package canal.worker.monitoring;

import canal.api.WorkerReport;
import canal.worker.binlog.GtidSet;
import canal.worker.buffer.GroupCursor;
import canal.worker.buffer.WaitingLetters;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.checkpoint.VerifyProgress;
import canal.worker.engine.WorkerHealth;
import canal.worker.problem.Reason;
import canal.worker.snapshot.SnapshotStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Converts the engine's health to the report that the operator reads. */
final class WorkerReportBuilder {
    private WorkerReportBuilder() {}

    static WorkerReport of(WorkerHealth health) {
        return new WorkerReport(
                health.epoch() == 0 ? WorkerReport.Role.STANDBY : WorkerReport.Role.LEADER,
                health.streaming(),
                health.epoch(),
                health.problem()
                        .map(problem -> notice(problem.reason(), problem.getMessage()))
                        .orElse(null),
                health.warnings().stream()
                        .map(warning -> notice(warning.reason(), warning.message()))
                        .toList(),
                health.sources().stream().map(WorkerReportBuilder::source).toList(),
                health.consumers().stream()
                        .map(c -> new WorkerReport.Subscriber(
                                c.id(),
                                c.filter(),
                                c.position().toString(),
                                c.lagSeconds(),
                                c.encrypted(),
                                c.letters().total() == 0 ? null : c.letters().count(),
                                c.conflicts() == 0 ? null : c.conflicts()))
                        .toList(),
                health.operations().stream()
                        .map(done -> new WorkerReport.Operation(
                                done.operation(),
                                WorkerReport.Outcome.valueOf(done.result().name()),
                                done.message(),
                                verification(done)))
                        .toList(),
                health.sinks().stream().map(WorkerReportBuilder::sink).toList());
    }

    private static WorkerReport.Sink sink(WorkerHealth.SinkHealth sink) {
        WorkerHealth health = sink.health();
        return new WorkerReport.Sink(
                sink.name(),
                sink.kind(),
                health.streaming(),
                health.problem()
                        .map(problem -> notice(problem.reason(), problem.getMessage()))
                        .orElse(null),
                health.consumers().stream()
                        .map(WorkerHealth.ConsumerHealth::position)
                        .reduce(GroupCursor::earliest)
                        .map(GroupCursor::toString)
                        .orElse(null),
                health.lagSeconds().isPresent() ? health.lagSeconds().getAsLong() : null,
                sink.sharesConnection(),
                health.sources().stream()
                        .flatMap(source -> source.snapshot().stream())
                        .min(Comparator.comparingInt(SnapshotStatus::percent))
                        .map(WorkerReportBuilder::snapshot)
                        .orElse(null),
                health.consumers().stream()
                        .map(WorkerHealth.ConsumerHealth::letters)
                        .filter(letters -> letters.total() > 0)
                        .map(WaitingLetters::count)
                        .findFirst()
                        .orElse(null),
                health.consumers().stream()
                        .map(WorkerHealth.ConsumerHealth::conflicts)
                        .filter(count -> count > 0)
                        .findFirst()
                        .orElse(null));
    }

    private static WorkerReport.Source source(WorkerHealth.SourceHealth reading) {
        GtidSet gtids = reading.position().gtids();
        Checkpoint.Failover failover = reading.lastFailover();
        return new WorkerReport.Source(
                reading.source(),
                reading.address(),
                reading.position().toString(),
                gtids.isEmpty() ? null : gtids.toString(),
                reading.lagSeconds(),
                reading.untilPurge().map(Duration::toSeconds).orElse(null),
                reading.expiryKnown() ? null : true,
                failover == null
                        ? null
                        : new WorkerReport.Failover(
                                Instant.ofEpochSecond(failover.epochSeconds()).toString(),
                                failover.message(),
                                failover.rewindSeconds()),
                reading.snapshot().map(WorkerReportBuilder::snapshot).orElse(null),
                reading.encrypted());
    }

    private static WorkerReport.@Nullable Verification verification(Checkpoint.Outcome outcome) {
        VerifyProgress progress = outcome.verify();
        if (progress == null || outcome.result() == Checkpoint.Result.REFUSED) {
            return null;
        }
        WorkerReport.Verdict verdict = progress.differentTables() > 0
                ? WorkerReport.Verdict.DIFFERENT
                : progress.unknownTables() > 0 ? WorkerReport.Verdict.UNKNOWN : WorkerReport.Verdict.EQUAL;
        return new WorkerReport.Verification(
                outcome.result() == Checkpoint.Result.DONE ? verdict : null,
                progress.table().isEmpty() ? null : progress.table(),
                progress.percent(),
                progress.rows() + progress.tableRows(),
                progress.differentRows(),
                progress.repairedRows());
    }

    private static WorkerReport.Notice notice(Reason reason, String message) {
        return new WorkerReport.Notice(reason.label(), message);
    }

    private static WorkerReport.Snapshot snapshot(SnapshotStatus status) {
        return new WorkerReport.Snapshot(
                status.request(),
                status.complete(),
                status.table().isEmpty() ? null : status.table(),
                status.rows(),
                status.percent(),
                status.secondsLeft().isPresent() ? status.secondsLeft().getAsLong() : null,
                status.refused());
    }
}
