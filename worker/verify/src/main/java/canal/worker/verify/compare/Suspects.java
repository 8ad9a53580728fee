package canal.worker.verify.compare;

import canal.worker.verify.copy.TargetTable;
import canal.worker.verify.row.Key;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The keys that a sweep has found to look different. It gathers as many as fit, has them judged, and reports them. */
final class Suspects {
    private final TablePair pair;
    private final Tally tally;
    private final Runnable beforeReport;
    private final Set<Key> keys = new LinkedHashSet<>();

    /** Null unless the table is to be repaired row by row. */
    private final @Nullable RowRepair repair;

    private long bytes;
    private boolean hasAwaitedStream;

    /** @param beforeReport may throw to keep differences from being reported and repaired */
    Suspects(TablePair pair, Tally tally, Runnable beforeReport) {
        this.pair = pair;
        this.tally = tally;
        this.beforeReport = beforeReport;
        this.repair = pair.settings.repair() && pair.table.has(TargetTable.Trait.UNIQUE_KEY)
                ? new RowRepair(pair, tally)
                : null;
    }

    boolean repairsRows() {
        return repair != null;
    }

    void add(Key key) {
        bytes += keys.add(key) ? bytesFor(key) : 0;
    }

    /** What a round takes of the heap for that key. */
    long bytesFor(Key key) {
        return 2 * (pair.shape.rowBytes() + key.bytes());
    }

    /** Call it between two reads. */
    void judgeIfFull() {
        if (bytes >= pair.settings.memoryBytes() && judge()) {
            // Each further batch would read the same backlog, to the same end.
            tally.setCutShort(true);
            throw new NotCompared("The rest of it was not compared.");
        }
    }

    /** Returns whether most of them wait for a stream that stands still. */
    boolean judge() {
        if (keys.isEmpty()) {
            return false;
        }
        awaitStream();
        var rulings = new Rulings(pair, keys);
        boolean stalled = rulings.behind.size() + rulings.restless.size() > keys.size() / 2;
        keys.clear();
        bytes = 0;
        tally.onBehind(rulings.behind.size());
        tally.onRestless(rulings.restless.size());
        if (!rulings.wrong.isEmpty() || !rulings.behind.isEmpty()) {
            beforeReport.run();
            rulings.behind.forEach(tally::onLagging);
            rulings.wrong.forEach(row -> tally.onDifference(row.difference()));
            if (repair != null) {
                repair.run(rulings.wrong);
            }
        }
        return stalled;
    }

    /** What is not in the log may be on its way too: a stream's first commit, and the rows of a snapshot. */
    void awaitStream() {
        for (int i = 0; i < pair.feeds.size() && !hasAwaitedStream; i++) {
            TablePair.Feed feed = pair.feeds.get(i);
            pair.bookmarks.awaitFirst(feed.source);
            feed.tables.keySet().forEach(table -> pair.bookmarks.awaitSnapshot(feed.source, table));
        }
        hasAwaitedStream = true;
    }

    void finish() {
        judge();
        if (repair != null) {
            repair.retryRefused();
        }
    }
}
