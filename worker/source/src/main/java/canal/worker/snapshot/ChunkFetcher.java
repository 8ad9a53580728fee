package canal.worker.snapshot;

import canal.worker.problem.Problem;
import canal.worker.problem.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a snapshot's queries on its own threads, one assignment at a time. It stays a little ahead of the reader, keeps to
 * the rate limit, and gives results in the order in which they must be delivered, whichever read ends first.
 */
final class ChunkFetcher implements AutoCloseable {
    // The reader waits no longer than this for a server that is slow to answer.
    private static final Duration MAX_WAIT_FOR_VIEW = Duration.ofMillis(100);
    private static final Duration MAX_WAIT_FOR_READ = Duration.ofSeconds(1);

    /** An extra connection that has had nothing to do for this long is closed. */
    private static final Duration MAX_IDLE = Duration.ofSeconds(5);

    /** After the server has refused an extra connection, none is opened or kept for this long. */
    private static final Duration ALONE_AFTER_REFUSAL = Duration.ofMinutes(1);

    private final Supplier<SnapshotSession> sessions;
    private final SnapshotSettings settings;
    private final ThreadFactory threadFactory;
    private final ResultQueue results;
    private final List<Thread> threads = new ArrayList<>();

    /** Written under the lock. */
    private volatile @Nullable FetchAssignment job;

    /** Set while a consistent view is being opened. The reader should not pass the view's position meanwhile. */
    private boolean openingView;

    private int waitingThreads;
    private boolean closed;
    private long notBefore = System.nanoTime();
    private long aloneUntil = System.nanoTime();

    ChunkFetcher(Supplier<SnapshotSession> sessions, SnapshotSettings settings, ThreadFactory threadFactory) {
        this.sessions = sessions;
        this.settings = settings;
        this.threadFactory = threadFactory;
        this.results = new ResultQueue(settings);
    }

    /** Starts an assignment, and drops the current one with its results. */
    synchronized void start(FetchAssignment next, Duration delay) {
        job = next;
        results.clear();
        holdUntil(System.nanoTime() + delay.toNanos());
        if (threads.isEmpty()) {
            startThread(false);
        }
        notifyAll();
    }

    synchronized @Nullable FetchResult peek() {
        if (openingView) {
            awaitResult(() -> openingView, MAX_WAIT_FOR_VIEW);
            openingView = false;
        }
        return results.first();
    }

    /** As {@link #peek}, once a read that is under way has ended. */
    synchronized @Nullable FetchResult peekAfterRead() {
        awaitResult(() -> !results.isEmpty(), MAX_WAIT_FOR_READ);
        return results.first();
    }

    /** Waits until there is a result, or nothing is left to do. */
    synchronized void awaitResult() {
        awaitResult(() -> job != null || !results.isEmpty(), Duration.ofDays(1));
    }

    /** The oldest result and all later ones have seen what this watermark has. Null if no such one is known. */
    synchronized @Nullable LowWatermark floor() {
        return results.floor();
    }

    /**
     * Removes the oldest result, which lets the fetcher read on. Call it only once that result is no longer referenced.
     */
    synchronized void remove() {
        results.removeFirst();
        notifyAll();
    }

    /** How long the fetcher will still pause before its next read. */
    synchronized Duration pause() {
        return Duration.ofNanos(results.isEmpty() ? Math.max(0, notBefore - System.nanoTime()) : 0);
    }

    @Override
    public void close() {
        List<Thread> started;
        synchronized (this) {
            closed = true;
            started = List.copyOf(threads);
        }
        started.forEach(Thread::interrupt);
        started.forEach(Threads::stop);
    }

    /** For a {@link FetchThread}. Null tells an extra one to end. */
    synchronized @Nullable FetchTask awaitTask(boolean extra) throws InterruptedException {
        if (!extra) {
            openingView = false;
            notifyAll();
        }
        long idleUntil = System.nanoTime() + MAX_IDLE.toNanos();
        while (true) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            long now = System.nanoTime();
            // A table with no key needs two connections of its own.
            if (extra && (now - idleUntil > 0 || now - aloneUntil < 0 || job instanceof KeylessScan)) {
                return null;
            }
            long pause = notBefore - now;
            FetchTask task = pause > 0 ? null : nextTask();
            if (task != null) {
                shareWork();
                return task;
            }
            waitingThreads++;
            try {
                TimeUnit.NANOSECONDS.timedWait(this, pause > 0 ? pause : MAX_IDLE.toNanos());
            } finally {
                waitingThreads--;
            }
        }
    }

    /** @param result null if the read has given up because it was too large */
    synchronized void onRead(ResultQueue.Slot slot, @Nullable FetchResult result, long began) {
        charge(result, began);
        ScanSchedule.Scheduled<ChunkRead> read = slot.scheduled;
        if (results.end(slot, result) && read != null && job instanceof ScanSchedule schedule) {
            // Beside other reads it has had less memory, so only a read that fails alone is reported.
            if (result == null
                    || (result instanceof FetchResult.Failed && !read.step().takesHugeRows())) {
                schedule.retry(read, result == null);
                results.dropFrom(slot);
            } else if (!schedule.onResult(read, result)) {
                results.dropAfter(slot);
            }
        }
        notifyAll();
    }

    /** @param fetched none if the read has failed, and otherwise one for each slot up to one whose result ends the schedule */
    synchronized void onRead(List<ResultQueue.Slot> slots, List<FetchResult.Fetched> fetched, long began) {
        for (int i = 0; i < slots.size(); i++) {
            ResultQueue.Slot slot = slots.get(i);
            if (i < fetched.size()) {
                onRead(slot, fetched.get(i), began);
            } else if (results.end(slot, null) && slot.scheduled != null && job instanceof ScanSchedule schedule) {
                schedule.retry(slot.scheduled, false);
                results.dropFrom(slot);
            }
        }
        notifyAll();
    }

    synchronized void onProbed(ScanSchedule.Scheduled<BoundaryProbe> probe, boolean succeeded) {
        probe.scan().onProbed(probe.step(), succeeded);
        notifyAll();
    }

    /** The account may have few connections, and the reader must be able to open one. */
    synchronized void onExtraConnectionRefused() {
        aloneUntil = System.nanoTime() + ALONE_AFTER_REFUSAL.toNanos();
        notifyAll();
    }

    private @Nullable FetchTask nextTask() {
        return switch (job) {
            case null -> null;
            case FetchJob single -> {
                job = null;
                yield new FetchTask.Read(single, results.begin(null));
            }
            case KeylessScan scan -> results.hasRoom(true) ? new FetchTask.Keyless(scan) : null;
            case ScanSchedule schedule -> {
                ScanSchedule.Scheduled<BoundaryProbe> probe = schedule.nextProbe();
                if (probe != null) {
                    yield new FetchTask.Probe(probe);
                }
                yield results.hasRoom(false) ? nextRead(schedule) : null;
            }
        };
    }

    private @Nullable FetchTask nextRead(ScanSchedule schedule) {
        List<ScanSchedule.Scheduled<ChunkRead>> small = schedule.nextSmallTables();
        if (!small.isEmpty()) {
            return new FetchTask.SmallTables(
                    new SmallTablesRead(
                            small.stream().map(ScanSchedule.Scheduled::step).toList()),
                    results.beginTogether(small));
        }
        ScanSchedule.Scheduled<ChunkRead> read = schedule.nextRead(results.isQuiet());
        return read == null ? null : new FetchTask.Read(read.step(), results.begin(read));
    }

    /** Starts another thread if there is work that no thread is free for. */
    private void shareWork() {
        if (waitingThreads > 0) {
            notifyAll();
        } else if (job instanceof ScanSchedule schedule && schedule.hasParallelWork() && results.hasRoom(false)) {
            threads.removeIf(thread -> !thread.isAlive());
            if (!closed
                    && threads.size() < Math.min(settings.connections(), results.length())
                    && System.nanoTime() - aloneUntil >= 0) {
                startThread(true);
            }
        }
    }

    private void startThread(boolean extra) {
        threads.add(Threads.start(threadFactory, "snapshot", new FetchThread(this, sessions, extra)));
    }

    /** Waits until more may be read for that scan. False if it has been dropped. */
    @SuppressWarnings("ReferenceEquality") // A restarted job is a new object.
    private synchronized boolean awaitRoom(KeylessScan scan) throws InterruptedException {
        while (scan == job) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            long pause = notBefore - System.nanoTime();
            if (!results.hasRoom(true)) {
                wait();
            } else if (pause > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, pause);
            } else {
                return true;
            }
        }
        return false;
    }

    private synchronized void awaitResult(BooleanSupplier coming, Duration maxWait) {
        long deadline = System.nanoTime() + maxWait.toNanos();
        try {
            while (results.first() == null && coming.getAsBoolean() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }

    @SuppressWarnings("ReferenceEquality") // A restarted job is a new object.
    private synchronized void submit(KeylessScan scan, FetchResult result, long began) {
        charge(result, began);
        if (scan == job) {
            results.add(result);
            boolean goesOn = result instanceof FetchResult.Fetched fetched
                    && !(fetched.findings() instanceof FetchFindings.Chunk chunk && chunk.last());
            job = goesOn ? scan : null;
        }
        openingView = false;
        notifyAll();
    }

    /** Puts off the next read by the time that the rate limit gives to these rows. */
    private void charge(@Nullable FetchResult result, long began) {
        if (settings.rowsPerSecond().isPresent()
                && result instanceof FetchResult.Fetched fetched
                && fetched.findings() instanceof FetchFindings.Chunk chunk) {
            holdUntil(began);
            notBefore += TimeUnit.SECONDS.toNanos(chunk.rows())
                    / settings.rowsPerSecond().getAsInt();
        }
    }

    private void holdUntil(long nanos) {
        notBefore = nanos - notBefore > 0 ? nanos : notBefore;
    }

    /**
     * A {@link KeylessScan}'s access to the fetcher. Each call throws {@link CancellationException} once the scan has
     * been dropped.
     */
    final class ScanControl {
        private final KeylessScan scan;
        private long began = System.nanoTime();

        ScanControl(KeylessScan scan) {
            this.scan = scan;
        }

        /** Makes the reader wait at its position until the next result. */
        void beginOpeningView() {
            synchronized (ChunkFetcher.this) {
                requireWanted();
                openingView = true;
            }
        }

        /** Submits a result, and returns once more may be read. By then the reader has accepted or rejected a view. */
        void submit(FetchResult.Fetched result) {
            ChunkFetcher.this.submit(scan, result, began);
            if (!(result.findings() instanceof FetchFindings.Chunk chunk && chunk.last())) {
                pause(Duration.ZERO);
            }
        }

        void fail(Problem problem) {
            ChunkFetcher.this.submit(scan, new FetchResult.Failed(problem), began);
        }

        void pause(Duration time) {
            try {
                synchronized (ChunkFetcher.this) {
                    holdUntil(System.nanoTime() + time.toNanos());
                    if (!awaitRoom(scan)) {
                        throw new CancellationException();
                    }
                }
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                throw new CancellationException();
            }
            began = System.nanoTime();
        }

        @SuppressWarnings("ReferenceEquality") // A restarted job is a new object.
        void requireWanted() {
            if (job != scan) {
                throw new CancellationException();
            }
        }
    }
}
