package canal.operator.status;

import static canal.api.DestinationStatus.DEGRADED;
import static canal.api.DestinationStatus.READY;

import canal.api.DestinationStatus;
import canal.api.DestinationStatus.Phase;
import canal.api.WorkerReport.Failover;
import canal.api.WorkerReport.Notice;
import canal.api.WorkerReport.Operation;
import canal.api.WorkerReport.Outcome;
import canal.api.WorkerReport.Sink;
import canal.api.WorkerReport.Source;
import canal.api.WorkerReport.Verdict;
import canal.operator.problem.OperatorReason;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the Events to write, by comparing the stored status with the next. */
public final class StatusEventDetector {
    private final @Nullable DestinationStatus stored;
    private final DestinationStatus next;
    private final List<StatusEvent> found = new ArrayList<>();

    private StatusEventDetector(@Nullable DestinationStatus stored, DestinationStatus next) {
        this.stored = stored;
        this.next = next;
    }

    public static List<StatusEvent> between(@Nullable DestinationStatus stored, DestinationStatus next) {
        var statusEvents = new StatusEventDetector(stored, next);
        statusEvents.findResumption();
        statusEvents.findLeader();
        statusEvents.findOperations();
        statusEvents.findFailovers();
        statusEvents.findProblems();
        statusEvents.findSinks();
        statusEvents.findRest();
        return List.copyOf(statusEvents.found);
    }

    private void findResumption() {
        if (stored != null && stored.phase() == Phase.SUSPENDED && next.phase() != Phase.SUSPENDED) {
            // A suspension that ends before its pods have gone still gets its Event, so that Suspended and Resumed come
            // in pairs.
            if (!isReadyFor(stored, OperatorReason.SUSPENDED)) {
                addChange(false, OperatorReason.SUSPENDED.withMessage("The stream was suspended."));
            }
            addChange(false, new Notice("Resumed", "The stream goes on from its checkpoint."));
        }
    }

    private void findLeader() {
        if (next.epoch() != null && (stored == null || !next.epoch().equals(stored.epoch()))) {
            String message = "%s leads term %d.".formatted(next.leader(), next.epoch());
            found.add(new StatusEvent(message, false, "Leading", message));
        }
    }

    private void findOperations() {
        List<Operation> known = LastKnownStatus.of(stored).operations();
        for (Operation operation : next.operations()) {
            // The progress of a verify is no news.
            if (known.stream()
                    .noneMatch(old -> old.name().equals(operation.name())
                            && old.outcome() == operation.outcome()
                            && old.message().equals(operation.message()))) {
                String reason = switch (operation.outcome()) {
                    case RUNNING -> "OperationStarted";
                    case DONE -> "OperationDone";
                    case REFUSED -> "OperationRefused";
                    case IGNORED -> "OperationIgnored";
                };
                String message = operation.name() + ": " + operation.message();
                boolean unequal = operation.verify() != null
                        && operation.outcome() == Outcome.DONE
                        && operation.verify().result() != Verdict.EQUAL;
                found.add(new StatusEvent(
                        reason + message, unequal || operation.outcome() == Outcome.REFUSED, reason, message));
            }
        }
    }

    private void findFailovers() {
        List<Source> known = LastKnownStatus.of(stored).sources();
        for (Source source : next.sources()) {
            Failover failover = source.lastFailover();
            if (failover != null
                    && known.stream()
                            .noneMatch(
                                    old -> old.name().equals(source.name()) && failover.equals(old.lastFailover()))) {
                String message = source.name() + ": " + failover.message();
                found.add(new StatusEvent(failover.time() + message, true, "SourceFailover", message));
            }
        }
    }

    private void findProblems() {
        Map<String, Notice> before = stored == null ? Map.of() : problemsOf(stored);
        Map<String, Notice> now = problemsOf(next);
        now.forEach((reason, problem) -> {
            if (!before.containsKey(reason)) {
                addChange(true, problem);
            }
        });
        // While no leader reports, a problem cannot be seen, which does not mean that it has ended.
        if (next.phase() == Phase.STREAMING && stored != null && stored.phase() == Phase.STREAMING) {
            before.keySet().stream()
                    .filter(reason -> !now.containsKey(reason))
                    .forEach(reason -> addChange(false, new Notice("Recovered", reason + " is over.")));
        }
    }

    /** The conditions tell of one blocked sink at most. */
    private void findSinks() {
        List<Sink> known = stored == null ? List.of() : stored.sinks();
        for (Sink sink : next.sinks()) {
            Notice was = known.stream()
                    .filter(old -> old.name().equals(sink.name()))
                    .findFirst()
                    .map(Sink::problem)
                    .orElse(null);
            Notice is = sink.problem();
            if (is != null && (was == null || !was.reason().equals(is.reason()))) {
                var named = new Notice(is.reason(), "Sink %s: %s".formatted(sink.name(), is.message()));
                if (found.stream().noneMatch(event -> event.message().equals(named.message()))) {
                    addChange(true, named);
                }
            } else if (was != null && sink.streaming()) {
                addChange(false, new Notice("Recovered", "Sink %s: %s is over.".formatted(sink.name(), was.reason())));
            }
        }
    }

    private void findRest() {
        for (OperatorReason reason :
                List.of(OperatorReason.STREAMING, OperatorReason.SUSPENDED, OperatorReason.SCALED_TO_ZERO)) {
            if (isReadyFor(next, reason) && (stored == null || !isReadyFor(stored, reason))) {
                addChange(
                        false,
                        reason.withMessage(next.condition(READY).orElseThrow().getMessage()));
            }
        }
    }

    /** Such a change may come again, so its key holds the time of the status that it follows. */
    private void addChange(boolean warning, Notice notice) {
        String after = stored == null ? "" : stored.updateTime() + stored.observedGeneration();
        found.add(new StatusEvent(after + notice, warning, notice.reason(), notice.message()));
    }

    private static boolean isReadyFor(DestinationStatus status, OperatorReason reason) {
        return status.condition(READY)
                .filter(ready -> ready.getReason().equals(reason.label()))
                .isPresent();
    }

    /** By reason. */
    static Map<String, Notice> problemsOf(DestinationStatus status) {
        var problems = new LinkedHashMap<String, Notice>();
        status.condition(DEGRADED)
                .filter(degraded -> degraded.getStatus().equals("True"))
                .ifPresent(worst -> problems.put(worst.getReason(), new Notice(worst.getReason(), worst.getMessage())));
        status.warnings().forEach(warning -> problems.putIfAbsent(warning.reason(), warning));
        return problems;
    }
}
