package canal.worker.source;

import canal.worker.binlog.GtidEvent;
import canal.worker.transaction.EventMetadata;
import canal.worker.transaction.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a scan's part of the binlog was written. It goes by a stretch of transactions, since a session can give a
 * single one any time.
 */
final class LogClock {
    private static final long STRETCH_BYTES = 1 << 20;

    /** A replica logs statements with the time on its primary's clock, which may be fast. */
    private static final long FOREIGN_CLOCK_SECONDS = 600;

    /**
     * The times of one stretch, in seconds since 1970.
     *
     * @param begun no transaction's last statement began earlier
     * @param written none was logged earlier
     * @param lastWritten when the last was logged; infinite unless the log says, as that of MySQL 8 does
     */
    record Reading(double begun, double written, double lastWritten) {}

    private final long serverId;
    private final long nowSeconds;

    private long bytes;
    private double begun = Double.POSITIVE_INFINITY;
    private double written = Double.POSITIVE_INFINITY;

    LogClock(long serverId, long nowSeconds) {
        this.serverId = serverId;
        this.nowSeconds = nowSeconds;
    }

    /** Null unless this transaction ends a stretch. */
    @Nullable
    Reading after(Transaction transaction) {
        if (!(transaction.ending() instanceof Transaction.Ending.Commit)) {
            return null;
        }
        EventMetadata last = transaction.last();
        double stated = last.epochSeconds() > nowSeconds
                ? 0
                : last.epochSeconds() - (last.serverId() == serverId ? 0 : FOREIGN_CLOCK_SECONDS);
        GtidEvent gtid = transaction.gtid();
        double committed = gtid == null ? 0 : gtid.committedMicros() / 1e6;
        begun = Math.min(begun, stated);
        written = Math.min(written, committed == 0 ? stated : committed);
        bytes += Math.max(0, transaction.end().offset() - transaction.start().offset());
        if (bytes < STRETCH_BYTES) {
            return null;
        }
        var reading = new Reading(begun, written, committed == 0 ? Double.POSITIVE_INFINITY : committed);
        bytes = 0;
        begun = Double.POSITIVE_INFINITY;
        written = Double.POSITIVE_INFINITY;
        return reading;
    }
}
