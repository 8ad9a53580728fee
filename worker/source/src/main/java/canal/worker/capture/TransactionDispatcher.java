package canal.worker.capture;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.Gtid;
import canal.worker.binlog.GtidEvent;
import canal.worker.binlog.PartialTransaction;
import canal.worker.binlog.PositionOrder;
import canal.worker.binlog.QueryEvent;
import canal.worker.change.CascadePlan;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.GtidFields;
import canal.worker.filter.ChangeSelection;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowOperation;
import canal.worker.row.RowsEvent;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.SchemaHistory;
import canal.worker.schema.StatementClassifier;
import canal.worker.schema.TableName;
import canal.worker.schema.VisibleDdl;
import canal.worker.snapshot.SnapshotCoordinator;
import canal.worker.transaction.EventMetadata;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.TransactionEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Receives the events of one transaction whose outcome is known. It applies DDL to the schema history, and passes on
 * the selected changes with their cursors.
 */
final class TransactionDispatcher implements TransactionEvent.Receiver {
    private static final TableName UNNAMED = new TableName("", "");

    /** What all transactions of one reader share. */
    record Context(
            ChangeSelection selection,
            SchemaHistory history,
            TableSchemaResolver schemaResolver,
            UnloggedChangeGuard unloggedGuard,
            CaptureGapDetector gapDetector,
            ExcludedColumnGuard columnGuard,
            SnapshotCoordinator snapshotCoordinator,
            Consumer<CapturedChange> out) {}

    private final Context context;
    private final ChangeSelection selection;
    private final FinishedTransaction finished;
    private final Transaction content;
    private final Transaction commit;
    private final boolean delivered;
    private final @Nullable GtidFields gtid;
    /** Session variables or a rows-query event. They are delivered only if the change that follows them is. */
    private final List<TransactionEvent> preamble = new ArrayList<>(0);

    private final ChangeDigest digest = new ChangeDigest();
    private boolean begun;

    /** @param delivered false if only its DDL matters */
    TransactionDispatcher(Context context, FinishedTransaction finished, boolean delivered) {
        this.context = context;
        this.selection = context.selection();
        this.finished = finished;
        this.content = finished.content();
        this.commit = finished.commit();
        this.delivered = delivered;
        this.gtid = selection.has(ChangeSelection.Kind.GTID_FIELDS) ? gtidFields(commit) : null;
    }

    @Override
    public boolean wantsRows() {
        return delivered;
    }

    @Override
    public void accept(TransactionEvent transactionEvent) {
        boolean shown = delivered && finished.tookEffect(transactionEvent);
        switch (transactionEvent) {
            case TransactionEvent.Rows rows -> {
                if (shown) {
                    rows(rows);
                }
                preamble.clear();
            }
            case TransactionEvent.Query(EventMetadata metadata, QueryEvent event) -> {
                query(metadata, event, shown);
                preamble.clear();
            }
            case TransactionEvent.Mark(EventMetadata metadata, String text) -> {
                preamble.clear();
                if (shown) {
                    var mark = new LoggedStatement(LoggedStatement.Kind.ANNOTATION, text, "", UNNAMED, List.of());
                    emit(ChangeKind.DATA, List.of(), metadata, new Change.Sql(origin(metadata), mark), text.length());
                }
            }
            case TransactionEvent.RowsQuery _, TransactionEvent.Setting _ -> {
                if (shown && selection.has(ChangeSelection.Kind.STATEMENTS)) {
                    preamble.add(transactionEvent);
                }
            }
        }
    }

    /** Closes the transaction, if any of it was passed on. */
    void finish() {
        if (begun) {
            long xid = commit.ending() instanceof Transaction.Ending.Commit(long id) ? id : 0;
            Change end = showsMarkers() ? new Change.Commit(origin(commit.last()), xid) : null;
            context.out().accept(new CapturedChange(ChangeKind.COMMIT, List.of(), afterCommit(), seconds(), end, 0));
        }
    }

    private void rows(TransactionEvent.Rows rows) {
        if (context.history().current().isShadow(rows.table().name()) && !releaseShadow(rows)) {
            return;
        }
        CascadePlan cascade = context.unloggedGuard().cascadeOf(rows, commit.start());
        if (cascade == null
                && context.unloggedGuard().mayReadUncaptured()
                && !selection.tables().accepts(rows.table().name())) {
            return;
        }
        RowOperation operation = RowsEvent.operationOf(rows.eventType());
        boolean wanted = operation != null
                && selection.mayDeliver(operation, rows.table().name());
        boolean watched = context.snapshotCoordinator().watches(rows.table().name());
        if (!wanted && !watched) {
            return;
        }
        TableSchemaResolver.BoundLayout bound =
                context.schemaResolver().of(rows.table(), commit.start(), historyPosition(rows.metadata()));
        RowsEvent event;
        RowsEvent visible;
        try {
            event = RowsEvent.parse(rows.eventType(), rows.body(), bound.layout());
            // An update of a column that is left out may cascade to one that is not.
            visible = !wanted
                    ? null
                    : cascade != null ? event : context.columnGuard().visiblePart(event);
        } catch (Problem problem) {
            throw problem.at(rows.metadata().toString());
        }
        if (watched) {
            context.snapshotCoordinator().onRows(event, event.equals(visible) && selection.accepts(event.operation()));
        }
        if (visible != null) {
            var change = new Change.Rows(
                    origin(rows.metadata()),
                    visible,
                    context.snapshotCoordinator().isRunning()
                            || context.unloggedGuard().mayBeRepeated(rows),
                    cascade);
            emit(ChangeKind.DATA, bound.tables(), rows.metadata(), change, event.size());
        }
    }

    /**
     * Handles rows of a table that was presumed to belong to an online schema change tool. Unless that is proven, the
     * rows show it to be a user's table, so the DDL that was held back for it is delivered. Returns false if it is the
     * tool's.
     */
    private boolean releaseShadow(TransactionEvent.Rows rows) {
        TableName table = rows.table().name();
        SchemaHistory history = context.history();
        history.advanceTo(historyPosition(rows.metadata()));
        if (history.current().isProvenShadow(table)) {
            if (history.current().isRetired(table)) {
                context.gapDetector().onRowsOfRetired(table);
            }
            return false;
        }
        List<QueryEvent> held = history.current().heldFor(table);
        history.release(historyPosition(rows.metadata()), table);
        preamble.clear();
        SchemaCatalog earlier = history.current();
        for (int i = 0; i < held.size(); i++) {
            earlier = i == 0 ? earlier : earlier.after(held.get(i - 1));
            statement(rows.metadata(), i + 1, held.get(i), true, earlier);
        }
        return true;
    }

    private void query(EventMetadata metadata, QueryEvent event, boolean shown) {
        context.schemaResolver().settler().beforeStatement(event, commit.start());
        context.history().advanceTo(historyPosition(metadata));
        SchemaCatalog before = context.history().current();
        boolean lasting = !before.isAboutTemporaries(event);
        VisibleDdl visible = before.visibleDdlOf(event);
        if (shown) {
            visible.guessed().forEach(this::requireNoSinkApplies);
        }
        follow(metadata, event);
        List<QueryEvent> statements = visible.statements();
        statements.forEach(context.snapshotCoordinator()::onStatement);
        if (!statements.contains(event) && !before.tablesInCutOver().isEmpty()) {
            // A snapshot may have listed the tables while the cut-over had renamed this one away.
            context.snapshotCoordinator().onStatement(event);
        }
        SchemaCatalog earlier = statements.contains(event) ? before : before.withTablesInCutOver();
        for (int i = 0; shown && i < statements.size(); i++) {
            earlier = i == 0 ? earlier : earlier.after(statements.get(i - 1));
            statement(metadata, i + 1 < statements.size() ? i + 1 : 0, shownAs(statements.get(i)), lasting, earlier);
        }
    }

    /**
     * Stops if a sink would apply an ALTER that was only guessed. Such a guess drops a renamed column with its values,
     * and adds a column without its default.
     */
    private void requireNoSinkApplies(TableName table) {
        if (selection.has(ChangeSelection.Kind.UNLOGGED_ROWS)
                && selection.tables().accepts(table)) {
            throw new Problem(
                            Reason.SCHEMA_UNKNOWN,
                            "An online schema change replaces %s, and the log does not show its ALTER. Make the same change in the target, pass over this one with skipTransaction in spec.operations, and backfill the table."
                                    .formatted(table))
                    .at(commit.start().toString());
        }
    }

    private void follow(EventMetadata metadata, QueryEvent event) {
        if (SchemaCatalog.mayChangeSchema(event)) {
            context.history().apply(historyPosition(metadata), event);
            context.gapDetector().onSchemaChange();
        }
    }

    private static QueryEvent shownAs(QueryEvent event) {
        return StatementClassifier.asTruncate(event).orElse(event);
    }

    /** @param extra 0 for the event's own change, or the number, from 1, of one that comes before that */
    private void statement(EventMetadata metadata, int extra, QueryEvent event, boolean lasting, SchemaCatalog before) {
        LoggedStatement statement = StatementClassifier.describe(event);
        ChangeKind kind = ChangeKind.DATA;
        switch (statement.kind()) {
            case INSERT, REPLACE, UPDATE, DELETE ->
                context.gapDetector().onLoggedAsStatement(statement, metadata.toString());
            case CREATE_TABLE, ALTER_TABLE, MINOR_ALTER_TABLE, DROP_TABLE, TRUNCATE, RENAME, CREATE_INDEX, DROP_INDEX ->
                kind = ChangeKind.TABLE_DDL;
            case DATABASE, OTHER, ACCOUNT, ANNOTATION -> {}
        }
        if (!selection.accepts(statement)) {
            return;
        }
        // A sink that applies statements, or stops at them, needs their exact text, and does not publish it.
        LoggedStatement redacted = selection.has(ChangeSelection.Kind.UNLOGGED_ROWS)
                ? statement
                : context.columnGuard().redacted(statement, event).orElse(null);
        if (redacted == null) {
            return;
        }
        var change = new Change.Sql(
                origin(metadata),
                redacted,
                lasting ? context.unloggedGuard().withSystemZone(event) : null,
                null,
                context.history().current(),
                before);
        if (extra == 0) {
            emit(kind, ChangeSelection.subjects(statement), metadata, change, event.sql().length);
        } else {
            begin();
            Cursor after = cursorInside(metadata, change);
            var between = new Cursor(after.position(), after.skip() - 1, extra, after.snapshot(), after.partial());
            context.out()
                    .accept(new CapturedChange(
                            kind, ChangeSelection.subjects(statement), between, seconds(), change, event.sql().length));
        }
    }

    private void begin() {
        Transaction.Begin begin = content.begin();
        if (begin != null && !begun) {
            begun = true;
            boolean shown = showsMarkers() && !begin.implicit();
            Change marker = shown ? new Change.Begin(origin(begin.metadata()), begin.threadId()) : null;
            pass(ChangeKind.BEGIN, List.of(), begin.metadata(), marker, 0);
        }
    }

    private void emit(ChangeKind kind, List<TableName> tables, EventMetadata metadata, Change change, int size) {
        begin();
        for (int i = 0; i < preamble.size(); i++) {
            annotate(preamble.get(i), tables);
        }
        pass(kind, tables, metadata, change, size);
    }

    private void annotate(TransactionEvent transactionEvent, List<TableName> tables) {
        String sql = "";
        TableName named = UNNAMED;
        if (transactionEvent instanceof TransactionEvent.Setting setting) {
            sql = setting.sql();
        } else if (transactionEvent instanceof TransactionEvent.RowsQuery rowsQuery) {
            QueryEvent event = rowsQuery.event();
            LoggedStatement behind = StatementClassifier.describe(event);
            if (!selection.mayShowText(behind)
                    || context.columnGuard()
                            .redacted(behind, event)
                            .filter(behind::equals)
                            .isEmpty()
                    || tables.stream().anyMatch(selection.columns()::narrows)) {
                return;
            }
            sql = behind.sql();
            named = event.server().mariaDb()
                    ? UNNAMED
                    : new TableName("", behind.named().table());
        }
        var annotation = new LoggedStatement(LoggedStatement.Kind.ANNOTATION, sql, "", named, tables);
        pass(
                ChangeKind.DATA,
                tables,
                transactionEvent.metadata(),
                new Change.Sql(origin(transactionEvent.metadata()), annotation),
                transactionEvent.size());
    }

    private void pass(
            ChangeKind kind, List<TableName> tables, EventMetadata metadata, @Nullable Change change, int size) {
        boolean commitsByItself =
                content.begin() == null && metadata.index() == content.last().index();
        Cursor after = commitsByItself ? afterCommit() : cursorInside(metadata, change);
        context.out().accept(new CapturedChange(kind, tables, after, seconds(), change, size));
    }

    /** The position of an event in the schema history. The events of an XA transaction count as being at its commit. */
    private PositionOrder historyPosition(EventMetadata metadata) {
        BinlogPosition start = commit.start();
        boolean atCommit = content.start().compareOrder(start) == 0;
        return new PositionOrder(
                start.file().timeline().number(), start.file().number(), atCommit ? metadata.offset() : start.offset());
    }

    private Cursor afterCommit() {
        return context.snapshotCoordinator().cursorAt(commit.end());
    }

    private Cursor cursorInside(EventMetadata metadata, @Nullable Change change) {
        if (change != null) {
            digest.add(change);
        }
        GtidEvent event = commit.gtid();
        var partial = new PartialTransaction(
                event == null ? null : event.gtid(), commit.last().serverId(), seconds(), digest.value());
        return context.snapshotCoordinator().cursorInside(commit.start(), metadata.index(), partial);
    }

    private boolean showsMarkers() {
        return selection.has(ChangeSelection.Kind.TRANSACTION_MARKERS);
    }

    private long seconds() {
        return commit.last().epochSeconds();
    }

    private ChangeOrigin origin(EventMetadata metadata) {
        return finished.originOf(metadata, gtid);
    }

    private static @Nullable GtidFields gtidFields(Transaction transaction) {
        GtidEvent event = transaction.gtid();
        Gtid gtid = event == null ? null : event.gtid();
        if (event == null || gtid == null) {
            return null;
        }
        String current = transaction.end().file().timeline().mariaDb() ? null : gtid.origin() + ":" + gtid.number();
        return new GtidFields(
                transaction.end().gtids().toString(), current, event.sequenceNumber(), event.lastCommitted());
    }
}
