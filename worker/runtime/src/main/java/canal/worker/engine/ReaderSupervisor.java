package canal.worker.engine;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.GroupCursor;
import canal.worker.change.Encoder;
import canal.worker.pipeline.Pipeline;
import canal.worker.pipeline.SourceMerger;
import canal.worker.problem.Problem;
import canal.worker.problem.Threads;
import canal.worker.rules.RuleEncoder;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the change buffer filled, with one pipeline and a reader thread for each source. If the pipeline fails, or a
 * consumer needs older changes, it restarts them all from the buffer's resume point.
 *
 * <p>It also stops them while a consumer is stalled, because a source cannot purge a file that is being read,
 * and while another sink's pipeline fills the buffer.
 */
final class ReaderSupervisor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReaderSupervisor.class);

    private final Destination destination;
    private final List<SourceReader> sources;
    private final Supplier<Encoder> encoders;
    private final ChangeBuffer changeBuffer;
    private final Sharing.Seat seat;
    private final Thread supervisor;
    private final List<BinlogRetentionMonitor> retentionMonitors;
    private volatile boolean closed;
    private volatile boolean stalled;

    ReaderSupervisor(
            Destination destination,
            List<SourceReader> sources,
            Supplier<Encoder> encoders,
            ChangeBuffer changeBuffer,
            Sharing.Seat seat) {
        this.seat = seat;
        this.destination = destination;
        this.sources = sources;
        this.encoders = encoders;
        this.changeBuffer = changeBuffer;
        this.retentionMonitors =
                sources.stream().map(SourceReader::monitorRetention).toList();
        this.supervisor = Threads.start(destination.threads(), "readers", this::run);
    }

    /** Stops the readers if a consumer needs changes from further back or has stalled, or a source must be checked again. */
    void stopIfNeeded() {
        if (changeBuffer.needsRereading() || sources.stream().anyMatch(SourceReader::mustReconnect)) {
            supervisor.interrupt();
        } else if (!stalled && changeBuffer.isStalledFor(destination.timeouts().stalledConsumer())) {
            stalled = true;
            supervisor.interrupt();
        }
    }

    @Override
    public void close() {
        closed = true;
        Threads.stop(supervisor);
        retentionMonitors.forEach(BinlogRetentionMonitor::close);
    }

    private void run() {
        while (!closed) {
            Duration pause;
            try {
                pause = readUntilInterrupted()
                        .map(failure -> sources.get(failure.source()).onEncodingFailure(failure.problem()))
                        .orElse(Duration.ZERO);
            } catch (RuntimeException | Error e) {
                pause = sources.getFirst().onEncodingFailure(Problem.of(e));
            }
            boolean follows = seat.onStopped();
            Thread.interrupted();
            if (follows && pause.isZero() && !stalled && !closed) {
                seat.follow();
            }
            if (!closed) {
                sleepUnlessInterrupted(pause);
            }
            if (stalled && !closed) {
                awaitRoom();
            }
        }
    }

    private void awaitRoom() {
        LOG.warn(
                "The buffer is full and nothing is confirmed, so the source connections are closed until there is room");
        try {
            changeBuffer.awaitFreeing();
        } catch (InterruptedException _) {
            // Closed, or a consumer needs older changes.
        }
        stalled = false;
    }

    private Optional<Pipeline.Failure> readUntilInterrupted() {
        GroupCursor from = changeBuffer.resumePoint();
        seat.onReading(from);
        var threads = new ArrayList<Thread>();
        try (var pipeline = new Pipeline(
                () -> new RuleEncoder(encoders.get()),
                destination.encoderThreads(),
                destination.memory(),
                destination.threads(),
                changeBuffer)) {
            var merger = new SourceMerger(pipeline, from, destination.byCommitTime());
            try {
                for (SourceReader source : sources) {
                    SourceMerger.Lane lane = merger.lane(threads.size());
                    threads.add(
                            Threads.start(destination.threads(), "reader-" + threads.size(), () -> source.read(lane)));
                }
                sleepUnlessInterrupted(ChronoUnit.FOREVER.getDuration());
                if (stalled) {
                    sources.forEach(SourceReader::onPause);
                }
            } finally {
                threads.forEach(Thread::interrupt);
                threads.forEach(Threads::stop);
            }
            return pipeline.failure();
        }
    }

    private static void sleepUnlessInterrupted(Duration duration) {
        try {
            Thread.sleep(duration);
        } catch (InterruptedException _) {
            // The caller's loop finds out why: closed, failed, stalled, or a consumer needs older changes.
        }
    }
}
