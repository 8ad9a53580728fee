package canal.worker.snapshot;

import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.binlog.SnapshotProgress.TableProgress;
import canal.worker.filter.ChangeSelection;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.TableRules;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import com.google.common.collect.Sets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The listed tables of the request in progress. It picks the one to copy and the small ones to read ahead, and makes the
 * fetcher's assignment for them. Only the reader's thread uses it.
 */
final class TableQueue {
    private static final int MAX_AHEAD = 255;

    private final SnapshotPlan snapshotPlan;
    private final SnapshotContext snapshotContext;
    private final ChangeSelection selection;
    private final Supplier<SchemaCatalog> catalog;
    private final TransactionLookahead lookahead;

    /** The tables after the current one that the fetcher may be reading already. */
    private final SequencedSet<Table> ahead = new LinkedHashSet<>();

    /** Null while the tables must be listed. */
    private @Nullable NavigableMap<Table, TableSize> tables;

    /**
     * Set while only the current table has been taken from the listing, so the tables must be listed again after it.
     */
    private boolean listedInPart;

    /** How many tables may be read ahead. It falls when such reads go to waste, as they do among busy tables. */
    private int reach = MAX_AHEAD;

    TableQueue(
            SnapshotPlan snapshotPlan,
            SnapshotContext snapshotContext,
            ChangeSelection selection,
            Supplier<SchemaCatalog> catalog,
            TransactionLookahead lookahead) {
        this.snapshotPlan = snapshotPlan;
        this.snapshotContext = snapshotContext;
        this.selection = selection;
        this.catalog = catalog;
        this.lookahead = lookahead;
    }

    void onListed(NavigableMap<Table, TableSize> sizes) {
        snapshotContext.onListed(snapshotPlan.progress().task().totals(), sizes);
        tables = sizes;
        listedInPart = false;
    }

    /**
     * Takes the current table from a listing that is not due yet, if it is there. A worker that is behind would otherwise
     * have to reach the end of the binlog twice before its first chunk.
     */
    boolean resumesEarly(NavigableMap<Table, TableSize> sizes) {
        Table table = current();
        if (!sizes.containsKey(table)) {
            return false;
        }
        onListed(sizes);
        tables = sizes.subMap(table, true, table, true);
        listedInPart = true;
        return true;
    }

    /** Has the tables listed again. */
    void forgetListing() {
        tables = null;
    }

    /** Stays with the current table, or else begins the next. Returns false if the request has none left. */
    boolean selectTable() {
        if (listedInPart && tables != null && !tables.containsKey(current())) {
            tables = null;
        }
        return tables == null || snapshotPlan.selectTable(toRead(tables), lookahead::mayBeStale);
    }

    /** After a table's last chunk: begins the next table, and returns whether it is the one that has been read ahead. */
    boolean movesOn() {
        reach = Math.min(reach + 1, MAX_AHEAD);
        return !ahead.isEmpty()
                && selectTable()
                && ahead.removeFirst().equals(current())
                && !snapshotPlan.tableProgress().readsWhole();
    }

    Set<Table> ahead() {
        return ahead;
    }

    /** Gives up the tables that are read ahead. */
    void dropAhead() {
        if (!ahead.isEmpty()) {
            ahead.clear();
            reach /= 4;
        }
    }

    /** Picks the tables to read ahead. The caller must follow their changes from here on. */
    void planAhead() {
        dropAhead();
        if (tables == null
                || settings().connections() == 1
                || snapshotPlan.tableProgress().readsWhole()
                || !isSimple(current())) {
            return;
        }
        for (Table table : toRead(tables).tailSet(snapshotPlan.progress().task().passed(), false)) {
            if (ahead.size() == reach || !isSimple(table)) {
                return;
            }
            ahead.add(table);
        }
    }

    /** @param keyless whether the current table is known to have no key */
    FetchAssignment assignment(SnapshotRequest request, boolean keyless) {
        if (tables == null) {
            return new TableListing(request, catalog.get()::storedName);
        }
        if (keyless || snapshotPlan.tableProgress().readsWhole()) {
            return wholeScan();
        }
        return new ScanSchedule(
                Stream.concat(
                                Stream.of(snapshotPlan.tableProgress()),
                                ahead.stream().map(TableProgress::startOf))
                        .map(start -> new TableScan.Target(
                                start,
                                sizeOf(start.table()),
                                selection.rulesOf(SnapshotRequest.nameOf(start.table())),
                                settings(),
                                lookahead.hasAncestors(start.table()),
                                chosenRows(request, start.table())))
                        .toList(),
                settings().connections() > 1);
    }

    /** A cascade may have given the chosen rows other keys. */
    private ChosenRows chosenRows(SnapshotRequest request, Table table) {
        ChosenRows rows = request.rowsOf(table);
        return lookahead.mayChange(table, rows.columns()) ? ChosenRows.ALL : rows;
    }

    private FetchAssignment wholeScan() {
        TableName name = SnapshotRequest.nameOf(current());
        TableRules columns = selection.rulesOf(name);
        if (selection.has(ChangeSelection.Kind.DELETES) && !snapshotContext.sharesItsName(name)) {
            return new KeylessScan(name, columns, settings());
        }
        var refusal = new Problem(
                Reason.SNAPSHOT_STALLED,
                "It must be emptied downstream first, but %s. %s"
                        .formatted(
                                selection.has(ChangeSelection.Kind.DELETES)
                                        ? "another table's rows are kept under the same name there"
                                        : "changes.deletes is off",
                                snapshotPlan.tableProgress().readsWhole()
                                        ? "Withdraw the request, empty the tables there yourself, and backfill them one by one, parents first."
                                        : "Give it a primary key that tables.columns delivers unmasked, or leave it out."));
        FetchJob refused = _ -> {
            throw refusal;
        };
        return refused;
    }

    /**
     * The tables of an online schema change match the patterns too, and its cut-over may rename a table away for a
     * moment.
     */
    private NavigableSet<Table> toRead(NavigableMap<Table, TableSize> listed) {
        SchemaCatalog now = catalog.get();
        NavigableSet<Table> shown =
                Sets.filter(listed.navigableKeySet(), table -> !now.isShadow(SnapshotRequest.nameOf(table)));
        SnapshotRequest request = snapshotPlan.request();
        List<Table> away = now.tablesInCutOver().stream()
                .map(SnapshotRequest::tableOf)
                .filter(table -> request != null && request.wants(table))
                .toList();
        return away.isEmpty() ? shown : new TreeSet<>(Sets.union(shown, Set.copyOf(away)));
    }

    /** Whether one read is likely to copy it, and no cascade can change it behind that read. */
    private boolean isSimple(Table table) {
        return sizeOf(table).fitsOneChunk(settings()) && !lookahead.hasAncestors(table);
    }

    private TableSize sizeOf(Table table) {
        return tables == null ? TableSize.UNKNOWN : tables.getOrDefault(table, TableSize.UNKNOWN);
    }

    private Table current() {
        return snapshotPlan.tableProgress().table();
    }

    private SnapshotSettings settings() {
        return snapshotContext.settings();
    }
}
