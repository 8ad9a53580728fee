package canal.worker.sink;

import canal.worker.buffer.Batch;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.Subscription;
import canal.worker.problem.Problem;
import canal.worker.problem.RetryState;
import canal.worker.problem.Threads;
import canal.worker.problem.Warnings;
import canal.worker.schema.TableName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds a {@link PushSink} for one term, on a thread of its own.
 *
 * <p>It takes batches from the change buffer, writes them, and confirms them in order once the target has them. Any
 * failure ends the connection. The next one resumes after the target's bookmark, or else after the last confirmed
 * batch, so the checkpoint never passes a change that the target lacks.
 */
final class SinkRunner implements Sink.Session {
    private static final Logger LOG = LoggerFactory.getLogger(SinkRunner.class);
    private static final Duration DRAIN = Duration.ofSeconds(2);
    private static final Duration PING = Duration.ofSeconds(2);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration MAX_LINGER_BEFORE_FLUSH = Duration.ofMillis(10);
    private static final int MAX_NAMED_TABLES = 3;

    /** After a batch this large more is sure to follow, and each request costs the same, so the next may fill first. */
    private static final long BUSY_BYTES = 64 * 1024;

    private static final long BUSY_LINGER_NANOS = Duration.ofMillis(5).toNanos();

    private record InFlight(Batch batch, CompletableFuture<?> written) {}

    /** @param batch null while it waits for a connection or a ping */
    private record Waiting(long sinceNanos, @Nullable Batch batch) {}

    private final PushSink sink;
    private final RunnerSettings settings;
    private final ChangeBuffer changeBuffer;
    private final Subscription subscription;
    private final SinkTerm term;
    private final DeadLetterUpkeep letters;
    private final RetryStrategy strategy;
    private final RetryState retryState = new RetryState();
    private final Semaphore wake = new Semaphore(0);
    private final Deque<InFlight> inFlight = new ArrayDeque<>();
    private final Thread thread;
    private final Thread watchdog;
    private String lastFailureDetail = "";
    private long lastWriteNanos;
    private boolean busy;

    private volatile @Nullable Waiting waiting;
    private volatile @Nullable Problem fatal;
    private volatile @Nullable Boolean encrypted;
    private volatile boolean connected;
    private volatile boolean resting;
    private volatile boolean closing;

    SinkRunner(PushSink sink, ChangeBuffer changeBuffer, SinkThreads threads) {
        this.sink = sink;
        this.settings = sink.runnerSettings();
        lastWriteNanos = System.nanoTime() - settings.linger().toNanos();
        this.changeBuffer = changeBuffer;
        subscription = changeBuffer.soleConsumer();
        term = new SinkTerm(changeBuffer, threads, wake::release);
        letters = new DeadLetterUpkeep(changeBuffer);
        strategy = switch (settings.retry()) {
            case ROW_BY_ROW -> new RowByRowRetry(settings);
            case SMALLER_BATCHES, NEVER -> new SmallerBatchRetry(settings);
        };
        changeBuffer.onEntries(wake::release);
        ThreadFactory factory = switch (settings.blocking()) {
            case IN_SOCKETS -> threads.virtual();
            case INTERRUPTIBLE, UNINTERRUPTIBLE -> threads.platform();
        };
        thread = Threads.start(factory, settings.threadName(), this::run);
        watchdog = Threads.start(threads.virtual(), settings.threadName() + "-watchdog", this::logSlowCalls);
    }

    @Override
    public Optional<Problem> problem() {
        return Optional.ofNullable(fatal).or(retryState::current).or(this::slowness);
    }

    @Override
    public boolean isConnected() {
        return connected;
    }

    @Override
    public @Nullable Boolean encrypted() {
        return encrypted;
    }

    @Override
    public long conflicts() {
        return sink.conflicts();
    }

    @Override
    public List<Warnings.Warning> warnings() {
        return Stream.concat(sink.warnings().stream(), letters.warning().stream())
                .toList();
    }

    @Override
    public void close() {
        closing = true;
        wake.release();
        try {
            if (connected && changeBuffer.isServing() && problem().isEmpty()) {
                thread.join(DRAIN);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        watchdog.interrupt();
        if (settings.blocking() == RunnerSettings.Blocking.INTERRUPTIBLE) {
            Threads.stop(thread);
        } else {
            thread.interrupt();
        }
    }

    private void run() {
        try {
            while (shouldRun()) {
                startWaiting(null);
                try (SinkConnection connection = sink.connect(term)) {
                    stream(connection);
                } catch (RuntimeException | Error e) {
                    recoverFrom(
                            Problem.of(e instanceof CompletionException && e.getCause() != null ? e.getCause() : e));
                }
            }
        } catch (InterruptedException _) {
            // Closed. The next leader writes whatever is unconfirmed.
        }
    }

    private boolean shouldRun() {
        return !closing && fatal == null && changeBuffer.isServing();
    }

    private void stream(SinkConnection connection) throws InterruptedException {
        connection
                .bookmark()
                .map(SinkBookmark::unwrap)
                .ifPresentOrElse(subscription::resumeAfter, subscription::rollback);
        encrypted = connection.encrypted();
        waiting = null;
        connected = true;
        clearProblemIfRecovered(false);
        long lastPing = System.nanoTime();
        while (changeBuffer.isServing() && !(closing && inFlight.isEmpty())) {
            if (!confirmOldest(connection)) {
                writeOrRest(connection);
            }
            letters.endRetry(connection);
            if (inFlight.isEmpty() && System.nanoTime() - lastPing >= PING.toNanos()) {
                startWaiting(null);
                connection.ping();
                waiting = null;
                lastPing = System.nanoTime();
            }
        }
    }

    private void writeOrRest(SinkConnection connection) throws InterruptedException {
        boolean mayWrite = !closing && inFlight.size() < strategy.batchesInFlight();
        long linger = Math.max(settings.linger().toNanos(), busy ? BUSY_LINGER_NANOS : 0)
                - (System.nanoTime() - lastWriteNanos);
        if (mayWrite && linger > 0 && !subscription.hasFullBatch(strategy.batchBytes())) {
            // The next batch may well join the same transaction, which is worth a short wait.
            if (settings.linger().compareTo(MAX_LINGER_BEFORE_FLUSH) > 0) {
                connection.flush();
            }
            rest(Math.min(linger, TICK.toNanos()));
        } else if (!mayWrite || !writeNext(connection)) {
            connection.flush();
            rest(TICK.toNanos());
        }
    }

    private boolean writeNext(SinkConnection connection) throws InterruptedException {
        // A transaction that a row sink has to leave open costs it a round trip, and keeps its other connections idle.
        long toCommit = sink instanceof RowSink ? strategy.batchBytes() / 8 : 0;
        Batch batch = subscription
                .take(new Subscription.Shape(strategy.batchBytes(), false, toCommit))
                .orElse(null);
        if (batch == null) {
            return false;
        }
        if (inFlight.isEmpty()) {
            startWaiting(batch);
        }
        lastWriteNanos = System.nanoTime();
        busy = batch.length() >= BUSY_BYTES;
        CompletableFuture<?> written =
                connection.write(new SinkBatch(batch, strategy.isRowByRow(), changeBuffer, subscription));
        inFlight.add(new InFlight(batch, written));
        if (written.isDone()) {
            // Confirmed at once, so that it counts even if the term has ended during the write.
            confirmOldest(connection);
        } else {
            var _ = written.whenComplete((_, _) -> wake.release());
        }
        return true;
    }

    private boolean confirmOldest(SinkConnection connection) {
        if (inFlight.isEmpty() || !inFlight.getFirst().written().isDone()) {
            return false;
        }
        InFlight oldest = inFlight.removeFirst();
        oldest.written().join();
        letters.follow(oldest.batch());
        if (connection.hasOpenTransaction()) {
            // The transaction may be larger than the change buffer, so its room is freed before it is confirmed.
            subscription.release(oldest.batch().id());
            if (!connection.keepsBytes()) {
                subscription.recycle(oldest.batch());
            }
        } else {
            subscription.ack(oldest.batch().id());
            subscription.recycle(oldest.batch());
        }
        strategy.onWritten(oldest.batch());
        if (inFlight.isEmpty()) {
            waiting = null;
        } else {
            startWaiting(inFlight.getFirst().batch());
        }
        clearProblemIfRecovered(true);
        return true;
    }

    private void rest(long nanos) throws InterruptedException {
        if (inFlight.isEmpty()) {
            clearProblemIfRecovered(true);
        }
        slowness().ifPresent(retryState::report);
        resting = true;
        if (wake.tryAcquire(nanos, TimeUnit.NANOSECONDS)) {
            wake.drainPermits();
        }
        resting = false;
    }

    private void recoverFrom(Problem problem) throws InterruptedException {
        boolean atOnce = strategy.onFailure(problem, awaitedBatch());
        String detail = term.takeFailureDetail();
        inFlight.clear();
        waiting = null;
        wake.drainPermits();
        if (settings.retry() == RunnerSettings.Retry.NEVER) {
            fatal = problem;
            sink.onFatal(problem);
        } else if (!atOnce) {
            connected = false;
            if (!detail.isEmpty() && !detail.equals(lastFailureDetail)) {
                LOG.warn("{}", detail);
            }
            lastFailureDetail = detail;
            if (shouldRun()) {
                Thread.sleep(retryState.report(problem));
            }
        }
    }

    private void clearProblemIfRecovered(boolean keepsUp) {
        if (strategy.hasRecovered(keepsUp)) {
            retryState.clear();
        }
    }

    private void startWaiting(@Nullable Batch batch) {
        waiting = new Waiting(System.nanoTime(), batch);
    }

    private @Nullable Batch awaitedBatch() {
        Waiting now = waiting;
        return now == null ? null : now.batch();
    }

    /** A client may retry for minutes before it gives up, and the status must not wait for that. */
    private Optional<Problem> slowness() {
        Waiting now = waiting;
        if (now == null) {
            return Optional.empty();
        }
        Duration waited = Duration.ofNanos(System.nanoTime() - now.sinceNanos());
        return waited.compareTo(TICK) < 0
                ? Optional.empty()
                : sink.slowness(new SinkWait(connected, waited, firstTables(now.batch())));
    }

    private static List<TableName> firstTables(@Nullable Batch batch) {
        return batch == null
                ? List.of()
                : batch.entries().stream()
                        .flatMap(change -> change.tables().stream())
                        .distinct()
                        .limit(MAX_NAMED_TABLES)
                        .toList();
    }

    /** The runner's own thread cannot log that the target is slow while it is blocked in a call to it. */
    private void logSlowCalls() {
        try {
            boolean slow = false;
            while (!closing) {
                Thread.sleep(TICK);
                boolean healthy = retryState.current().isEmpty();
                Optional<Problem> now = slowness().filter(_ -> shouldRun() && (connected || healthy));
                if (now.isPresent() && !slow && !resting) {
                    LOG.warn("{}: {}", now.get().reason().label(), now.get().getMessage());
                    slow = true;
                } else if (now.isEmpty() && slow) {
                    if (healthy) {
                        LOG.info("{} answers again", sink);
                    }
                    slow = false;
                }
            }
        } catch (InterruptedException _) {
            // Closed.
        }
    }
}
