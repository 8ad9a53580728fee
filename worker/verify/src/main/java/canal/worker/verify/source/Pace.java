package canal.worker.verify.source;

import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;

/** Keeps reads to a rate. An interrupt ends any wait here with a {@link CancellationException}, and stays set. */
public final class Pace {
    /** A limited rate is kept within a second too. */
    private static final int READS_PER_SECOND = 4;

    private final OptionalInt rowsPerSecond;
    private long due = System.nanoTime();

    public Pace(OptionalInt rowsPerSecond) {
        this.rowsPerSecond = rowsPerSecond;
    }

    public boolean isLimited() {
        return rowsPerSecond.isPresent();
    }

    /** How many of these rows one read may take. */
    public int limit(long rows) {
        return Math.clamp(rows, 1, Math.max(1, rowsPerSecond.orElse(Integer.MAX_VALUE) / READS_PER_SECOND));
    }

    /** Waits for as long as these rows, which have been read, were ahead of the rate. */
    public void onRead(long rows) {
        long now = System.nanoTime();
        if (rowsPerSecond.isPresent()) {
            long second = TimeUnit.SECONDS.toNanos(1);
            due += Math.max(0, now - due - second / READS_PER_SECOND) + rows * second / rowsPerSecond.getAsInt();
        }
        if (due - now > 0 || Thread.currentThread().isInterrupted()) {
            sleep(Duration.ofNanos(due - now));
        }
    }

    public static void sleep(Duration time) {
        try {
            Thread.sleep(time.isNegative() ? Duration.ZERO : time);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }
}
