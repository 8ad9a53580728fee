package canal.e2e.chaos;

import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * All that was seen of one destination. Times are of this JVM's monotonic clock.
 *
 * @param batches those that the consumer processed, in order
 * @param writes every version of the checkpoint, in the store's order
 */
record History(List<Batch> batches, List<Write> writes) {
    record Place(String file, long offset) implements Comparable<Place> {
        private static final Comparator<Place> ORDER =
                Comparator.comparing(Place::file).thenComparingLong(Place::offset);

        @Override
        public int compareTo(Place other) {
            return ORDER.compare(this, other);
        }
    }

    /**
     * A row or a DDL statement.
     *
     * @param number the writer counts its changes from 1
     * @param columns a row's values other than its number, by the names that they came with
     */
    record Change(long number, Place place, Map<String, String> columns) {}

    /** @param processedAt just before the consumer sent its ack */
    record Batch(long id, long processedAt, List<Change> changes) {}

    /** @param skip how many events of the transaction at that place are done */
    record Cursor(Place place, long skip) implements Comparable<Cursor> {
        @Override
        public int compareTo(Cursor other) {
            return Comparator.comparing(Cursor::place)
                    .thenComparingLong(Cursor::skip)
                    .compare(this, other);
        }
    }

    /**
     * @param version the store's own count of writes to the key
     * @param seenAt no earlier than the write
     * @param cursors by subscriber
     */
    record Write(long version, long seenAt, long epoch, String writer, Map<String, Cursor> cursors) {}
}
