package canal.worker.engine;

import canal.worker.binlog.Cursor;
import canal.worker.capture.Capture;
import canal.worker.delivery.Delivery;
import canal.worker.format.Encoder;
import canal.worker.pipeline.Pipeline;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Threads;
import canal.worker.problem.Trouble;
import canal.worker.problem.Warnings;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that keeps the ring filled. Whatever fails, it starts again from the ring's head with a new connection and
 * a new pipeline. An interrupt ends the attempt at hand.
 */
final class Reader implements Capture.Observer, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reader.class);
    private static final long CAUGHT_UP = 0;

    private final Destination destination;
    private final Capture.Input input;
    private final Supplier<Encoder> encoders;
    private final Delivery delivery;
    private final Warnings warnings;
    private final Trouble trouble = new Trouble();
    private final Thread thread;

    private volatile boolean closed;
    private volatile boolean connected;
    private volatile long readUpToSeconds = CAUGHT_UP;
    /** Where the last attempt failed. Connecting again proves nothing then; only getting further does. */
    private volatile @Nullable Cursor stuckAt;

    Reader(
            Destination destination,
            Capture.Input input,
            Supplier<Encoder> encoders,
            Delivery delivery,
            Warnings warnings) {
        this.destination = destination;
        this.input = input;
        this.encoders = encoders;
        this.delivery = delivery;
        this.warnings = warnings;
        this.thread = Thread.ofPlatform().name("reader").daemon().start(this::run);
    }

    boolean isConnected() {
        return connected;
    }

    Optional<Problem> problem() {
        return trouble.current();
    }

    long lagSeconds() {
        long seconds = readUpToSeconds;
        return seconds == CAUGHT_UP ? 0 : Math.max(0, Instant.now().getEpochSecond() - seconds);
    }

    /** Makes it read again from further back, if a consumer needs that. */
    void rewindIfNeeded() {
        if (delivery.needsRereading()) {
            thread.interrupt();
        }
    }

    @Override
    public void onConnected() {
        connected = true;
        if (stuckAt == null) {
            trouble.clear();
        }
    }

    @Override
    public void onTransaction(long epochSeconds) {
        readUpToSeconds = epochSeconds;
        Cursor stuck = stuckAt;
        if (stuck != null && delivery.putPosition().isAfter(stuck)) {
            stuckAt = null;
            trouble.clear();
        }
    }

    @Override
    public void onCaughtUp() {
        readUpToSeconds = CAUGHT_UP;
        stuckAt = null;
        trouble.clear();
    }

    @Override
    public void close() {
        closed = true;
        Threads.stop(thread);
    }

    private void run() {
        while (!closed) {
            try {
                Duration pause = attempt();
                Thread.interrupted();
                if (!closed) {
                    Thread.sleep(pause);
                }
            } catch (InterruptedException _) {
                // Closed, or wanted further back: the loop finds out which.
            }
        }
    }

    /** Returns how long to wait before the next. */
    private Duration attempt() {
        Cursor from = delivery.resumePoint();
        if (trouble.current().isEmpty()) {
            LOG.info("Reading {} from {}", input.source().address(), from.position());
        }
        try (var pipeline = new Pipeline(encoders, destination.encoderThreads(), delivery)) {
            Duration pause = Duration.ZERO;
            boolean failedWhileReading = false;
            try {
                new Capture(input, destination.capture(), from, pipeline, warnings, this).run();
            } catch (RuntimeException e) {
                if (!Thread.currentThread().isInterrupted()) {
                    Problem problem = Problem.of(e);
                    failedWhileReading = connected && problem.reason() != Reason.SOURCE_UNREACHABLE;
                    pause = trouble.report(problem);
                    drain(pipeline);
                }
            }
            connected = false;
            Optional<Problem> encodingFailure = pipeline.failure();
            stuckAt = failedWhileReading || encodingFailure.isPresent() ? delivery.putPosition() : null;
            return encodingFailure.map(trouble::report).orElse(pause);
        }
    }

    /** What was read before a fault is good, and consumers should have it. */
    private static void drain(Pipeline pipeline) {
        try {
            pipeline.drain();
        } catch (CancellationException _) {
            // The next attempt reads it again.
        }
    }
}
