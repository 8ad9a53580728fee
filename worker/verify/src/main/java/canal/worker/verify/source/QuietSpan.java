package canal.worker.verify.source;

import canal.worker.binlog.BinlogPosition;
import org.jspecify.annotations.Nullable;

/**
 * A part of a binlog that is known to hold nothing of interest. A bookmark stands still while its source logs only
 * other things, and what lies after it is then read once and not for each table.
 */
public final class QuietSpan {
    private @Nullable BinlogPosition from;
    private @Nullable BinlogPosition to;

    /** The end of the span if the position is in it, and otherwise the position. */
    public BinlogPosition skip(BinlogPosition position) {
        return from != null && to != null && from.compareOrder(position) <= 0 && position.compareOrder(to) <= 0
                ? to
                : position;
    }

    /** Nothing of interest lies between the two. */
    public void add(BinlogPosition start, BinlogPosition end) {
        if (from == null || to == null || start.compareOrder(from) < 0 || start.compareOrder(to) > 0) {
            from = start;
            to = end;
        } else if (end.compareOrder(to) > 0) {
            to = end;
        }
    }
}
