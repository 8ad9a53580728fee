package canal.worker.sink.postgresql;

import java.time.Duration;

/**
 * How many groups are written at once. Each further one costs the server work, since it splits an index's pages and
 * leaves less to fold, and pays only if the server has idle cores or is far away. So with a near server it begins at
 * one, and doubles for as long as that shows a gain.
 */
final class Width {
    private static final Duration FAR = Duration.ofMillis(5);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration PAUSE_AFTER_NO_GAIN = Duration.ofSeconds(20);
    private static final int LEAST_GROUPS = 4;
    private static final double GAIN = 1.4;

    /** The target holds the stream back if the sink waits for it this share of the time. */
    private static final double WAITING = 0.25;

    private final int most;
    private final int first;
    private int width;

    /** What it was before it last grew, and the rate then. That is 0 if it has not just grown. */
    private int narrower;

    private double narrowerRate;
    private long nextTrialNanos;
    private long periodNanos;
    private long waitedNanos;
    private long bytes;
    private int groups;

    Width(int most, Duration roundTrip, long nowNanos) {
        this.most = most;
        first = roundTrip.compareTo(FAR) >= 0 ? most : 1;
        reset(nowNanos);
    }

    int get() {
        return width;
    }

    /** When there is no backlog. */
    void reset(long nowNanos) {
        width = first;
        narrowerRate = 0;
        // The first period is slow for other reasons, and anything would seem to gain on it.
        nextTrialNanos = nowNanos + 2 * PERIOD.toNanos();
        beginPeriod(nowNanos);
    }

    /** @param waited how long this group has had to wait for earlier ones, in nanoseconds */
    void onGroup(long size, long waited, long nowNanos) {
        bytes += size;
        waitedNanos += waited;
        long elapsed = nowNanos - periodNanos;
        if (++groups < LEAST_GROUPS || elapsed < PERIOD.toNanos()) {
            return;
        }
        double rate = (double) bytes / elapsed;
        boolean heldBack = waitedNanos >= WAITING * elapsed;
        if (heldBack && rate < GAIN * narrowerRate) {
            width = narrower;
            narrowerRate = 0;
            nextTrialNanos = nowNanos + PAUSE_AFTER_NO_GAIN.toNanos();
        } else if (heldBack && width < most && nowNanos - nextTrialNanos >= 0) {
            narrower = width;
            narrowerRate = rate;
            width = Math.min(2 * width, most);
        }
        beginPeriod(nowNanos);
    }

    private void beginPeriod(long nowNanos) {
        periodNanos = nowNanos;
        waitedNanos = 0;
        bytes = 0;
        groups = 0;
    }
}
