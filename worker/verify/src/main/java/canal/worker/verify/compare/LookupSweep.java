package canal.worker.verify.compare;

import canal.worker.verify.row.Key;
import canal.worker.verify.row.Row;
import canal.worker.verify.row.TableReader;
import canal.worker.verify.source.SourceTable;
import java.util.LinkedHashMap;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.LongConsumer;

/**
 * For a table whose key the target sorts otherwise, as under another collation. It reads each side in pages in its own
 * order, and looks those keys up on the other.
 */
final class LookupSweep {
    private static final int MAX_ROWS = 4 * TableReader.KEYS_IN_A_STATEMENT;

    private final TablePair pair;
    private final Suspects suspects;
    private final Tally tally;
    private final int pageRows;

    LookupSweep(TablePair pair, Suspects suspects, Tally tally) {
        this.pair = pair;
        this.suspects = suspects;
        this.tally = tally;
        this.pageRows = tally.pace().limit(Math.min(MAX_ROWS, pair.rowsInMemory() / 2));
    }

    /** What only the target has comes first, since it may hold a key that its collation takes for a missing one. */
    void run() {
        TableReader target = pair.table.reader();
        if (!pair.settings.keepsDeleted()) {
            walk(target, pair.reader(pair.sources().getFirst()), (_, _) -> true, tally::onReread);
        }
        for (SourceTable source : pair.sources()) {
            walk(pair.reader(source), target, (one, other) -> one.cells().equals(other.cells()), tally::onCompared);
        }
    }

    private void walk(TableReader side, TableReader other, BiPredicate<Row, Row> agree, LongConsumer onRead) {
        Key last = side.lastKey().orElse(null);
        for (Key after = null; last != null && !last.equals(after); ) {
            var rows = new LinkedHashMap<Key, Row>();
            TableReader.Page page = side.page(after, last, pageRows, row -> rows.put(row.key(), row));
            other.find(
                    Set.copyOf(rows.keySet()),
                    row -> rows.computeIfPresent(row.key(), (_, own) -> agree.test(own, row) ? null : own));
            rows.keySet().forEach(suspects::add);
            rows.clear();
            onRead.accept(page.rows());
            suspects.judgeIfFull();
            after = page.rows() < pageRows ? last : page.last();
        }
    }
}
