package canal.worker.binlog;

import org.jspecify.annotations.Nullable;

/**
 * A binlog position with the progress there: where to reconnect, how many events to skip, and how far the snapshot has
 * come.
 *
 * @param skip how many events of the transaction at that position are done, counted before any filter
 * @param step orders the snapshot rows that are delivered just before that transaction. No number is used twice,
 *     because a table that is read again gives other rows, and a consumer must not skip those as already seen. With
 *     {@code skip} above 0, it orders DDL that was held back and now comes before the next event. It is 0 for all else
 * @param snapshot the snapshot's progress. It plays no part in the order
 * @param partial set while {@code skip} is above 0, unless an earlier release stored the cursor. It plays no part in
 *     the order
 */
public record Cursor(
        BinlogPosition position,
        long skip,
        long step,
        SnapshotProgress snapshot,
        @Nullable PartialTransaction partial) implements Comparable<Cursor> {
    public Cursor(BinlogPosition position, long skip, long step, SnapshotProgress snapshot) {
        this(position, skip, step, snapshot, null);
    }

    public Cursor(BinlogPosition position, long skip) {
        this(position, skip, 0, SnapshotProgress.NONE);
    }

    /** A cursor with no snapshot progress. To keep the progress of a running stream, use {@link #continuedAt}. */
    public static Cursor at(BinlogPosition position) {
        return new Cursor(position, 0);
    }

    /** The same snapshot progress, at another position. */
    public Cursor continuedAt(BinlogPosition other) {
        return new Cursor(other, 0, 0, snapshot);
    }

    public boolean isAfter(Cursor other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(Cursor other) {
        int byPosition = position.compareOrder(other.position);
        if (byPosition != 0) {
            return byPosition;
        }
        return skip != other.skip ? Long.compare(skip, other.skip) : Long.compare(step, other.step);
    }
}
