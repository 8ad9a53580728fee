package canal.worker.debezium;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The time of day in nanoseconds, without the object that {@link Instant#now} makes. It belongs to one thread. */
final class WallClock {
    /** So long after the system's clock is set, this one follows. */
    private static final long SYNC_NANOS = 100_000_000;

    private long syncedAt = System.nanoTime() - SYNC_NANOS;
    private long offset;

    /** Since 1970. */
    long nanos() {
        long ticks = System.nanoTime();
        if (ticks - syncedAt >= SYNC_NANOS) {
            // Read in this order, a pause between the two makes this clock slow, and never fast.
            long epochNanos = Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS);
            syncedAt = System.nanoTime();
            offset = epochNanos - syncedAt;
            return epochNanos;
        }
        return ticks + offset;
    }
}
