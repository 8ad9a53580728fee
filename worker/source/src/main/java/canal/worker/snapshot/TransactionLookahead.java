package canal.worker.snapshot;

import canal.worker.binlog.QueryEvent;
import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.binlog.SnapshotProgress.TableProgress;
import canal.worker.row.RowOperation;
import canal.worker.row.RowsEvent;
import canal.worker.schema.ForeignKey;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.transaction.TransactionEvent;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out how a transaction affects a snapshot, before any of it is passed on. Only the reader's thread uses it. */
final class TransactionLookahead {
    /**
     * @param changesRows whether it may do more to the current table than insert
     * @param cascades whether a foreign key's action may change that table
     * @param movesKeys whether that may give its rows other keys
     * @param unreached tables that a sink cannot carry a cascade to, because it lacks rows of one on the way
     */
    record Impact(boolean changesRows, boolean cascades, boolean movesKeys, List<Table> unreached) {
        static final Impact NONE = new Impact(false, false, false, List.of());
    }

    private final SnapshotPlan snapshotPlan;
    private final Supplier<SchemaCatalog> catalog;
    private final boolean sinkCascades;

    private @Nullable SchemaCatalog loadedCatalog;
    private List<ForeignKey> keys = List.of();

    /** The keys whose parent is itself reached by cascades, if the sink carries them out. */
    private Map<ForeignKey, CascadeAncestors> deepKeys = Map.of();

    private @Nullable TableProgress tableProgress;
    private CascadeAncestors ofRows = CascadeAncestors.NONE;
    private CascadeAncestors ofKey = CascadeAncestors.NONE;

    TransactionLookahead(SnapshotPlan snapshotPlan, Supplier<SchemaCatalog> catalog, boolean sinkCascades) {
        this.snapshotPlan = snapshotPlan;
        this.catalog = catalog;
        this.sinkCascades = sinkCascades;
    }

    /** Whether any cascade can reach that table. */
    boolean hasAncestors(Table table) {
        refresh();
        return !CascadeAncestors.ofRows(keys, SnapshotRequest.nameOf(table)).isEmpty();
    }

    /** Whether any cascade can change these columns of that table. */
    boolean mayChange(Table table, List<String> columns) {
        refresh();
        return !columns.isEmpty()
                && keys.stream()
                        .filter(key -> key.table().equals(SnapshotRequest.nameOf(table)))
                        .anyMatch(key -> CascadeAncestors.changes(key, columns));
    }

    /**
     * Whether a cascade may have failed to reach this table in the sink, so that the sink holds rows that the source
     * does not.
     */
    boolean mayBeStale(Table table) {
        refresh();
        return deepKeys.keySet().stream().anyMatch(key -> below(key).contains(table));
    }

    /** @param resets which statements end the reading of the current table; null if only cascades are of interest */
    Impact of(UpcomingTransaction transaction, @Nullable Predicate<QueryEvent> resets) {
        refresh();
        if (resets == null && ofRows.isEmpty() && deepKeys.isEmpty()) {
            return Impact.NONE;
        }
        var collector = new ImpactCollector(transaction, resets);
        transaction.replay(collector);
        return new Impact(
                collector.changesRows, collector.cascades, collector.movesKeys, List.copyOf(collector.unreached));
    }

    private void refresh() {
        SchemaCatalog now = catalog.get();
        if (loadedCatalog == null || !loadedCatalog.sharesForeignKeysWith(now)) {
            keys = now.foreignKeys().stream().filter(ForeignKey::cascades).toList();
            deepKeys = new LinkedHashMap<>();
            if (sinkCascades) {
                keys.forEach(key -> deepKeys.put(key, CascadeAncestors.through(keys, key)));
                deepKeys.values().removeIf(CascadeAncestors::isEmpty);
            }
            tableProgress = null;
        }
        loadedCatalog = now;
        TableProgress current = snapshotPlan.tableProgress();
        if (tableProgress == null
                || !tableProgress.table().equals(current.table())
                || !tableProgress.keyColumns().equals(current.keyColumns())) {
            tableProgress = current;
            ofRows = CascadeAncestors.ofRows(keys, SnapshotRequest.nameOf(current.table()));
            ofKey = CascadeAncestors.ofColumns(keys, SnapshotRequest.nameOf(current.table()), current.keyColumns());
        }
    }

    /** The key's own table, and all to which cascades lead from there. */
    private Set<Table> below(ForeignKey top) {
        var found = new LinkedHashSet<>(List.of(top.table()));
        var pending = new ArrayDeque<>(found);
        while (!pending.isEmpty()) {
            TableName parent = pending.remove();
            keys.stream()
                    .filter(key -> parent.equals(key.parent()))
                    .map(ForeignKey::table)
                    .filter(found::add)
                    .forEach(pending::add);
        }
        return found.stream().map(SnapshotRequest::tableOf).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private final class ImpactCollector implements TransactionEvent.Receiver {
        private final UpcomingTransaction transaction;
        private final @Nullable Predicate<QueryEvent> resets;
        final Set<Table> unreached = new LinkedHashSet<>();
        boolean changesRows;
        boolean cascades;
        boolean movesKeys;

        ImpactCollector(UpcomingTransaction transaction, @Nullable Predicate<QueryEvent> resets) {
            this.transaction = transaction;
            this.resets = resets;
        }

        @Override
        public void accept(TransactionEvent transactionEvent) {
            if (transactionEvent instanceof TransactionEvent.Query query) {
                changesRows |= resets != null && resets.test(query.event());
            } else if (transactionEvent instanceof TransactionEvent.Rows rows
                    && RowsEvent.operationOf(rows.eventType()) != RowOperation.INSERT) {
                look(rows, catalog.get().storedName(rows.table().name()));
            }
        }

        private void look(TransactionEvent.Rows rows, TableName table) {
            Supplier<RowsEvent> parsed = () -> transaction.parse(rows);
            changesRows |= SnapshotRequest.tableOf(table)
                    .equals(snapshotPlan.tableProgress().table());
            cascades = cascades || ofRows.isReachedBy(table, rows, parsed);
            movesKeys = movesKeys || ofKey.isReachedBy(table, rows, parsed);
            deepKeys.forEach((key, ancestry) -> {
                if (!unreached.contains(SnapshotRequest.tableOf(key.table()))
                        && snapshotPlan.isIncomplete(SnapshotRequest.tableOf(Objects.requireNonNull(key.parent())))
                        && ancestry.isReachedBy(table, rows, parsed)) {
                    unreached.addAll(below(key));
                }
            });
        }
    }
}
