package canal.worker.verify.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import canal.worker.binlog.BinlogPosition;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.problem.Problem;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.rules.RuleEncoder;
import canal.worker.schema.ForeignKey;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.StatementClassifier;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.ForeignKeyReference.Action;
import canal.worker.transaction.MappedTable;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.TransactionEvent;
import canal.worker.verify.row.Cells;
import canal.worker.verify.row.ImageReader;
import canal.worker.verify.row.MysqlSelect;
import canal.worker.verify.row.Row;
import canal.worker.verify.source.ServerLog;
import canal.worker.verify.source.Source;
import canal.worker.verify.source.SourceTable;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a part of one source's log for what it does to the rows of a {@link TablePair}. */
final class LoggedChanges implements ServerLog.Follower {

    /** A change whose rows the log does not show. */
    enum Hidden {
        /** A foreign key's action, or an XA transaction that was prepared earlier. It may well have changed none. */
        POSSIBLE,
        /** A statement, or rows that cannot be read. */
        CERTAIN,
        /** An ALTER TABLE, which the sink may skip. */
        DEFINITION
    }

    /** Each call gives where the transaction starts. */
    interface Listener {

        /** A row that is inserted has no version before, and one that is deleted none after. Either may be incomplete. */
        void onRow(BinlogPosition start, SourceTable table, @Nullable Row before, @Nullable Row after);

        void onHidden(BinlogPosition start, Hidden kind);

        /**
         * @param committed false if some of its rows were rolled back, or may yet be
         * @param returned whether it has come from the target, so that the sink leaves it out
         */
        void onEnd(BinlogPosition end, boolean committed, boolean returned);
    }

    private record Bound(TableLayout layout, ImageReader images) {}

    private final TablePair pair;
    private final TablePair.Feed feed;
    private final Source source;
    private final boolean withValues;
    private final Listener listener;

    /** The tables whose changes may cascade into the feed's. */
    private final Map<TableName, Set<RowOperation>> ancestors = new HashMap<>();

    private final Set<TableName> allParents;
    private final IdentityHashMap<MappedTable, Bound> layouts = new IdentityHashMap<>();
    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private final RuleEncoder rules = new RuleEncoder(this::deliver);
    private final ByteWriter unused = new ByteWriter();

    /** The XA transactions that were prepared in this part of the log with no row of the feed's. */
    private final Set<String> otherXids = new HashSet<>();

    private final List<Long> eventsWithRows = new ArrayList<>();
    private BinlogPosition start;
    private @Nullable SourceTable table;
    private @Nullable ImageReader images;

    // Whether nothing has been read that concerns the feed, and nothing that concerns any captured table.
    private boolean feedIsQuiet = true;
    private boolean sourceIsQuiet;

    LoggedChanges(TablePair pair, TablePair.Feed feed, boolean withValues, Listener listener) {
        this.pair = pair;
        this.feed = feed;
        this.source = feed.source;
        this.withValues = withValues;
        this.listener = listener;
        this.start = source.log().start();
        this.allParents = source.cascades().values().stream()
                .flatMap(List::stream)
                .flatMap(key -> Stream.ofNullable(key.parent()))
                .collect(toSet());
        feed.tables.keySet().forEach(this::addAncestors);
    }

    void read(BinlogPosition from, BinlogPosition to) {
        BinlogPosition afterAnyQuiet = source.quiet().skip(from);
        BinlogPosition first = feed.quiet.skip(afterAnyQuiet);
        sourceIsQuiet = first.compareOrder(afterAnyQuiet) == 0;
        source.log()
                .read(first, to, name -> source.selection().tables().accepts(name) || allParents.contains(name), this);
    }

    @Override
    public void onStart(BinlogPosition position) {
        start = position;
        eventsWithRows.clear();
    }

    @Override
    public void accept(TransactionEvent event) {
        switch (event) {
            case TransactionEvent.Rows rows -> onRows(rows);
            case TransactionEvent.Query query -> onStatement(StatementClassifier.describe(query.event()));
            case TransactionEvent.RowsQuery _, TransactionEvent.Setting _, TransactionEvent.Mark _ -> {}
        }
    }

    @Override
    public void onEnd(Transaction transaction, @Nullable String mark) {
        boolean returned = mark != null && pair.target.isOriginOf(mark);
        if (returned) {
            pair.returnPath.onReturned(source);
        }
        switch (transaction.ending()) {
            case Transaction.Ending.XaPrepare(String xid) when eventsWithRows.isEmpty() -> otherXids.add(xid);
            case Transaction.Ending.XaRollback(String xid) -> otherXids.remove(xid);
            case Transaction.Ending.XaCommit(String xid) -> {
                sourceIsQuiet = false;
                if (!otherXids.remove(xid)) {
                    hidden(Hidden.POSSIBLE);
                }
            }
            default -> {}
        }
        listener.onEnd(
                transaction.end(),
                transaction.ending() instanceof Transaction.Ending.Commit
                        && eventsWithRows.stream().noneMatch(transaction.savepoints()::isUndone),
                returned);
        if (feedIsQuiet && otherXids.isEmpty()) {
            feed.quiet.add(start, transaction.end());
        }
        if (sourceIsQuiet && otherXids.isEmpty()) {
            source.quiet().add(start, transaction.end());
        }
    }

    private void onRows(TransactionEvent.Rows rows) {
        sourceIsQuiet = false;
        TableName name = rows.table().name();
        if (ancestors.getOrDefault(name, Set.of()).contains(requireNonNull(RowsEvent.operationOf(rows.eventType())))
                && RowsEvent.mayCascadeUnlogged(rows.body())) {
            eventsWithRows.add(rows.metadata().index());
            hidden(Hidden.POSSIBLE);
        }
        SourceTable changed = feed.tables.get(name);
        if (changed == null) {
            return;
        }
        feedIsQuiet = false;
        eventsWithRows.add(rows.metadata().index());
        try {
            Bound bound = layouts.computeIfAbsent(rows.table(), map -> bind(map, changed));
            table = changed;
            images = bound.images();
            rules.encode(
                    new Change.Rows(
                            MysqlSelect.NOWHERE, RowsEvent.parse(rows.eventType(), rows.body(), bound.layout())),
                    0,
                    unused);
        } catch (Problem problem) {
            if (!problem.reason().isAboutAnEvent()) {
                throw problem;
            }
            // The rows are from before DDL, and only the present definition is at hand.
            hidden(Hidden.CERTAIN);
        }
    }

    private Bound bind(MappedTable map, SourceTable changed) {
        TableLayout layout = TableLayout.bind(
                map.parse(),
                changed.table().definition(),
                changed.table().layout().rules());
        return new Bound(layout, changed.imageReader(layout, pair.table.sourceReadings(), pair.writers(withValues)));
    }

    private int deliver(Change change, long messageId, ByteWriter out) {
        RowsEvent event = ((Change.Rows) change).event();
        ImageReader cells = requireNonNull(images);
        reader.open(event);
        while (reader.next()) {
            Row before = event.operation() == RowOperation.INSERT ? null : cells.row(reader.before());
            Row after = switch (event.operation()) {
                case INSERT -> cells.row(reader.after());
                case UPDATE -> cells.row(reader.after(), reader.before());
                case DELETE -> null;
            };
            if (isIdentified(before) && isIdentified(after)) {
                listener.onRow(start, requireNonNull(table), before, after);
            } else {
                hidden(Hidden.POSSIBLE);
            }
        }
        reader.release();
        return 0;
    }

    private boolean isIdentified(@Nullable Row row) {
        return row == null || (pair.shape.hasKey() ? !row.key().cells().contains(Cells.ABSENT) : row.isComplete());
    }

    private void onStatement(LoggedStatement statement) {
        Hidden kind = switch (statement.kind()) {
            case ALTER_TABLE, CREATE_TABLE -> Hidden.DEFINITION;
            case DROP_TABLE, TRUNCATE, RENAME, INSERT, REPLACE, UPDATE, DELETE -> Hidden.CERTAIN;
            case CREATE_INDEX, DROP_INDEX, DATABASE, MINOR_ALTER_TABLE, OTHER, ACCOUNT, ANNOTATION -> null;
        };
        List<TableName> targets =
                statement.targets().stream().map(source.catalog()::storedName).toList();
        sourceIsQuiet &= !source.selection().tables().acceptsAny(targets);
        if (kind != null && targets.stream().anyMatch(feed.tables::containsKey)) {
            hidden(
                    statement.kind() == LoggedStatement.Kind.TRUNCATE && pair.settings.keepsDeleted()
                            ? Hidden.DEFINITION
                            : kind);
        }
    }

    private void hidden(Hidden kind) {
        feedIsQuiet = false;
        listener.onHidden(start, kind);
    }

    private void addAncestors(TableName child) {
        for (ForeignKey key : source.cascades().getOrDefault(child, List.of())) {
            TableName parent = key.parent();
            if (parent != null) {
                boolean known = ancestors.containsKey(parent);
                Set<RowOperation> operations =
                        ancestors.computeIfAbsent(parent, _ -> EnumSet.noneOf(RowOperation.class));
                if (key.onDelete() != Action.RESTRICT) {
                    operations.add(RowOperation.DELETE);
                }
                if (key.onUpdate() != Action.RESTRICT) {
                    operations.add(RowOperation.UPDATE);
                }
                if (!known) {
                    addAncestors(parent);
                }
            }
        }
    }
}
