package canal.worker.delivery;

import java.time.Instant;

/** Counts the entries that pass one point, under the delivery's lock. */
final class Tally {
    private long entries;
    private long bytes;
    private long rows;
    private long transactions;
    private long lastSeconds = Instant.now().getEpochSecond();

    void add(Entry entry) {
        if (entry.kind() == Entry.Kind.PROGRESS) {
            return;
        }
        entries++;
        bytes += entry.length();
        rows += entry.rows();
        transactions += entry.kind() == Entry.Kind.COMMIT ? 1 : 0;
        lastSeconds = entry.epochSeconds();
    }

    Flow.Count count() {
        return new Flow.Count(entries, bytes, rows, transactions, lastSeconds);
    }
}
