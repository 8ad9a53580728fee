package canal.worker.sink.tcp;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.GroupCursor;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.RetryState;
import canal.worker.problem.Warnings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Notices clients that leave changes waiting. Only {@link #problem} and {@link #warnings} are for any thread. */
final class StalledClientMonitor {
    private record Wait(GroupCursor acked, long sinceNanos) {}

    private final ChangeBuffer changeBuffer;
    private final Duration patience;
    private final Warnings warnings = new Warnings();
    private final RetryState retryState = new RetryState();
    private Map<String, Wait> waits = Map.of();

    StalledClientMonitor(ChangeBuffer changeBuffer, Duration patience) {
        this.changeBuffer = changeBuffer;
        this.patience = patience;
    }

    /** Set once a stalled client has filled the buffer, and so stops the stream for all. */
    Optional<Problem> problem() {
        return retryState.current();
    }

    List<Warnings.Warning> warnings() {
        return problem().isPresent() ? List.of() : warnings.list();
    }

    void look(long nowNanos) {
        List<ChangeBuffer.ConsumerStatus> consumerStatuses = changeBuffer.consumerStatuses();
        waits = consumerStatuses.stream()
                .filter(status -> status.oldestUnconfirmedSeconds().isPresent())
                .collect(Collectors.toMap(ChangeBuffer.ConsumerStatus::id, status -> waitOf(status, nowNanos)));
        String stalled = waits.entrySet().stream()
                .filter(wait -> nowNanos - wait.getValue().sinceNanos() >= patience.toNanos())
                .map(Map.Entry::getKey)
                .sorted()
                .collect(Collectors.joining(", "));
        boolean full = changeBuffer.isFull();
        String advice = "Check that application, or if it is retired, add dropSubscriber to spec.operations.";
        warnings.set(
                Reason.CONSUMER_STALLED,
                Optional.of(stalled)
                        .filter(ids -> !ids.isEmpty())
                        .map(ids -> "Client %s has acknowledged nothing for over %d s while changes wait. %s"
                                .formatted(ids, patience.toSeconds(), advice)));
        warnings.set(
                Reason.NO_CONSUMER,
                Optional.of("The buffer is full and no client has subscribed, so reading has paused. Connect a client.")
                        .filter(_ -> full && consumerStatuses.isEmpty()));
        if (full && !stalled.isEmpty()) {
            retryState.report(new Problem(
                    Reason.CONSUMER_STALLED,
                    "Client %s has stopped acknowledging and the buffer is full, so no client gets new changes. %s"
                            .formatted(stalled, advice)));
        } else {
            retryState.clear();
        }
    }

    private Wait waitOf(ChangeBuffer.ConsumerStatus status, long nowNanos) {
        Wait earlier = waits.get(status.id());
        return earlier != null && earlier.acked().equals(status.acked()) ? earlier : new Wait(status.acked(), nowNanos);
    }
}
