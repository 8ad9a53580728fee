package canal.worker.source.shared;

import java.time.Duration;

/** How much longer the others will wait for one sink: a second at a stretch, and a quarter of the time. Thread-safe. */
public final class Patience {
    private static final int SHARE_OF_TIME = 4;

    private final long mostNanos;
    private long leftNanos;
    private long countedUpTo = System.nanoTime();

    public Patience() {
        this(Duration.ofSeconds(1));
    }

    public Patience(Duration atAStretch) {
        mostNanos = atAStretch.toNanos();
        leftNanos = mostNanos;
    }

    /** Counts a time for which another sink has waited, and returns whether it should go on waiting. */
    public synchronized boolean lastsAfter(long waitedNanos) {
        recover();
        leftNanos = Math.max(0, leftNanos - waitedNanos);
        return leftNanos > 0;
    }

    /** Whether the sink may come back to the others. */
    public synchronized boolean isRestored() {
        recover();
        return leftNanos >= mostNanos / 2;
    }

    private void recover() {
        long now = System.nanoTime();
        leftNanos = Math.min(mostNanos, leftNanos + (now - countedUpTo) / SHARE_OF_TIME);
        countedUpTo = now;
    }
}
