package canal.worker.capture;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.ContinuityCheck;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.DumpInput;
import canal.worker.binlog.GtidEvent;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.PositionOrder;
import canal.worker.change.ChangeKind;
import canal.worker.change.StreamMarks;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.TableFilter;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.row.RowsEvent;
import canal.worker.rules.RuleEncoder;
import canal.worker.schema.SchemaHistory;
import canal.worker.schema.TableName;
import canal.worker.snapshot.SnapshotContext;
import canal.worker.snapshot.SnapshotCoordinator;
import canal.worker.snapshot.UpcomingTransaction;
import canal.worker.source.BinlogFilters;
import canal.worker.source.BinlogSource;
import canal.worker.source.PositionResolver;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.Transaction.Ending;
import canal.worker.transaction.TransactionEvent;
import canal.worker.transaction.TransactionReader;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one source's binlog over one connection and turns its committed transactions into changes. It starts after a
 * cursor, and runs until something fails or the thread is interrupted.
 */
public final class BinlogStreamReader {
    /** Receives progress reports, on the reading thread. */
    public interface Observer {
        Observer NONE = new Observer() {};

        default void onConnected() {}

        default void onTransaction(long epochSeconds) {}

        default void onCaughtUp() {}

        default void onRead(int bytes) {}
    }

    /**
     * A source, and the state that the checkpoint holds for it.
     *
     * @param leftOut transactions that must not be delivered, wherever they are in the binlog
     * @param skipped the start, as {@code file:offset}, of each transaction to skip, even if it cannot be read
     */
    public record Input(BinlogSource source, SchemaHistory history, GtidSet leftOut, Set<String> skipped) {
        public Input(BinlogSource source, SchemaHistory history, GtidSet leftOut) {
            this(source, history, leftOut, Set.of());
        }
    }

    private final Input input;
    private final CaptureSettings settings;
    private final ChangeReceiver changeReceiver;
    private final Observer observer;
    private final TransactionDispatcher.Context context;
    private final SnapshotCoordinator snapshotCoordinator;
    private final UnloggedChangeGuard unloggedGuard;
    private final Cursor resumedAfter;
    private final SnapshotContext snapshotContext;
    private final HeartbeatTimer heartbeats;
    private final @Nullable ProvenanceMarker provenance;

    /** Adds the marks that the format has asked for, and then passes a change on. */
    private final Consumer<CapturedChange> out;

    private TransactionResolver resolver;
    private @Nullable SemiSyncAcknowledger semiSync;
    private boolean onlyDdl;
    private boolean guarded;
    /** The end of the last transaction that was handled. */
    private BinlogPosition reached;
    /** Every change up to this cursor has been passed on, by this reader or an earlier one. */
    private Cursor passedOn;

    public BinlogStreamReader(
            Input input,
            CaptureSettings settings,
            Cursor from,
            ChangeReceiver changeReceiver,
            Warnings warnings,
            Observer observer) {
        this(input, settings, from, SnapshotContext.ofNothing(), from, changeReceiver, warnings, observer);
    }

    /** @param snapshotFrom the cursor from which the snapshot resumes, which is never before {@code from} */
    public BinlogStreamReader(
            Input input,
            CaptureSettings settings,
            Cursor from,
            SnapshotContext snapshotContext,
            Cursor snapshotFrom,
            ChangeReceiver changeReceiver,
            Warnings warnings,
            Observer observer) {
        this.input = input;
        this.settings = settings;
        this.changeReceiver = changeReceiver;
        this.observer = observer;
        this.reached = from.position();
        this.resumedAfter = from;
        this.passedOn = from;
        this.resolver = resolverFrom(reached);
        this.snapshotContext = snapshotContext;
        this.heartbeats = new HeartbeatTimer(settings.marks().heartbeat());
        Consumer<CapturedChange> marked = marking(settings.marks(), input.history(), this::passOn);
        this.provenance =
                settings.selection().has(ChangeSelection.Kind.PROVENANCE) ? new ProvenanceMarker(marked) : null;
        this.out = provenance == null ? marked : provenance;
        ChangeSelection selection = settings.selection().following(input.history()::current);
        this.snapshotCoordinator = new SnapshotCoordinator(
                snapshotContext,
                input.source(),
                selection,
                input.history()::current,
                snapshotFrom,
                warnings,
                (kind, tables, after, seconds, change, size) ->
                        out.accept(new CapturedChange(kind, tables, after, seconds, change, size)));
        var schemaResolver = new TableSchemaResolver(input.source(), input.history(), settings);
        this.unloggedGuard = new UnloggedChangeGuard(input.source(), input.history(), selection, schemaResolver);
        this.context = new TransactionDispatcher.Context(
                selection,
                input.history(),
                schemaResolver,
                unloggedGuard,
                new CaptureGapDetector(selection, warnings),
                new ExcludedColumnGuard(selection.columns(), input.history()),
                snapshotCoordinator,
                out);
    }

    /** Names all of the destination's sources, because a table pattern needs to match in only one of them. */
    public void setGroup(List<Input> group) {
        context.gapDetector().setGroup(group.stream().map(Input::history).toList());
    }

    /** Ends only by throwing. */
    public void run() {
        guarded = true;
        runUntil(new PositionOrder(Integer.MAX_VALUE, 0, 0));
    }

    /**
     * Runs as a semi-synchronous replica. A server treats the start position of a dump as acknowledged, so the dump
     * starts at the position that the sink has confirmed.
     */
    public void runSemiSynchronously(SemiSyncAcknowledger acknowledgements, BinlogPosition confirmed) {
        semiSync = acknowledgements;
        reached = confirmed;
        resolver = resolverFrom(confirmed);
        run();
    }

    /** Applies DDL to the schema history up to that position, and passes on no changes. */
    public void followDdlUntil(PositionOrder end) {
        onlyDdl = true;
        runUntil(end);
    }

    /**
     * Reads until a transaction ends at or after that position. This is meant for searches, so it does not stop at
     * changes that the binlog lacks, as {@link #run} does.
     */
    public void runUntil(PositionOrder end) {
        input.history().seek(reached.order());
        if (guarded) {
            ColumnDetailsRecovery.run(
                    input.source(), input.history(), settings.selection().tables(), reached);
        }
        try (snapshotCoordinator;
                TransactionReader reader = connect()) {
            if (provenance != null) {
                provenance.begin(input.source(), reader);
            }
            observer.onConnected();
            context.gapDetector()
                    .onBinlogFormat(
                            input.source().binlogFormat(), input.source().address());
            // The very first transaction may move rows that are still to be copied.
            snapshotCoordinator.advance(reached);
            var buffer = new TransactionBuffer(settings.holdBytes(), true);
            while (reached.order().compareTo(end) < 0) {
                boolean skipped = isSkipped(reader.position());
                reader.tolerateFaults(skipped);
                buffer.reset(!skipped && !onlyDdl);
                if (guarded && unloggedGuard.refresh(reached)) {
                    reader.forgetTables();
                }
                Transaction transaction =
                        reader.expectNext(guarded && !skipped ? unloggedGuard.screening(buffer) : buffer);
                ContinuityCheck.requireNotAcross(transaction.start(), transaction.end(), resumedAfter.position());
                handle(transaction, buffer);
                if (transaction.ending() instanceof Ending.XaPrepare) {
                    // That one is kept until the commit.
                    buffer = new TransactionBuffer(settings.holdBytes(), true);
                }
                reached = transaction.end();
                snapshotCoordinator.onTransaction(transaction);
                snapshotCoordinator.advance(reached);
                sendHeartbeatIfDue();
            }
        }
    }

    private TransactionReader connect() {
        try {
            return follow();
        } catch (Problem problem) {
            if (problem.reason() != Reason.BINLOG_PURGED) {
                throw problem;
            }
            reached = new PositionResolver(input.source())
                    .pastPurgedFiles(reached)
                    .orElseThrow(() -> problem);
            return follow();
        }
    }

    private TransactionReader follow() {
        TableFilter tables = settings.selection().tables();
        Consumer<BinlogFilters> admission = log -> BinlogFilterCheck.require(log, tables);
        return input.source().follow(reached, this::needsRowsOf, admission, semiSync, new DumpInput.Listener() {
            @Override
            public void onPause() {
                snapshotCoordinator.advance(reached);
                sendHeartbeatIfDue();
                out.accept(new CapturedChange(
                        ChangeKind.PROGRESS,
                        List.of(),
                        snapshotCoordinator.cursorAt(reached),
                        reached.epochSeconds(),
                        null,
                        0));
                changeReceiver.flush();
                context.gapDetector().reviewSoon(input.history().current());
            }

            @Override
            public void onCaughtUp() {
                context.gapDetector().review(input.history().current());
                observer.onCaughtUp();
            }

            @Override
            public void onRead(int bytes) {
                observer.onRead(bytes);
            }

            @Override
            public Duration patience() {
                return heartbeats.limit(snapshotCoordinator.maxWait(reached));
            }
        });
    }

    /** Includes tables that an online schema change has replaced, so that a write to one of them is noticed. */
    private boolean needsRowsOf(TableName table) {
        context.schemaResolver().settler().beforeRowsOf(table, reached);
        return unloggedGuard.needsRowsOf(table)
                || (input.history().current().isRetired(table)
                        && settings.selection().tables().accepts(table));
    }

    private void handle(Transaction transaction, TransactionBuffer buffer) {
        if (!(transaction.ending() instanceof Ending.Housekeeping)) {
            observer.onTransaction(transaction.last().epochSeconds());
        }
        boolean wanted = isWanted(transaction);
        FinishedTransaction finished = resolver.resolve(transaction, buffer, wanted);
        if (finished == null) {
            return;
        }
        if (finished.isXa()) {
            // The guard remembers only the transaction that it screened last, so the prepared part is always inspected.
            boolean delivered = !isSkipped(finished.content().start());
            if (guarded && delivered) {
                inspect(finished);
            }
            emit(finished, delivered);
        } else {
            if (wanted && unloggedGuard.isSuspect()) {
                inspect(finished);
            }
            emit(finished, wanted && finished.isCommitted());
        }
    }

    private void inspect(FinishedTransaction transaction) {
        try {
            transaction.replay(unloggedGuard.inspection(transaction));
        } catch (Problem problem) {
            // If the transaction was read a second time, the message already has its position.
            boolean unlogged =
                    problem.reason() == Reason.ROWS_NOT_LOGGED || problem.reason() == Reason.CASCADES_NOT_LOGGED;
            throw unlogged && transaction.isInMemory()
                    ? problem.at(transaction.content().start().toString())
                    : problem;
        }
    }

    private boolean isSkipped(BinlogPosition start) {
        return !input.skipped().isEmpty() && input.skipped().contains(start.toString());
    }

    private boolean isWanted(Transaction transaction) {
        if (onlyDdl || isSkipped(transaction.start())) {
            return false;
        }
        GtidEvent event = transaction.gtid();
        return input.leftOut().isEmpty()
                || event == null
                || event.gtid() == null
                || !input.leftOut().contains(event.gtid());
    }

    private void emit(FinishedTransaction transaction, boolean delivered) {
        if (transaction.isKnownToBeEmpty()) {
            return;
        }
        if (delivered && snapshotCoordinator.isRunning()) {
            snapshotCoordinator.beforeTransaction(upcoming(transaction), reached, changeReceiver::flush);
        }
        var dispatcher = new TransactionDispatcher(context, transaction, delivered);
        transaction.replay(dispatcher);
        dispatcher.finish();
    }

    private UpcomingTransaction upcoming(FinishedTransaction transaction) {
        BinlogPosition start = transaction.commit().start();
        return new UpcomingTransaction() {
            @Override
            public void replay(TransactionEvent.Receiver receiver) {
                transaction.replay(receiver);
            }

            @Override
            public RowsEvent parse(TransactionEvent.Rows rows) {
                TableSchemaResolver.BoundLayout bound = context.schemaResolver().of(rows.table(), start, start.order());
                return RowsEvent.parse(rows.eventType(), rows.body(), bound.layout());
            }
        };
    }

    private TransactionResolver resolverFrom(BinlogPosition start) {
        var search = new XaPrepareSearch(input.source(), start);
        return new TransactionResolver(this::readAgain, new PreparedXaTransactions(search, settings.holdBytes()));
    }

    private void readAgain(Transaction content, TransactionEvent.Receiver receiver) {
        try (TransactionReader again = input.source().scan(content.start(), unloggedGuard::needsRowsOf)) {
            if (provenance != null) {
                again.readMarks();
            }
            again.tolerateFaults(isSkipped(content.start()));
            ContinuityCheck.requireSameEnd(
                    content.end(), again.expectNext(receiver).end());
        }
    }

    private static Consumer<CapturedChange> marking(
            StreamMarks marks, SchemaHistory history, Consumer<CapturedChange> next) {
        Consumer<CapturedChange> marked = marks.snapshots() ? new SnapshotMarker(history::current, next) : next;
        return marks.messageCounters() == null
                ? marked
                : new TransactionNumbering(
                        new RuleEncoder(marks.messageCounters().get()), marked);
    }

    private void sendHeartbeatIfDue() {
        if (guarded && heartbeats.takeDue()) {
            Cursor at = snapshotCoordinator.cursorAt(reached);
            var after = new Cursor(reached, 0, snapshotContext.nextStep(), at.snapshot());
            if (after.isAfter(passedOn)) {
                out.accept(HeartbeatTimer.heartbeat(after));
            }
        }
    }

    private void passOn(CapturedChange captured) {
        if (captured.after().isAfter(passedOn)) {
            passedOn = captured.after();
            changeReceiver.accept(captured);
        } else if (captured.kind() != ChangeKind.PROGRESS) {
            ContinuityCheck.requireSeen(captured.after(), resumedAfter);
        }
    }
}
