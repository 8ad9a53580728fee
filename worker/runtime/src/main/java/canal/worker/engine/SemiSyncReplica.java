package canal.worker.engine;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.DumpInput;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.destination.DestinationState;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.problem.Problem;
import canal.worker.problem.RetryState;
import canal.worker.problem.Threads;
import canal.worker.problem.Warnings;
import canal.worker.source.BinlogSource;
import canal.worker.source.shared.Patience;
import canal.worker.source.shared.SharedBinlog;
import canal.worker.transaction.TransactionReader;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * One source's semi-synchronous replica, for several sinks: it acknowledges what all of them have confirmed. A server
 * takes the start of such a dump as acknowledged, so no lane may open one at its own position. This opens it at the
 * slowest, and the lanes then read from it too.
 */
final class SemiSyncReplica implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(100);

    /** The lanes' own numbers for files may differ. */
    private static final Comparator<BinlogPosition> LOG_ORDER =
            (one, other) -> Comparator.<BinlogPosition>comparingLong(
                            one.file().hasBaseNameOf(other.file().name())
                                    ? position -> position.file().suffix()
                                    : position -> position.file().createdSeconds())
                    .thenComparingLong(BinlogPosition::offset)
                    .compare(one, other);

    private record Confirmed(BinlogSource server, BinlogPosition position) {
        boolean isInLogOf(Confirmed other) {
            return server.address().equals(other.server.address())
                    && position.file()
                            .timeline()
                            .server()
                            .equals(other.position.file().timeline().server());
        }
    }

    private record Link(Confirmed start, SemiSyncAcknowledger acknowledger) {}

    private final int source;
    private final int lanes;
    private final SharedBinlog.Member connections;
    private final Map<Integer, Confirmed> byLane = new HashMap<>();
    private final Warnings warnings = new Warnings();
    private final Thread thread;
    private @Nullable Link link;

    SemiSyncReplica(int source, int lanes, SharedBinlog log, ThreadFactory threads) {
        this.source = source;
        this.lanes = lanes;
        this.connections = log.newMember(new Patience());
        this.thread = Threads.start(threads, "semi-sync", this::run);
    }

    /** Call it whenever a lane begins to stream. */
    void watch(int lane, DestinationState state, ChangeBuffer buffer) {
        BinlogSource server = state.sourceContexts().get(source).server();
        onConfirmed(
                lane, new Confirmed(server, buffer.confirmed().cursor(source).position()));
        buffer.onConfirmed(cursor ->
                onConfirmed(lane, new Confirmed(server, cursor.cursor(source).position())));
    }

    List<Warnings.Warning> warnings() {
        return warnings.list();
    }

    @Override
    public void close() {
        Threads.stop(thread);
        connections.close();
    }

    private synchronized void onConfirmed(int lane, Confirmed confirmed) {
        byLane.put(lane, confirmed);
        Link present = link;
        if (present != null) {
            slowest()
                    .filter(present.start()::isInLogOf)
                    .map(Confirmed::position)
                    .ifPresent(position ->
                            present.acknowledger().acknowledge(position.file().name(), position.offset()));
        }
    }

    /** Empty unless all lanes read the same log. One that does not has confirmed nothing of it. */
    private synchronized Optional<Confirmed> slowest() {
        return byLane.values().stream()
                .min(Comparator.comparing(Confirmed::position, LOG_ORDER))
                .filter(first ->
                        byLane.size() == lanes && byLane.values().stream().allMatch(first::isInLogOf));
    }

    private void run() {
        var retries = new RetryState();
        try {
            while (true) {
                Duration pause = TICK;
                try {
                    slowest().ifPresent(start -> follow(start, retries));
                } catch (CancellationException _) {
                    // Closed, or a lane has gone on to another server.
                } catch (RuntimeException | Error e) {
                    pause = retries.report(Problem.of(e));
                }
                Thread.sleep(pause);
            }
        } catch (InterruptedException _) {
            // Closed.
        }
    }

    private void follow(Confirmed start, RetryState retries) {
        var acknowledger = new SemiSyncAcknowledger();
        synchronized (this) {
            link = new Link(start, acknowledger);
        }
        var listener = new DumpInput.Listener() {
            @Override
            public void onPause() {
                if (slowest().filter(start::isInLogOf).isEmpty()) {
                    throw new CancellationException();
                }
            }

            @Override
            public Duration patience() {
                return TICK.multipliedBy(10);
            }
        };
        try (TransactionReader reader = start.server()
                .followedThrough(connections)
                .follow(start.position(), _ -> false, _ -> {}, acknowledger, listener)) {
            retries.clear();
            SourceReader.warnUnlessEnabled(acknowledger, start.server(), warnings);
            reader.tolerateFaults(true);
            while (true) {
                var _ = reader.expectNext(_ -> {});
            }
        }
    }
}
