package canal.worker.snapshot;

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
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Inserts a snapshot's rows into the stream of one binlog connection. Only the reader's thread calls it: to report what
 * the binlog holds, and to let it emit chunks between transactions.
 */
public final class SnapshotCoordinator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotCoordinator.class);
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
    private final StatementImpact statements;
    private final TableQueue tables;
    private final KeylessRefill refill;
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

    /** Null if the next job is still to be started. */
    private @Nullable RecentChanges recent;

    /** The reader's current file. The fetcher numbers the server's files relative to it. */
    private volatile LogFile file;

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

        this.stallMonitor = new SnapshotStallMonitor(warnings);
        this.snapshotPlan = new SnapshotPlan(snapshotContext.settings().requests(), from.snapshot());
        this.writer = new ChunkWriter(snapshotPlan, snapshotContext, selection, out);
        this.lookahead =
                new TransactionLookahead(snapshotPlan, catalog, selection.has(ChangeSelection.Kind.UNLOGGED_ROWS));
        this.statements = new StatementImpact(snapshotPlan, catalog.get()::storedName);
        this.tables = new TableQueue(snapshotPlan, snapshotContext, selection, catalog, lookahead);
        this.refill = new KeylessRefill(writer, snapshotContext.settings().changeBytes());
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
        if (fetcher == null) {
            return false;
        }
        Table stored = statements.tableOf(table);
        return stored.equals(current()) || tables.ahead().contains(stored);
    }

    /** Call it before the rows are passed on, if they are. */
    public void onRows(RowsEvent event, boolean delivered) {
        Table table = statements.tableOf(event.layout().name());
        if (!table.equals(current())) {
            if (recent != null) {
                recent.addOther(table);
            }
            return;
        }
        if (recent != null) {
            recent.add(event, delivered);
        }
        refill.onRows(event);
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
        if (statements.movesWantedRows(statement)) {
            snapshotPlan.onRowsMoved(statements.targetsOf(statement));
            tables.forgetListing();
            recent = null;
        } else if (statements.mayAlter(statement, current())
                || tables.ahead().stream().anyMatch(table -> statements.mayAlter(statement, table))) {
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
        Table table = current();
        TransactionLookahead.Impact impact = lookahead.of(transaction, refill.isUnderWay() ? statements::resets : null);
        if (impact.cascades() || (refill.isUnderWay() && impact.changesRows())) {
            catchUp(reached, flush);
            if (!table.equals(current()) || impact.cascades()) {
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
            refill.onCascade();
        }
    }

    public void onTransaction(Transaction transaction) {
        if (recent != null && !(transaction.ending() instanceof Transaction.Ending.Housekeeping)) {
            recent.endTransaction(transaction, current());
        }
    }

    /** Passes on at most one chunk. Call it between transactions, with all before that position passed on. */
    public void advance(BinlogPosition reached) {
        if (!isRunning() || reached.order().compareTo(resumesAt.order()) < 0) {
            return;
        }
        file = reached.file();
        if (fetcher == null) {
            var pool = ChunkPages.newPool();
            fetcher = new ChunkFetcher(
                    () -> new SnapshotSession(source, file, pool),
                    snapshotContext.settings(),
                    snapshotContext.threads());
        }
        ChunkFetcher running = fetcher;
        if (recent != null) {
            switch (running.peek()) {
                case FetchResult.Fetched fetched
                when isDue(fetched, reached) -> handleResult(fetched, recent, running, reached);
                case FetchResult.Fetched fetched -> {
                    if (fetched.findings() instanceof FetchFindings.Tables listing
                            && tables.resumesEarly(listing.sizes())) {
                        recent = null;
                    }
                }
                case FetchResult.Failed(Problem problem) -> {
                    // The table may be gone, or have changed in a part of the log that is still to be read.
                    stallMonitor.add(current(), problem.getMessage());
                    tables.forgetListing();
                    recent = null;
                }
                case null -> {}
            }
        }
        if (recent == null) {
            recent = new RecentChanges(reached, snapshotContext.settings().changeBytes());
            selectTable(reached);
            tables.planAhead();
            startJob(running, false);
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
        refill.reset();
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
            if (refill.isUnderWay()) {
                fetcher.awaitResult();
            } else if (!(fetcher.peekAfterRead() instanceof FetchResult.Fetched fetched && isDue(fetched, reached))) {
                return;
            }
            advance(reached);
        }
    }

    private void selectTable(BinlogPosition reached) {
        if (!tables.selectTable()) {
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
            tables.forgetListing();
        }
    }

    private void startJob(ChunkFetcher running, boolean keyless) {
        refill.reset();
        SnapshotRequest request = snapshotPlan.request();
        if (request == null) {
            close();
        } else {
            running.start(tables.assignment(request, keyless), stallMonitor.pause());
        }
    }

    private void handleResult(
            FetchResult.Fetched result, RecentChanges changes, ChunkFetcher running, BinlogPosition reached) {
        if (refill.isUnderWay() && result.findings() instanceof FetchFindings.Chunk chunk) {
            // Since its view the table has had only inserts, which may come in any order.
            write(chunk, chunk.parts(), result, running, reached);
            return;
        }
        LowWatermark floor = running.floor();
        if (floor != null) {
            changes.forgetSeenBy(floor);
        }
        RecentChanges.Missed missed =
                changes.since(result.lowWatermark(), current()).orElse(null);
        if (missed == null) {
            tryAgain(
                    "The server has logged transactions that it does not show yet. Check whether its commits wait for a semi-synchronous replica.",
                    running);
            return;
        }
        if (missed.unkept()) {
            // The table was read ahead, and has changed since. It is read again, now that its changes are kept.
            recent = null;
            return;
        }
        switch (result.findings()) {
            case FetchFindings.Tables listing -> {
                tables.onListed(listing.sizes());
                recent = null;
            }
            case FetchFindings.NoKey _ -> {
                tables.dropAhead();
                startJob(running, true);
            }
            case FetchFindings.View view -> {
                if (!refill.accept(view, missed, result, reached)) {
                    stallMonitor.addUselessView(current());
                }
                running.remove();
            }
            case FetchFindings.Chunk _
            when missed.cascades() ->
                tryAgain(
                        "Foreign keys keep changing its rows, and the log does not say which. Pause the changes that cascade into it.",
                        running);
            case FetchFindings.Chunk chunk -> {
                var reconciler = new ChunkReconciler(chunk.key());
                missed.rows().forEach(rows -> reconciler.follow(rows.event(), rows.delivered()));
                reconciler
                        .applyTo(chunk.parts())
                        .ifPresentOrElse(
                                parts -> write(chunk, parts, result, running, reached),
                                () -> tryAgain(
                                        "Its rows keep changing in ways that the log holds only in part. Set binlog_row_image=FULL.",
                                        running));
            }
        }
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
        if (chunk.last() && !tables.movesOn()) {
            recent = null;
        }
    }

    private void tryAgain(String why, ChunkFetcher running) {
        stallMonitor.add(current(), why);
        tables.dropAhead();
        startJob(running, false);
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
        stallMonitor.addRestart(current(), why);
        snapshotPlan.restartTable();
        recent = null;
    }

    private void onProgress() {
        stallMonitor.onProgress(current().equals(Table.NONE));
    }

    private Table current() {
        return snapshotPlan.tableProgress().table();
    }
}
