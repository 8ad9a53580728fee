package canal.worker.verify.compare;

import static java.util.Objects.requireNonNull;

import canal.worker.binlog.BinlogPosition;
import canal.worker.verify.copy.TargetTable;
import canal.worker.verify.row.Row;
import canal.worker.verify.source.SourceTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Repairs a table by writing all of it again, in one transaction. That is for one whose rows cannot be found by a key.
 *
 * <p>Emptying the table holds the stream up, so its bookmark then stands before the sources' views. The changes between
 * the two are undone on the way, and the stream finds the table as its next change expects it.
 */
final class Refill {
    private static final int ATTEMPTS = 20;

    /** The log does not tell what a source held at the bookmark. */
    private static final class Unknown extends RuntimeException {
        Unknown() {
            super(null, null, false, false);
        }
    }

    private final TablePair pair;
    private final Tally tally;

    /** By digest, how many more of that row the target must get than the views have. */
    private final Map<String, Evidence.Rows> corrections = new HashMap<>();

    private final List<Row> batch = new ArrayList<>();
    private long heldBytes;

    /** A refusal must wait until the source has sent its whole answer. */
    private Optional<String> refused = Optional.empty();

    Refill(TablePair pair, Tally tally) {
        this.pair = pair;
        this.tally = tally;
    }

    boolean losesNothing() {
        return objection().isEmpty() && !pair.table.has(TargetTable.Trait.OWN_COLUMNS);
    }

    void run() {
        Optional<String> refusal = objection();
        for (int attempt = 1; refusal.isEmpty(); attempt++) {
            TablePair.awaitStream(pair.sources(), pair.bookmarks);
            pair.beginRepair();
            try {
                refusal = refill();
                if (refusal.isEmpty()) {
                    pair.target.commit();
                    pair.feeds.forEach(feed -> feed.source.closeView());
                    tally.onRefilled();
                    return;
                }
            } catch (Unknown _) {
                if (attempt == ATTEMPTS) {
                    refusal = Optional.of(
                            "the log does not tell what the table held at the target's bookmark. Use a backfill");
                }
            }
            pair.feeds.forEach(feed -> feed.source.closeView());
            pair.target.rollback();
        }
        tally.onNotRepaired(refusal.get());
    }

    private Optional<String> objection() {
        String cause = "no unique key of the target's finds its rows, and to write the whole table again ";
        if (pair.settings.keepsDeleted()) {
            return Optional.of(cause + "would lose the rows that changes.deletes keeps");
        }
        return Optional.of(cause + "would set off its foreign keys")
                .filter(_ -> pair.table.has(TargetTable.Trait.FOREIGN_KEYS));
    }

    private Optional<String> refill() {
        corrections.clear();
        batch.clear();
        heldBytes = 0;
        refused = pair.target.attempt(() -> {
            pair.table.empty();
            return Optional.empty();
        });
        refused = refused.or(() -> pair.returnPath.objectionToRepair(pair.awaitReturn()));
        if (refused.isPresent()) {
            return refused;
        }
        pair.feeds.forEach(this::openView);
        heldBytes = 0;
        var written = new Buckets(0);
        for (SourceTable source : pair.sources()) {
            pair.reader(source, true).scan(row -> {
                Evidence.Rows correction = corrections.getOrDefault(row.digest(), Evidence.Rows.NONE);
                if (correction.count() < 0) {
                    corrections.put(row.digest(), correction.plus(row, 1));
                } else {
                    add(row, written);
                }
            });
        }
        for (Evidence.Rows correction : corrections.values()) {
            for (long left = correction.count(); left > 0; left--) {
                add(requireNonNull(correction.row()), written);
            }
        }
        flush();
        if (refused.isPresent()) {
            return refused;
        }
        pair.table.reader().scan(row -> written.add(row, -1));
        return written.areEven() ? Optional.empty() : Optional.of("the target does not store a value as it is");
    }

    private void openView(TablePair.Feed feed) {
        Bookmarks.Applied applied = pair.bookmarks.of(feed.source);
        BinlogPosition low = feed.source.openView();
        BinlogPosition high = feed.source.log().end();
        var undo = new Undo(low, applied.exact());
        new LoggedChanges(pair, feed, true, undo).read(applied.hasPassed(low) ? low : applied.position(), high);
    }

    private void add(Row row, Buckets written) {
        written.add(row, 1);
        batch.add(row);
        heldBytes += row.bytes();
        if (heldBytes > pair.settings.memoryBytes() / 4
                || batch.size() >= tally.pace().limit(Integer.MAX_VALUE)) {
            flush();
        }
    }

    private void flush() {
        if (refused.isEmpty()) {
            refused = pair.target.attempt(() -> {
                pair.table.write(new TargetTable.Edits(List.of(), List.of(), batch));
                return Optional.empty();
            });
        }
        tally.onReread(batch.size());
        batch.clear();
        heldBytes = 0;
    }

    /** Gathers the corrections for the changes that a view has, and the target is still to get. */
    private final class Undo implements LoggedChanges.Listener {
        private final BinlogPosition view;
        private final boolean exactBookmark;
        private final List<Evidence.Rows> ofTransaction = new ArrayList<>();

        Undo(BinlogPosition view, boolean exactBookmark) {
            this.view = view;
            this.exactBookmark = exactBookmark;
        }

        @Override
        public void onRow(BinlogPosition start, SourceTable table, @Nullable Row before, @Nullable Row after) {
            require(start.compareOrder(view) < 0 && exactBookmark);
            note(before, 1);
            note(after, -1);
        }

        @Override
        public void onHidden(BinlogPosition start, LoggedChanges.Hidden kind) {
            require(kind == LoggedChanges.Hidden.DEFINITION);
        }

        @Override
        public void onEnd(BinlogPosition end, boolean committed, boolean returned) {
            require(committed || ofTransaction.isEmpty());
            for (Evidence.Rows change : returned ? List.<Evidence.Rows>of() : ofTransaction) {
                Row row = requireNonNull(change.row());
                corrections.merge(row.digest(), change, (earlier, _) -> earlier.plus(row, change.count()));
            }
            ofTransaction.clear();
        }

        private void note(@Nullable Row row, int change) {
            if (row != null) {
                heldBytes += row.bytes();
                require(row.isComplete() && heldBytes <= pair.settings.memoryBytes());
                ofTransaction.add(new Evidence.Rows(row, change));
            }
        }

        private static void require(boolean known) {
            if (!known) {
                throw new Unknown();
            }
        }
    }
}
