package canal.worker.sink.pulsar;

import canal.worker.problem.Problem;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Remembers that another producer has taken a topic. Pulsar gives a topic to whoever asks last, so a deposed leader
 * that simply reconnected would take it back. One that still leads a minute later was not deposed, and may.
 */
final class Fence {
    static final Duration WAIT = Duration.ofMinutes(1);

    private record Raised(long epoch, long atNanos, Problem problem) {}

    private final LongSupplier nanoTime;
    private volatile @Nullable Raised raised;

    Fence(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    void raise(long epoch, Problem problem) {
        raised = new Raised(epoch, nanoTime.getAsLong(), problem);
    }

    /** Throws the same problem again while that term must wait. */
    void requireLowered(long epoch) {
        Raised last = raised;
        if (last != null && last.epoch() == epoch && nanoTime.getAsLong() - last.atNanos() < WAIT.toNanos()) {
            throw last.problem();
        }
    }
}
