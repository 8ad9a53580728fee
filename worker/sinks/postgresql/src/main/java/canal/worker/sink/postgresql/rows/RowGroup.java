package canal.worker.sink.postgresql.rows;

import canal.worker.bytes.ArrayPool;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.sink.postgresql.server.TargetTable.Trait;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The unsent rows of one transaction in the target. The sink's thread fills it, and one thread then sends it. Others may
 * meanwhile ask which rows it changes.
 */
public final class RowGroup {
    /** What a small {@link FoldedRows} takes on the heap. */
    private static final int RUN_BYTES = 320;

    /** Looking a row up in more of one table's runs would cost more than waiting. */
    private static final int MAX_RUNS_SEARCHED = 8;

    private final RowPages pages;

    /** In the order in which they must be sent. */
    private final List<FoldedRows> runs = new ArrayList<>();

    private final Map<QualifiedName, List<FoldedRows>> runsByTable = new HashMap<>();
    private final Map<QualifiedName, TargetTable> tables = new HashMap<>();
    private boolean firesTriggers;
    private long bytes;

    RowGroup(ArrayPool pool) {
        pages = new RowPages(pool);
    }

    /** The rows that can be written while earlier groups are not yet committed. */
    public static final class Independent {
        private final Map<FoldedRows, BitSet> entries = new HashMap<>();

        public boolean isEmpty() {
            return entries.isEmpty();
        }
    }

    /** The memory that it takes. */
    public long bytes() {
        return bytes;
    }

    /** Those of its rows that no row of these groups can meet: not by a key, a constraint or a trigger. */
    public Independent independentOf(List<RowGroup> earlier) {
        var independent = new Independent();
        if (!firesTriggers && earlier.stream().noneMatch(group -> group.firesTriggers)) {
            runsByTable.forEach((name, own) -> {
                var others = new ArrayList<FoldedRows>();
                earlier.forEach(group -> others.addAll(group.runsByTable.getOrDefault(name, List.of())));
                // A table's later runs depend on its first.
                BitSet entries = independentOf(own.getFirst(), others);
                if (!entries.isEmpty()) {
                    independent.entries.put(own.getFirst(), entries);
                }
            });
        }
        return independent;
    }

    private static BitSet independentOf(FoldedRows run, List<FoldedRows> earlier) {
        var entries = new BitSet();
        BoundTable table = run.table;
        if (table.ordered
                || !table.exactKey
                || earlier.size() > MAX_RUNS_SEARCHED
                || !earlier.stream().allMatch(other -> other.table.isFedLike(table))) {
            return entries;
        }
        if (run.unread || earlier.stream().anyMatch(other -> other.unread)) {
            // Inserts can meet only in a duplicate key, and the target then keeps them in order or refuses one.
            entries.set(0, run.size(), earlier.stream().allMatch(other -> other.unread && run.unread));
            return entries;
        }
        for (int entry = 0; entry < run.size(); entry++) {
            // With no key, a delete may take any of the equal rows, which need not be spelt alike.
            boolean free = table.key.length > 0 || run.effect(entry) == Effect.INSERT;
            for (int i = 0; free && i < earlier.size(); i++) {
                free = !earlier.get(i).mayHold(run.hash(entry));
            }
            entries.set(entry, free);
        }
        return entries;
    }

    /** Whether no row is left. */
    public boolean isAll(Independent chosen) {
        return runs.stream()
                .allMatch(run -> chosen.entries.getOrDefault(run, new BitSet()).cardinality() == run.size());
    }

    /** Queues those rows. */
    public void send(Independent chosen, TargetConnection target) {
        for (FoldedRows run : runs) {
            BitSet entries = chosen.entries.get(run);
            if (entries != null) {
                var others = (BitSet) entries.clone();
                others.flip(0, run.size());
                new RowSender(run, target).sendExcept(others);
            }
        }
    }

    /** Queues all other rows. */
    public void sendExcept(Independent sent, TargetConnection target) {
        for (FoldedRows run : runs) {
            new RowSender(run, target).sendExcept(sent.entries.getOrDefault(run, new BitSet()));
        }
    }

    /** Queues a check that its tables are as they were read. Once rows are written, locks keep them so. */
    public void checkTables(TargetConnection target) {
        TargetTable.requireUnchanged(tables.values(), target);
    }

    /** Its rows cannot be sent afterwards. */
    public void free() {
        pages.free();
    }

    FoldedRows begin(BoundTable table, int expected, boolean unread) {
        var run = new FoldedRows(table, pages, expected, unread);
        runs.add(run);
        runsByTable.computeIfAbsent(table.target.name(), _ -> new ArrayList<>()).add(run);
        touch(table);
        firesTriggers |= table.target.has(Trait.TRIGGERS);
        bytes += RUN_BYTES;
        return run;
    }

    void touch(BoundTable table) {
        tables.put(table.target.name(), table.target);
    }

    void onAdded(int length) {
        bytes += length + FoldedRows.ENTRY_BYTES;
    }

    boolean borrows() {
        return pages.borrows();
    }

    /** Queues the runs of these tables, and forgets them. No other thread may know this group. */
    void sendEarly(Predicate<BoundTable> chosen, TargetConnection target) {
        for (FoldedRows run : runs) {
            if (chosen.test(run.table)) {
                new RowSender(run, target).sendExcept(new BitSet());
            }
        }
        runs.removeIf(run -> chosen.test(run.table));
    }
}
