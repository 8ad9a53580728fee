package canal.worker.verify.compare;

import canal.worker.verify.row.Key;
import canal.worker.verify.row.Row;
import canal.worker.verify.row.TableReader;
import canal.worker.verify.source.SourceTable;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * For a table that cannot be read in chunks: it has no key or a masked one, several tables are merged in it, or an index
 * is lacking. Each side is read once from end to end, into {@link Buckets}. Only if those are not even are both read again,
 * for the suspect keys.
 */
final class BucketSweep {
    private static final int ROWS_BETWEEN_REPORTS = 1024;

    private final TablePair pair;
    private final Suspects suspects;
    private final Tally tally;
    private final Buckets buckets;

    /** The suspects that this pass takes, by rank. Those from the limit on are left for the next. */
    private final TreeMap<Long, Set<Key>> slice = new TreeMap<>();

    private long sliceBytes;
    private long limit;
    private int unreported;

    BucketSweep(TablePair pair, Suspects suspects, Tally tally) {
        this.pair = pair;
        this.suspects = suspects;
        this.tally = tally;
        this.buckets = new Buckets(pair.settings.memoryBytes() / 2);
    }

    void run() {
        if (sum(tally::onCompared) || (!fitsOneSlice() && sumAfterStream())) {
            return;
        }
        long earlier = tally.differing();
        var refill = new Refill(pair, tally);
        for (long from = 0; from < Long.MAX_VALUE; from = limit) {
            boolean stalled = judgeSlice(from);
            boolean found = tally.differing() > earlier;
            boolean more = limit < Long.MAX_VALUE;
            // Each further slice costs scans, so with many differences the time would grow with their square.
            boolean refills =
                    found && pair.settings.repair() && (!suspects.repairsRows() || (more && refill.losesNothing()));
            if (stalled || refills || (found && !pair.settings.repair())) {
                tally.setCutShort(more);
                if (refills) {
                    refill.run();
                }
                return;
            }
        }
    }

    /** Returns whether both sides are equal. */
    private boolean sum(LongConsumer onRead) {
        buckets.clear();
        readBoth(row -> buckets.add(row, 1), row -> buckets.add(row, -1), onRead);
        return buckets.areEven();
    }

    private boolean fitsOneSlice() {
        return buckets.uneven() < pair.rowsInMemory() / 2;
    }

    /** A stream that is far behind makes nearly every key suspect. */
    private boolean sumAfterStream() {
        TablePair.awaitStream(pair.sources(), pair.bookmarks);
        return sum(tally::onReread);
    }

    /** Returns whether most of it waits for a stream that stands still. */
    private boolean judgeSlice(long from) {
        suspects.awaitStream();
        limit = Long.MAX_VALUE;
        Consumer<Row> gather = row -> {
            long rank = buckets.rankIfSuspect(row.key());
            if (rank >= from && rank < limit) {
                take(rank, row.key());
            }
        };
        readBoth(gather, pair.settings.keepsDeleted() ? null : gather, tally::onReread);
        slice.values().forEach(keys -> keys.forEach(suspects::add));
        slice.clear();
        sliceBytes = 0;
        return suspects.judge();
    }

    private void take(long rank, Key key) {
        sliceBytes += slice.computeIfAbsent(rank, _ -> new HashSet<>(2)).add(key) ? suspects.bytesFor(key) : 0;
        while (sliceBytes > pair.settings.memoryBytes() && slice.size() > 1) {
            Map.Entry<Long, Set<Key>> highest = slice.pollLastEntry();
            sliceBytes -=
                    highest.getValue().stream().mapToLong(suspects::bytesFor).sum();
            limit = highest.getKey();
        }
    }

    /** All views are opened before any is read, so that they are no further apart than the stream lags. */
    private void readBoth(Consumer<Row> ofSource, @Nullable Consumer<Row> ofTarget, LongConsumer onRead) {
        pair.feeds.forEach(feed -> feed.source.openView());
        pair.target.beginView();
        // PostgreSQL takes its view at the first query.
        var _ = pair.target.bookmarks();
        for (SourceTable source : pair.sources()) {
            scan(pair.reader(source), ofSource, onRead);
        }
        pair.feeds.forEach(feed -> feed.source.closeView());
        if (ofTarget != null) {
            scan(pair.table.reader(), ofTarget, tally::onReread);
        }
        pair.target.rollback();
    }

    private void scan(TableReader table, Consumer<Row> action, LongConsumer onRead) {
        int step = tally.pace().limit(ROWS_BETWEEN_REPORTS);
        unreported = 0;
        table.scan(row -> {
            action.accept(row);
            if (++unreported == step) {
                onRead.accept(step);
                unreported = 0;
            }
        });
        onRead.accept(unreported);
    }
}
