package canal.worker.binlog;

/**
 * How far a stream has come: where to reconnect, and how much to skip there.
 *
 * @param skip how many events of the transaction at that position are done, counted before any filter
 */
public record Cursor(Position position, long skip) implements Comparable<Cursor> {
    public static Cursor at(Position position) {
        return new Cursor(position, 0);
    }

    public boolean isAfter(Cursor other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(Cursor other) {
        int byPosition = position.order().compareTo(other.position.order());
        return byPosition != 0 ? byPosition : Long.compare(skip, other.skip);
    }
}
