package canal.worker.sink.parallel;

import canal.worker.problem.Problem;
import canal.worker.problem.Threads;
import canal.worker.sink.SinkBookmark;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One further connection and its thread. It connects when it gets a group, and hangs up when none comes for a while. */
final class LaneThread<C> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LaneThread.class);
    private static final Duration IDLE = Duration.ofSeconds(30);

    /** A group waits at least this long for an earlier one's turn to end, and longer if its own writing was slow. */
    private static final long MIN_PATIENCE_NANOS = Duration.ofMillis(250).toNanos();

    private static final int PATIENCE_FACTOR = 4;

    private record Job<C>(
            Wave.Group<C> group,
            int place,
            SinkBookmark bookmark,
            CommitOrder order,
            CompletableFuture<Boolean> done) {}

    private final BlockingQueue<Job<C>> jobs = new LinkedBlockingQueue<>();
    private final Supplier<Lane<C>> opening;
    private final Thread thread;
    private @Nullable Lane<C> lane;
    private String lastFailure = "";

    LaneThread(ThreadFactory threads, String name, Supplier<Lane<C>> opening) {
        this.opening = opening;
        thread = Threads.start(threads, name, this::run);
    }

    /**
     * The result comes once the group is committed or rolled back, and is false if it got no connection or lost it. It
     * fails if nobody can tell whether the group was committed.
     */
    CompletableFuture<Boolean> start(Wave.Group<C> group, int place, SinkBookmark bookmark, CommitOrder order) {
        var job = new Job<>(group, place, bookmark, order, new CompletableFuture<>());
        jobs.add(job);
        return job.done();
    }

    void interrupt() {
        thread.interrupt();
    }

    @Override
    public void close() {
        Threads.stop(thread);
    }

    private void run() {
        try {
            while (true) {
                takeOne();
            }
        } catch (InterruptedException _) {
            // Closed.
        } finally {
            hangUp();
        }
    }

    private void takeOne() throws InterruptedException {
        Job<C> job = jobs.poll(IDLE.toNanos(), TimeUnit.NANOSECONDS);
        if (job == null) {
            hangUp();
            return;
        }
        try {
            job.done().complete(apply(job));
        } catch (RuntimeException | Error e) {
            job.order().abandonFrom(job.place());
            job.done().completeExceptionally(e);
        }
    }

    private boolean apply(Job<C> job) throws InterruptedException {
        Lane<C> ready;
        try {
            ready = writeAndAwaitTurn(job);
        } catch (Problem problem) {
            job.order().abandonFrom(job.place());
            hangUp();
            if (!Thread.currentThread().isInterrupted() && !lastFailure.equals(problem.getMessage())) {
                lastFailure = String.valueOf(problem.getMessage());
                LOG.warn("Going on with fewer connections for a while: {}", lastFailure);
            }
            return false;
        }
        if (ready != null && ready.commit(job.group().late(), job.bookmark())) {
            job.order().onCommitted();
        } else {
            job.order().abandonFrom(job.place());
        }
        return true;
    }

    /** Null if the group has been rolled back. */
    private @Nullable Lane<C> writeAndAwaitTurn(Job<C> job) throws InterruptedException {
        Lane<C> open = lane == null ? opening.get() : lane;
        lane = open;
        long began = System.nanoTime();
        if (!open.write(job.group().early())) {
            return null;
        }
        long patience = MIN_PATIENCE_NANOS + PATIENCE_FACTOR * (System.nanoTime() - began);
        if (job.order().awaitTurn(job.place(), patience)) {
            return open;
        }
        open.rollback();
        return null;
    }

    private void hangUp() {
        if (lane != null) {
            lane.close();
            lane = null;
        }
    }
}
