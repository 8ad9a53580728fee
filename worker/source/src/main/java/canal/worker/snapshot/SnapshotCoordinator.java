package canal.worker.snapshot;

import canal.worker.row.TableRules;
import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.PartialTransaction;
import canal.worker.binlog.QueryEvent;
import canal.worker.binlog.SnapshotProgress;
import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.filter.ChangeSelection;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.row.Column;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.StatementClassifier;
import canal.worker.schema.TableName;
import canal.worker.source.BinlogSource;
import canal.worker.transaction.Transaction;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Inserts a snapshot's rows into the stream of one binlog connection. Only the reader's thread calls it: to report what
 * the binlog holds, and to let it emit chunks between transactions.
 */
public final class SnapshotCoordinator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotCoordinator.class);
    private static final Set<LoggedStatement.Kind> DML = EnumSet.of(
            LoggedStatement.Kind.INSERT,
            LoggedStatement.Kind.REPLACE,
            LoggedStatement.Kind.UPDATE,
            LoggedStatement.Kind.DELETE);
    private static final Duration POLL = Duration.ofMillis(2);
    private static final Duration IDLE = Duration.ofDays(1);

    /** Receives each change that the snapshot emits. */
    @FunctionalInterface
    public interface Output {
        void accept(
                ChangeKind kind,
                List<TableName> tables,
                Cursor after,
                long epochSeconds,
                @Nullable Change change,
                int size);
    }

    private final SnapshotContext snapshotContext;
    private final BinlogSource source;
    private final ChangeSelection selection;
    private final Supplier<SchemaCatalog> catalog;
    private final UnaryOperator<TableName> storedName;
    private final SnapshotStallMonitor stallMonitor;
    private final TransactionLookahead lookahead;
    private final SnapshotPlan snapshotPlan;
    private final ChunkWriter writer;
    private final BinlogPosition resumesAt;
    private final KeyValues keys = new KeyValues();
    private final RowReader reader = new RowReader(ZoneOffset.UTC);

    /**
     * Null until the reader reaches the position at which the snapshot resumes, and again once the snapshot is
     * complete.
     */
    private @Nullable ChunkFetcher fetcher;

    /** Null while the tables must be listed. */
    private @Nullable NavigableMap<Table, Long> tables;

    /** Null if the next job is still to be started. */
    private @Nullable RecentChanges recent;

    /** The reader's current file. The fetcher numbers the server's files relative to it. */
    private volatile LogFile file;

    /**
     * Set while only the current table has been taken from the listing, so the tables must be listed again after it.
     */
    private boolean listedInPart;

    /** Set once the current table is known to need a {@link KeylessScan}. */
    private boolean keyless;

    /** Whether consumers have been told to empty the current table, and its rows are on their way. */
    private boolean refilling;

    /** The recount for that table's previous view, if it can be used to resolve the next one. */
    private @Nullable KeylessRowRecount recount;

    /**
     * Starts nothing yet.
     *
     * @param from where the snapshot resumes. Its progress already reflects the binlog before it, which the reader may
     *     read again
     * @param catalog gives the schema where the reader is
     */
    public SnapshotCoordinator(
            SnapshotContext snapshotContext,
            BinlogSource source,
            ChangeSelection selection,
            Supplier<SchemaCatalog> catalog,
            Cursor from,
            Warnings warnings,
            Output out) {
        this.snapshotContext = snapshotContext;
        this.source = source;
        this.selection = selection;
        this.catalog = catalog;
        this.storedName = catalog.get()::storedName;
        this.stallMonitor = new SnapshotStallMonitor(warnings);
        this.snapshotPlan = new SnapshotPlan(snapshotContext.settings().requests(), from.snapshot());
        this.writer = new ChunkWriter(snapshotPlan, snapshotContext, selection, out);
        this.lookahead =
                new TransactionLookahead(snapshotPlan, catalog, selection.has(ChangeSelection.Kind.UNLOGGED_ROWS));
        this.resumesAt = from.position();
        this.file = resumesAt.file();
    }

    /** The cursor for something from the log that is passed on now. */
    public Cursor cursorAt(BinlogPosition position) {
        return new Cursor(position, 0, 0, snapshotPlan.progress());
    }

    /** As {@link #cursorAt}, after that many events of the transaction at that position. */
    public Cursor cursorInside(BinlogPosition position, long skip, PartialTransaction partial) {
        return new Cursor(position, skip, 0, snapshotPlan.progress(), partial);
    }

    /** Whether a consumer may still lack rows that the log changes. */
    public boolean isRunning() {
        return snapshotPlan.request() != null;
    }

    /** Whether it must be told of this table's rows, even of those that are not delivered. */
    public boolean watches(TableName table) {
        return fetcher != null && tableOf(table).equals(snapshotPlan.tableProgress().table());
    }

    /** Call it before the rows are passed on, if they are. */
    public void onRows(RowsEvent event, boolean delivered) {
        if (recent != null) {
            recent.add(event, delivered);
        }
        if (recount != null && !recount.follow(event)) {
            recount = null;
        }
        if (event.operation() == RowOperation.UPDATE && changesKeyWithPartialImage(event)) {
            startOver("a key has changed and the log lacks the rest of its row. Set binlog_row_image=FULL.");
        }
    }

    /** Call it before the statement is passed on, if it is. */
    public void onStatement(QueryEvent event) {
        if (fetcher == null) {
            return;
        }
        LoggedStatement statement = StatementClassifier.describe(event);
        if (movesWantedRows(statement)) {
            snapshotPlan.onRowsMoved(targetsOf(statement));
            tables = null;
            recent = null;
        } else if (mayAlterTheTable(statement)) {
            recent = null;
        }
    }

    /**
     * Call it before a transaction is passed on. If the transaction changes fetched rows in a way that {@link
     * ChunkReconciler} cannot apply, those rows are passed on first.
     *
     * @param flush is run before each wait
     */
    public void beforeTransaction(UpcomingTransaction transaction, BinlogPosition reached, Runnable flush) {
        if (fetcher == null) {
            return;
        }
        Table table = snapshotPlan.tableProgress().table();
        TransactionLookahead.Impact impact = lookahead.of(transaction, refilling ? this::resets : null);
        if (impact.cascades() || (refilling && impact.changesRows())) {
            catchUp(reached, flush);
            if (!table.equals(snapshotPlan.tableProgress().table()) || impact.cascades()) {
                impact = lookahead.of(transaction, null);
            }
        }
        if (!impact.unreached().isEmpty()) {
            snapshotPlan.onStale(impact.unreached());
        }
        if (impact.movesKeys()) {
            startOver(
                    "a foreign key's ON UPDATE CASCADE may have changed keys of its rows, which the log does not say. Pause such updates.");
        } else if (impact.cascades() && recent != null) {
            recent.addCascade();
            recount = null;
        }
    }

    public void onTransaction(Transaction transaction) {
        if (recent != null && !(transaction.ending() instanceof Transaction.Ending.Housekeeping)) {
            recent.endTransaction(transaction);
        }
    }

    /** Passes on at most one chunk. Call it between transactions, with all before that position passed on. */
    public void advance(BinlogPosition reached) {
        if (!isRunning() || reached.order().compareTo(resumesAt.order()) < 0) {
            return;
        }
        file = reached.file();
        if (fetcher == null) {
            fetcher = new ChunkFetcher(
                    () -> new SnapshotSession(source, file), snapshotContext.settings(), snapshotContext.threads());
        }
        ChunkFetcher running = fetcher;
        if (recent != null) {
            switch (running.peek()) {
                case FetchResult.Fetched fetched
                when isDue(fetched, reached) -> handleResult(fetched, recent, running, reached);
                case FetchResult.Fetched fetched -> resumeEarly(fetched.findings());
                case FetchResult.Failed(Problem problem) -> {
                    // The table may be gone, or have changed in a part of the log that is still to be read.
                    stallMonitor.add(snapshotPlan.tableProgress().table(), problem.getMessage());
                    tables = null;
                    recent = null;
                }
                case null -> {}
            }
        }
        if (recent == null) {
            recent = new RecentChanges(reached, maxRecentBytes());
            startJob(running, reached);
        }
    }

    /** How long the reader may wait for the log before it should call {@link #advance} again. */
    public Duration maxWait(BinlogPosition reached) {
        if (fetcher == null) {
            return IDLE;
        }
        return fetcher.peek() instanceof FetchResult.Fetched fetched && isDue(fetched, reached)
                ? Duration.ZERO
                : POLL.plus(fetcher.pause());
    }

    @Override
    public void close() {
        if (fetcher != null) {
            fetcher.close();
            fetcher = null;
        }
        recent = null;
        refilling = false;
    }

    private static boolean isDue(FetchResult.Fetched result, BinlogPosition reached) {
        return result.logEnd().compareTo(reached.order()) <= 0;
    }

    /**
     * Emits the chunks that belong before the waiting transaction. This ends soon, because chunks fetched from now on
     * belong after it.
     */
    private void catchUp(BinlogPosition reached, Runnable flush) {
        while (fetcher != null) {
            flush.run();
            if (refilling) {
                fetcher.awaitResult();
            } else if (!(fetcher.peekAfterRead() instanceof FetchResult.Fetched fetched && isDue(fetched, reached))) {
                return;
            }
            advance(reached);
        }
    }

    /**
     * Resumes the current table before the listing is due. A worker that is behind would otherwise have to reach the
     * end of the binlog twice before its first chunk.
     */
    private void resumeEarly(FetchFindings findings) {
        Table table = snapshotPlan.tableProgress().table();
        if (findings instanceof FetchFindings.Tables(NavigableMap<Table, Long> sizes) && sizes.containsKey(table)) {
            snapshotContext.onListed(snapshotPlan.progress().task().totals(), sizes);
            tables = sizes.subMap(table, true, table, true);
            listedInPart = true;
            recent = null;
        }
    }

    private void startJob(ChunkFetcher running, BinlogPosition reached) {
        boolean whole = keyless;
        keyless = false;
        refilling = false;
        recount = null;
        if (listedInPart
                && tables != null
                && !tables.containsKey(snapshotPlan.tableProgress().table())) {
            tables = null;
        }
        if (tables != null && !snapshotPlan.selectTable(toRead(tables), lookahead::mayBeStale)) {
            SnapshotProgress.Totals totals = snapshotPlan.progress().task().totals();
            LOG.info(
                    "Copied {} rows of {} tables from {} for {}",
                    totals.rows(),
                    totals.tables(),
                    source.address(),
                    totals.request());
            snapshotPlan.finishRequest();
            writer.writeProgress(reached);
            onProgress();
            tables = null;
        }
        SnapshotRequest request = snapshotPlan.request();
        if (request == null) {
            close();
            return;
        }
        running.start(
                tables == null
                        ? new TableListing(request, storedName)
                        : scan(whole || snapshotPlan.tableProgress().readsWhole()),
                stallMonitor.pause());
    }

    private FetchAssignment scan(boolean whole) {
        TableName name = SnapshotRequest.nameOf(snapshotPlan.tableProgress().table());
        TableRules columns = selection.rulesOf(name);
        if (!whole) {
            return new TableScan(snapshotPlan.tableProgress(), columns, snapshotContext.settings(), lookahead.hasAncestors());
        }
        if (selection.has(ChangeSelection.Kind.DELETES) && !snapshotContext.sharesItsName(name)) {
            return new KeylessScan(name, columns, snapshotContext.settings());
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

    private void handleResult(
            FetchResult.Fetched result, RecentChanges changes, ChunkFetcher running, BinlogPosition reached) {
        if (refilling && result.findings() instanceof FetchFindings.Chunk chunk) {
            // Since its view the table has had only inserts, which may come in any order.
            write(chunk, chunk.parts(), result, running, reached);
            return;
        }
        RecentChanges.Missed missed = changes.since(result.lowWatermark()).orElse(null);
        if (missed == null) {
            tryAgain(
                    "The server has logged transactions that it does not show yet. Check whether its commits wait for a semi-synchronous replica.",
                    running,
                    reached);
            return;
        }
        switch (result.findings()) {
            case FetchFindings.Tables(NavigableMap<Table, Long> sizes) -> {
                snapshotContext.onListed(snapshotPlan.progress().task().totals(), sizes);
                tables = sizes;
                listedInPart = false;
                recent = null;
            }
            case FetchFindings.NoKey _ -> {
                keyless = true;
                startJob(running, reached);
            }
            case FetchFindings.View view -> {
                evaluateView(view, missed, result, reached);
                running.remove();
            }
            case FetchFindings.Chunk _
            when missed.cascades() ->
                tryAgain(
                        "Foreign keys keep changing its rows, and the log does not say which. Pause the changes that cascade into it.",
                        running,
                        reached);
            case FetchFindings.Chunk chunk -> {
                var reconciler = new ChunkReconciler(chunk.key());
                missed.rows().forEach(rows -> reconciler.follow(rows.event(), rows.delivered()));
                reconciler
                        .applyTo(chunk.parts())
                        .ifPresentOrElse(
                                parts -> write(chunk, parts, result, running, reached),
                                () -> tryAgain(
                                        "Its rows keep changing in ways that the log holds only in part. Set binlog_row_image=FULL.",
                                        running,
                                        reached));
            }
        }
    }

    /** Accepts the view if the table's exact rows at the reader's position can be worked out from it. */
    private void evaluateView(
            FetchFindings.View view, RecentChanges.Missed missed, FetchResult.Fetched result, BinlogPosition reached) {
        List<RowsEvent> events =
                missed.rows().stream().map(RecentChanges.Rows::event).toList();
        KeylessRowRecount earlier = view.canRecount() ? recount : null;
        recount = missed.cascades() ? null : KeylessRowRecount.of(view.layout(), events, maxRecentBytes());
        DuplicateRowCounts counts = null;
        if (recount != null && events.isEmpty()) {
            counts = new DuplicateRowCounts(view.layout(), Set.of());
        } else if (recount != null && earlier != null) {
            counts = earlier.countsFor(recount, view.layout());
        }
        if (counts == null) {
            stallMonitor.addUselessView(snapshotPlan.tableProgress().table());
            return;
        }
        LOG.info(
                "Copying {} in {}, as it is at {}",
                snapshotPlan.tableProgress().table(),
                counts.isEmpty() ? "one read" : "two reads",
                reached);
        view.acceptedCounts().set(counts);
        recount = null;
        refilling = true;
        writer.writeTruncate(view.layout(), result, reached);
    }

    private void write(
            FetchFindings.Chunk chunk,
            List<ChunkEvent> parts,
            FetchResult.Fetched result,
            ChunkFetcher running,
            BinlogPosition reached) {
        writer.write(chunk, parts, result, reached);
        running.remove();
        onProgress();
        if (chunk.last()) {
            recent = null;
        }
    }

    private void tryAgain(String why, ChunkFetcher running, BinlogPosition reached) {
        stallMonitor.add(snapshotPlan.tableProgress().table(), why);
        startJob(running, reached);
    }

    private boolean resets(QueryEvent event) {
        LoggedStatement statement = StatementClassifier.describe(event);
        return movesWantedRows(statement) || mayAlterTheTable(statement);
    }

    private boolean movesWantedRows(LoggedStatement statement) {
        SnapshotRequest request = snapshotPlan.request();
        return switch (statement.kind()) {
            case RENAME, ALTER_TABLE, MINOR_ALTER_TABLE, CREATE_INDEX, DROP_INDEX ->
                request != null
                        && statement.targets().size() > 1
                        && targetsOf(statement).stream().anyMatch(request::wants);
            default -> false;
        };
    }

    private boolean mayAlterTheTable(LoggedStatement statement) {
        List<Table> targets = targetsOf(statement);
        Table current = snapshotPlan.tableProgress().table();
        return !DML.contains(statement.kind())
                && (targets.isEmpty()
                        || targets.contains(current)
                        || targets.contains(new Table(current.schema(), "")));
    }

    private List<Table> targetsOf(LoggedStatement statement) {
        return statement.targets().stream().map(this::tableOf).toList();
    }

    /**
     * Whether an update changes a row's key without logging the whole row. Such a row may have moved from the unread
     * part of the table to the part that is done.
     */
    private boolean changesKeyWithPartialImage(RowsEvent event) {
        List<Column> key = KeyValues.columns(snapshotPlan.tableProgress().keyColumns(), event.layout());
        boolean moved = false;
        reader.open(event);
        while (!moved && !reader.after().isComplete() && reader.next()) {
            moved = keys.movesInPart(key, reader);
        }
        reader.release();
        return moved;
    }

    private void startOver(String why) {
        stallMonitor.addRestart(snapshotPlan.tableProgress().table(), why);
        snapshotPlan.restartTable();
        recent = null;
    }

    private void onProgress() {
        stallMonitor.onProgress(snapshotPlan.tableProgress().table().equals(Table.NONE));
    }

    /**
     * The tables of an online schema change match the patterns too, and its cut-over may rename a table away for a
     * moment.
     */
    private NavigableSet<Table> toRead(NavigableMap<Table, Long> listed) {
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

    private long maxRecentBytes() {
        return 2L * snapshotContext.settings().chunkBytes();
    }

    private Table tableOf(TableName name) {
        return SnapshotRequest.tableOf(storedName.apply(name));
    }
}
