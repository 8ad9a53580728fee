package canal.worker.engine;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.capture.BinlogFilterCheck;
import canal.worker.capture.BinlogStreamReader;
import canal.worker.capture.ColumnRuleCheck;
import canal.worker.capture.RequiredTableCheck;
import canal.worker.destination.BackfillTracker;
import canal.worker.destination.DestinationState;
import canal.worker.destination.SourceContext;
import canal.worker.destination.SourceFailover;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.pipeline.SourceMerger;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.RetryState;
import canal.worker.problem.Warnings;
import canal.worker.snapshot.SnapshotContext;
import canal.worker.snapshot.SnapshotSettings;
import canal.worker.source.BinlogSource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one source. After any failure it reconnects, and resumes after the last change that it passed on. If the server
 * is gone or replaced it also looks for a standby that can take over, and {@link StreamingTask} then starts the
 * failover.
 */
final class SourceReader {
    private static final Logger LOG = LoggerFactory.getLogger(SourceReader.class);
    private static final Duration BETWEEN_PROBES = Duration.ofSeconds(1);
    private static final long CAUGHT_UP = 0;

    /** A standby server that could replace the source when it was last checked. */
    record Successor(int source, BinlogSource server, long sinceNanos) {}

    private final DestinationState destinationState;
    private final int source;
    private final SourceContext sourceContext;
    private final ChangeBuffer changeBuffer;
    private final ThreadFactory threads;
    private final SnapshotContext snapshotContext;
    private final SemiSyncAcknowledger semiSync = new SemiSyncAcknowledger();
    private final Warnings warnings = new Warnings();
    private final RetryState retryState = new RetryState();
    private final AtomicBoolean logFiltered = new AtomicBoolean();

    private volatile boolean connected;

    /** Whether the reader closed a working connection because a consumer stalled. The source is then not at fault. */
    private volatile boolean paused;

    private volatile long readUpToSeconds = CAUGHT_UP;
    private volatile @Nullable Successor successor;
    private volatile @Nullable BinlogRetentionMonitor retentionMonitor;
    /** Another sink's reader, while that one fills this buffer too. */
    private volatile @Nullable SourceReader standIn;

    private int failedProbes;

    /**
     * The cursor at which the last attempt failed. The problem is cleared only when reading gets past it, not by a
     * reconnect.
     */
    private volatile @Nullable Cursor stuckAt;

    SourceReader(
            DestinationState destinationState,
            int source,
            SnapshotSettings snapshot,
            ChangeBuffer changeBuffer,
            ThreadFactory threads) {
        this.threads = threads;
        this.destinationState = destinationState;
        this.source = source;
        this.sourceContext = destinationState.sourceContexts().get(source);
        this.changeBuffer = changeBuffer;
        this.snapshotContext = new SnapshotContext(
                snapshot, changeBuffer::nextStep, () -> BackfillTracker.capturedBy(destinationState), threads);
        if (sourceContext.config().semiSync()) {
            changeBuffer.onConfirmed(confirmed -> {
                BinlogPosition position = confirmed.cursor(source).position();
                semiSync.acknowledge(position.file().name(), position.offset());
            });
        }
    }

    boolean isConnected() {
        return connected || paused;
    }

    boolean isSteady() {
        return connected && retryState.current().isEmpty();
    }

    /** @param other null when this one is to read again */
    void standInBy(@Nullable SourceReader other) {
        readUpToSeconds = reading().readUpToSeconds;
        paused |= other != null;
        standIn = other;
    }

    private SourceReader reading() {
        return Objects.requireNonNullElse(standIn, this);
    }

    /** Call it before the reader is stopped for a stalled consumer. */
    void onPause() {
        paused = isConnected();
    }

    /** Whether the server no longer logs what is captured, which a new connection will report. True once for each finding. */
    boolean mustReconnect() {
        return logFiltered.getAndSet(false);
    }

    Optional<Problem> problem() {
        return retryState.current();
    }

    List<Warnings.Warning> warnings() {
        return Stream.concat(reading().warnings.list().stream(), snapshotContext.warningAt(confirmed()).stream())
                .map(warning -> new Warnings.Warning(warning.reason(), named(warning.message())))
                .toList();
    }

    SnapshotContext snapshotContext() {
        return snapshotContext;
    }

    Optional<Successor> successor() {
        return Optional.ofNullable(successor);
    }

    BinlogRetentionMonitor monitorRetention() {
        var monitor = new BinlogRetentionMonitor(
                sourceContext.server(),
                () -> changeBuffer.confirmed().cursor(source).position(),
                warnings,
                this::checkBinlogFilters,
                threads);
        retentionMonitor = monitor;
        return monitor;
    }

    WorkerHealth.SourceHealth health() {
        long seconds = reading().readUpToSeconds;
        // Asked first, or an answer that came in between would read as a server with no expiry.
        Optional<BinlogRetentionMonitor> answered =
                Optional.ofNullable(retentionMonitor).filter(BinlogRetentionMonitor::hasAnswer);
        return new WorkerHealth.SourceHealth(
                sourceContext.config().name(),
                sourceContext.server().address(),
                sourceContext.server().encrypted(),
                buffered().position(),
                seconds == CAUGHT_UP ? 0 : Math.max(0, Instant.now().getEpochSecond() - seconds),
                answered.flatMap(BinlogRetentionMonitor::timeLeft),
                answered.isPresent(),
                sourceContext.lastFailover(),
                snapshotContext.statusAt(confirmed()));
    }

    /** Runs until the thread is interrupted. */
    void read(SourceMerger.Lane lane) {
        try {
            while (true) {
                Thread.sleep(attempt(lane));
            }
        } catch (InterruptedException | CancellationException _) {
            // Changes that did not reach the buffer are read again.
        } finally {
            connected = false;
        }
    }

    /** Returns how long to wait before the pipeline is started again. */
    Duration onEncodingFailure(Problem problem) {
        stuckAt = buffered();
        return report(problem);
    }

    /** Reads until something fails, and returns how long to wait before the next attempt. */
    private Duration attempt(SourceMerger.Lane lane) {
        try {
            capture(lane);
            return Duration.ZERO;
        } catch (RuntimeException | Error e) {
            if (Thread.currentThread().isInterrupted()) {
                throw new CancellationException();
            }
            Problem problem = Problem.of(e);
            boolean unreachable = problem.reason() == Reason.SOURCE_UNREACHABLE;
            stuckAt = connected && !unreachable ? lane.passedOn() : null;
            failedProbes = unreachable && !connected ? failedProbes + 1 : 0;
            connected = false;
            paused = false;
            Duration pause = report(lookForSuccessor(problem, lane));
            lane.idle();
            lane.flush();
            return failedProbes > 0 && sourceContext.config().servers().size() > 1 ? BETWEEN_PROBES : pause;
        }
    }

    private void capture(SourceMerger.Lane lane) {
        List<BinlogStreamReader.Input> group = destinationState.sourceContexts().stream()
                .map(SourceContext::input)
                .toList();
        ColumnRuleCheck.require(
                destinationState.config().capture().selection().columns(),
                sourceContext.input(),
                lane.passedOn().position(),
                group);
        RequiredTableCheck.require(
                destinationState.config().capture(),
                sourceContext.input(),
                lane.passedOn().position(),
                group);
        Cursor resumption = awaitResumption(lane.passedOn());
        sourceContext.requireLogToReach(
                lane.passedOn(), changeBuffer.cursorRange().furthest().cursor(source));
        if (retryState.current().isEmpty()) {
            LOG.info(
                    "Reading {} from {}",
                    sourceContext.server().address(),
                    lane.passedOn().position());
        }
        var capture = new BinlogStreamReader(
                sourceContext.input(),
                destinationState.config().capture(),
                lane.passedOn(),
                snapshotContext,
                resumption,
                lane,
                warnings,
                new ProgressObserver(lane));
        capture.setGroup(group);
        if (sourceContext.config().semiSync()) {
            capture.runSemiSynchronously(semiSync, confirmed().position());
        } else {
            capture.run();
        }
    }

    /** Returns the problem to show, which says why each standby cannot take over. */
    private Problem lookForSuccessor(Problem problem, SourceMerger.Lane lane) {
        boolean gone = failedProbes >= sourceContext.config().afterProbes()
                && sourceContext.config().servers().size() > 1;
        if (successor != null || !(gone || problem.reason() == Reason.SOURCE_CHANGED)) {
            return problem;
        }
        lane.idle();
        try {
            BinlogSource server =
                    new SourceFailover(destinationState, source, changeBuffer.cursorRange()).choose(problem);
            successor = new Successor(source, server, System.nanoTime());
            return problem;
        } catch (RuntimeException | Error e) {
            if (Thread.currentThread().isInterrupted()) {
                throw new CancellationException();
            }
            return Problem.of(e);
        }
    }

    private Duration report(Problem problem) {
        return retryState.report(new Problem(problem.reason(), named(problem.getMessage()), problem.getCause()));
    }

    private String named(String message) {
        return destinationState.sourceContexts().size() == 1
                ? message
                : "Source %s: %s".formatted(sourceContext.config().name(), message);
    }

    /**
     * Waits for the cursor at which the sink resumes. Its bookmark may be ahead of the checkpoint. The binlog must then
     * be checked to reach the bookmark before any change counts as delivered, and snapshot rows before it must not be
     * sent again.
     */
    private Cursor awaitResumption(Cursor passedOn) {
        try {
            Cursor taken = changeBuffer.awaitResumption().cursor(source);
            return taken.isAfter(passedOn) ? taken : passedOn;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }

    /** A primary that is demoted to a replica may keep our connection, and log none of what it applies. */
    private void checkBinlogFilters() {
        try {
            if (connected) {
                BinlogFilterCheck.require(
                        sourceContext.server().scope(),
                        destinationState.config().capture().selection().tables());
            }
        } catch (Problem problem) {
            logFiltered.set(problem.reason() == Reason.BINLOG_FILTERED);
        }
    }

    static void warnUnlessEnabled(SemiSyncAcknowledger semiSync, BinlogSource server, Warnings warnings) {
        if (semiSync.isEnabled()) {
            warnings.clear(Reason.SEMI_SYNC_OFF);
        } else {
            warnings.raise(
                    Reason.SEMI_SYNC_OFF,
                    "%s does not wait for semi-synchronous replicas. Install its semi-sync plugin and set rpl_semi_sync_source_enabled or rpl_semi_sync_master_enabled to ON."
                            .formatted(server.address()));
        }
    }

    private Cursor confirmed() {
        return changeBuffer.confirmed().cursor(source);
    }

    private Cursor buffered() {
        return changeBuffer.putPosition().cursor(source);
    }

    private final class ProgressObserver implements BinlogStreamReader.Observer {
        private final SourceMerger.Lane lane;

        ProgressObserver(SourceMerger.Lane lane) {
            this.lane = lane;
        }

        @Override
        public void onConnected() {
            connected = true;
            paused = false;
            successor = null;
            if (stuckAt == null) {
                retryState.clear();
            }
            if (sourceContext.config().semiSync()) {
                warnUnlessEnabled(semiSync, sourceContext.server(), warnings);
            }
        }

        @Override
        public void onTransaction(long epochSeconds) {
            readUpToSeconds = epochSeconds;
            lane.advanceTo(epochSeconds);
            Cursor stuck = stuckAt;
            if (stuck != null && buffered().isAfter(stuck)) {
                stuckAt = null;
                retryState.clear();
            }
        }

        @Override
        public void onRead(int bytes) {
            changeBuffer.countersOf(source).binlogBytes().add(bytes);
        }

        @Override
        public void onCaughtUp() {
            readUpToSeconds = CAUGHT_UP;
            lane.idle();
            stuckAt = null;
            retryState.clear();
        }
    }
}
