package canal.worker.capture;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.StreamMarks;
import java.time.Duration;
import java.util.List;

/** Tells the reader when a heartbeat is due. Heartbeats come from the reader, so they end when the source is lost. */
final class HeartbeatTimer {
    private final long intervalNanos;
    private long dueNanos = System.nanoTime();

    /** @param interval zero for no heartbeats */
    HeartbeatTimer(Duration interval) {
        intervalNanos = interval.toNanos();
    }

    /** True once for each interval. */
    boolean takeDue() {
        if (intervalNanos == 0 || System.nanoTime() - dueNanos < 0) {
            return false;
        }
        dueNanos = System.nanoTime() + intervalNanos;
        return true;
    }

    /** The given wait, or less if a heartbeat is due earlier. */
    Duration limit(Duration wait) {
        return intervalNanos == 0
                ? wait
                : Duration.ofNanos(Math.clamp(dueNanos - System.nanoTime(), 0, wait.toNanos()));
    }

    /** @param after has a step of its own, as a snapshot's rows have, since the binlog's position may not move */
    static CapturedChange heartbeat(Cursor after) {
        BinlogPosition at = after.position();
        var origin = new ChangeOrigin(at.file().name(), at.offset(), 0, 0, at.epochSeconds(), null);
        return new CapturedChange(
                ChangeKind.DATA, List.of(), after, at.epochSeconds(), new Change.Sql(origin, StreamMarks.HEARTBEAT), 0);
    }
}
