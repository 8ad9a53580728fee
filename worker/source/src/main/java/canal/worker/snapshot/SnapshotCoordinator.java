package canal.worker.snapshot;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.PartialTransaction;
import canal.worker.binlog.QueryEvent;
import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.filter.ChangeSelection;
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

/**
 * Inserts a snapshot's rows into the stream of one binlog connection. Only the reader's thread calls it: to report what
 * the binlog holds, and to let it emit chunks between transactions.
 */
public final class SnapshotCoordinator implements AutoCloseable {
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

    private final StatementImpact statements;
    private final TableQueue tables;
    private final KeylessRefill refill;
    private final SnapshotStallMonitor stallMonitor;
    private final TransactionLookahead lookahead;
    private final SnapshotPlan snapshotPlan;
    private final ChunkMerger merger;
    private final KeyValues keys = new KeyValues();
    private final RowReader reader = new RowReader(ZoneOffset.UTC);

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

        this.stallMonitor = new SnapshotStallMonitor(warnings);
        this.snapshotPlan = new SnapshotPlan(snapshotContext.settings().requests(), from.snapshot());
        var writer = new ChunkWriter(snapshotPlan, snapshotContext, selection, out);
        this.lookahead =
                new TransactionLookahead(snapshotPlan, catalog, selection.has(ChangeSelection.Kind.UNLOGGED_ROWS));
        this.statements = new StatementImpact(snapshotPlan, catalog.get()::storedName);
        this.tables = new TableQueue(snapshotPlan, snapshotContext, selection, catalog, lookahead);
        this.refill = new KeylessRefill(writer, snapshotContext.settings().changeBytes());
        this.merger = new ChunkMerger(
                snapshotContext, source, snapshotPlan, tables, writer, refill, stallMonitor, from.position());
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
        if (!merger.isActive()) {
            return false;
        }
        Table stored = statements.tableOf(table);
        return stored.equals(current()) || tables.ahead().contains(stored);
    }

    /** Call it before the rows are passed on, if they are. */
    public void onRows(RowsEvent event, boolean delivered) {
        Table table = statements.tableOf(event.layout().name());
        RecentChanges recent = merger.recent();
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
        if (!merger.isActive()) {
            return;
        }
        LoggedStatement statement = StatementClassifier.describe(event);
        if (statements.movesWantedRows(statement)) {
            snapshotPlan.onRowsMoved(statements.targetsOf(statement));
            tables.forgetListing();
            merger.readAgain();
        } else if (statements.mayAlter(statement, current())
                || tables.ahead().stream().anyMatch(table -> statements.mayAlter(statement, table))) {
            merger.readAgain();
        }
    }

    /**
     * Call it before a transaction is passed on. If the transaction changes fetched rows in a way that {@link
     * ChunkReconciler} cannot apply, those rows are passed on first.
     *
     * @param flush is run before each wait
     */
    public void beforeTransaction(UpcomingTransaction transaction, BinlogPosition reached, Runnable flush) {
        if (!merger.isActive()) {
            return;
        }
        Table table = current();
        TransactionLookahead.Impact impact = lookahead.of(transaction, refill.isUnderWay() ? statements::resets : null);
        if (impact.cascades() || (refill.isUnderWay() && impact.changesRows())) {
            merger.catchUp(reached, flush);
            if (!table.equals(current()) || impact.cascades()) {
                impact = lookahead.of(transaction, null);
            }
        }
        if (!impact.unreached().isEmpty()) {
            snapshotPlan.onStale(impact.unreached());
        }
        RecentChanges recent = merger.recent();
        if (impact.movesKeys()) {
            startOver(
                    "a foreign key's ON UPDATE CASCADE may have changed keys of its rows, which the log does not say. Pause such updates.");
        } else if (impact.cascades() && recent != null) {
            recent.addCascade();
            refill.onCascade();
        }
    }

    public void onTransaction(Transaction transaction) {
        RecentChanges recent = merger.recent();
        if (recent != null && !(transaction.ending() instanceof Transaction.Ending.Housekeeping)) {
            recent.endTransaction(transaction, current());
        }
    }

    /** Passes on at most one chunk. Call it between transactions, with all before that position passed on. */
    public void advance(BinlogPosition reached) {
        merger.advance(reached);
    }

    /** How long the reader may wait for the log before it should call {@link #advance} again. */
    public Duration maxWait(BinlogPosition reached) {
        return merger.maxWait(reached);
    }

    @Override
    public void close() {
        merger.close();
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
        merger.readAgain();
    }

    private Table current() {
        return snapshotPlan.tableProgress().table();
    }
}
