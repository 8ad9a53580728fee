package canal.worker.engine;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.LogFile;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Threads;
import canal.worker.problem.Warnings;
import canal.worker.source.BinlogExpiry;
import canal.worker.source.BinlogSource;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Periodically asks a source, on its own thread, how long it will keep the binlog files that hold unconfirmed changes,
 * and warns before they may be purged.
 */
final class BinlogRetentionMonitor implements AutoCloseable {
    private static final Duration TICK = Duration.ofSeconds(1);

    private static final Duration OFTEN = Duration.ofSeconds(5);

    private static final Duration SELDOM = Duration.ofMinutes(1);

    /** A warning comes when only this share of the retention is left. */
    private static final int WARNING_FRACTION = 4;

    private record Answer(Optional<BinlogExpiry> expiry, LogFile file, long atNanos) {}

    private final BinlogSource server;
    private final Supplier<BinlogPosition> confirmed;
    private final Warnings warnings;
    private final Runnable otherChecks;
    private final Thread thread;
    private volatile @Nullable Answer answer;

    /** @param otherChecks run after each query of the server */
    BinlogRetentionMonitor(
            BinlogSource server,
            Supplier<BinlogPosition> confirmed,
            Warnings warnings,
            Runnable otherChecks,
            ThreadFactory threads) {
        this.otherChecks = otherChecks;
        this.server = server;
        this.confirmed = confirmed;
        this.warnings = warnings;
        this.thread = Threads.start(threads, "binlog-retention", this::run);
    }

    /**
     * Whether the server has answered yet. Until it has, an empty {@link #timeLeft} does not mean that it purges
     * nothing.
     */
    boolean hasAnswer() {
        return answer != null;
    }

    Optional<Duration> timeLeft() {
        Answer last = answer;
        return last == null ? Optional.empty() : last.expiry().map(expiry -> expiry.leftAfter(since(last.atNanos())));
    }

    @Override
    public void close() {
        Threads.stop(thread);
    }

    private void run() {
        try {
            long asked = System.nanoTime() - SELDOM.toNanos();
            while (true) {
                Thread.sleep(TICK);
                BinlogPosition position = confirmed.get();
                if (since(asked).compareTo(intervalAt(position)) >= 0) {
                    asked = System.nanoTime();
                    ask(position);
                    otherChecks.run();
                }
                warn(position);
            }
        } catch (InterruptedException | CancellationException _) {
            // Closed.
        }
    }

    /** For the same file, a hundredth of the retention is precise enough. */
    private Duration intervalAt(BinlogPosition position) {
        Answer last = answer;
        if (last == null || !last.file().name().equals(position.file().name())) {
            return OFTEN;
        }
        return last.expiry()
                .map(expiry -> Duration.ofSeconds(
                        Math.clamp(expiry.retention().toSeconds() / 100, OFTEN.toSeconds(), SELDOM.toSeconds())))
                .orElse(SELDOM);
    }

    private void ask(BinlogPosition position) {
        try {
            answer = new Answer(BinlogExpiry.of(server, position), position.file(), System.nanoTime());
        } catch (Problem | OutOfMemoryError _) {
            // The reader meets the same fault, and reports it.
            Answer last = answer;
            if (last != null) {
                answer = new Answer(last.expiry().map(BinlogExpiry::unconfirmed), last.file(), last.atNanos());
            }
        }
    }

    private void warn(BinlogPosition position) {
        Answer last = answer;
        boolean near = last != null
                && last.expiry()
                        .filter(expiry -> expiry.leftAfter(since(last.atNanos()))
                                        .compareTo(expiry.retention().dividedBy(WARNING_FRACTION))
                                < 0)
                        .isPresent();
        warnings.set(
                Reason.PURGE_APPROACHING,
                timeLeft()
                        .filter(_ -> near)
                        .map(left ->
                                "In under %d min %s may purge %s, which has changes that are not confirmed. Raise its binlog_expire_logs_seconds or expire_logs_days, and mend what holds the stream up."
                                        .formatted(
                                                left.toMinutes() + 1,
                                                server.address(),
                                                position.file().name())));
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
