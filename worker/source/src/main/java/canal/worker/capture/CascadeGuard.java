package canal.worker.capture;

import canal.worker.binlog.BinlogPosition;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.filter.ChangeSelection;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.ForeignKey;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.SchemaHistory;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.TableOptions;
import canal.worker.source.BinlogSource;
import canal.worker.source.HistoricalSchemaResolver;
import canal.worker.source.SourceConnection;
import canal.worker.transaction.TransactionEvent;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Detects row events that may trigger a foreign key's action on a server that does not log the cascaded rows. It stops
 * the stream at such an event, unless the sink carries out cascades and a {@link CascadePlan} can be made for it.
 */
final class CascadeGuard {
    private final BinlogSource source;
    private final SchemaHistory history;
    private final ChangeSelection selection;
    private final TableSchemaResolver schemaResolver;
    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private CascadeGraph cascades;
    private CascadePlanner planner;
    private @Nullable SchemaCatalog loadedCatalog;
    /** The foreign keys whose parent was still unknown after the server was last asked. */
    private List<ForeignKey> incomplete = List.of();

    CascadeGuard(
            BinlogSource source, SchemaHistory history, ChangeSelection selection, TableSchemaResolver schemaResolver) {
        this.source = source;
        this.history = history;
        this.selection = selection;
        this.schemaResolver = schemaResolver;
        this.cascades = new CascadeGraph(List.of(), selection);
        this.planner = new CascadePlanner(history.current(), cascades, selection);
    }

    CascadeGraph cascades() {
        return cascades;
    }

    /**
     * Reloads the foreign keys from the schema history. Call it between transactions. Returns true if the rows of more
     * tables may now be needed.
     */
    boolean refresh(BinlogPosition at) {
        if ((selection.has(ChangeSelection.Kind.ALLOW_UNLOGGED_CASCADES)
                        && !selection.has(ChangeSelection.Kind.CASCADE_PLANS))
                || (loadedCatalog != null && loadedCatalog.sharesForeignKeysWith(history.current()))) {
            return false;
        }
        if (!incomplete.containsAll(incompleteKeys())) {
            history.learnForeignKeys(at.order(), askServer(at));
            incomplete = incompleteKeys();
        }
        loadedCatalog = history.current();
        cascades = new CascadeGraph(loadedCatalog.foreignKeys(), selection);
        planner = new CascadePlanner(loadedCatalog, cascades, selection);
        return !cascades.isEmpty();
    }

    /** Whether the event needs a full {@link #check}. This is cheap, because it reads no row. */
    boolean suspects(TransactionEvent.Rows rows) {
        TableName table = rows.table().name();
        return mayCascade(rows)
                && !selection.has(ChangeSelection.Kind.ALLOW_UNLOGGED_CASCADES)
                && !(isPlanned(table) && history.current().lookup(table) instanceof TableLookup.Known);
    }

    /** The cascades that the sink must carry out after applying these rows, or null if there are none. */
    @Nullable
    CascadePlan planFor(TransactionEvent.Rows rows, BinlogPosition transaction) {
        if (!selection.has(ChangeSelection.Kind.CASCADE_PLANS)
                || !mayCascade(rows)
                || !selection.has(isDelete(rows) ? ChangeSelection.Kind.DELETES : ChangeSelection.Kind.UPDATES)) {
            return null;
        }
        TableName table = rows.table().name();
        Optional<ForeignKey> key = triggeredKey(rows, transaction);
        if (key.isEmpty() || rowEnd(table) != null) {
            return null;
        }
        if (layoutOf(rows, transaction).isPresent()) {
            return planner.of(table).orElse(null);
        }
        if (selection.has(ChangeSelection.Kind.ALLOW_UNLOGGED_CASCADES)) {
            return null;
        }
        // The table's definition was known, so the transaction was not inspected, but the rows do not fit it.
        throw CascadeGraph.stop("A change to " + table, key.get()).at(transaction.toString());
    }

    /**
     * MySQL 9.6 logs a delete twice if its cascade comes back to the row, as it does to a root that is its own parent.
     * The repeat is safe to ignore only if the table has a primary key.
     */
    boolean mayBeRepeated(TransactionEvent.Rows rows) {
        TableName table = rows.table().name();
        return !cascades.isEmpty()
                && isDelete(rows)
                && !RowsEvent.mayCascadeUnlogged(rows.body())
                && cascades.deletesComeBackTo(table)
                && history.current().lookup(table) instanceof TableLookup.Known(TableDefinition definition)
                && definition.columns().stream().anyMatch(ColumnDefinition::key);
    }

    private boolean isPlanned(TableName table) {
        return selection.has(ChangeSelection.Kind.CASCADE_PLANS)
                && !cascades.hasUnknownParent()
                && rowEnd(table) == null
                && planner.of(table).isPresent();
    }

    private boolean mayCascade(TransactionEvent.Rows rows) {
        return !cascades.isEmpty()
                && RowsEvent.operationOf(rows.eventType()) != RowOperation.INSERT
                && RowsEvent.mayCascadeUnlogged(rows.body())
                && cascades.mayStartAt(rows.table().name());
    }

    /** @param transaction the start of the transaction that commits these rows */
    void check(TransactionEvent.Rows rows, BinlogPosition transaction) {
        TableName table = rows.table().name();
        if (!suspects(rows) || (isPlanned(table) && layoutOf(rows, transaction).isPresent())) {
            return;
        }
        Optional<ForeignKey> key = triggeredKey(rows, transaction);
        if (key.isPresent()) {
            Problem stop = CascadeGraph.stop((isDelete(rows) ? "A delete from " : "An update of ") + table, key.get());
            throw planner.obstacleTo(table)
                    .map(why -> new Problem(stop.reason(), why + " " + stop.getMessage()))
                    .orElse(stop);
        }
    }

    private Optional<ForeignKey> triggeredKey(TransactionEvent.Rows rows, BinlogPosition transaction) {
        return isDelete(rows) ? cascades.onDelete(rows.table().name()) : onUpdate(rows, transaction);
    }

    private static boolean isDelete(TransactionEvent.Rows rows) {
        return RowsEvent.operationOf(rows.eventType()) == RowOperation.DELETE;
    }

    /** Empty for a table that is not captured, and whose rows cannot be read. */
    private Optional<TableLayout> layoutOf(TransactionEvent.Rows rows, BinlogPosition transaction) {
        try {
            return Optional.of(schemaResolver
                    .of(rows.table(), transaction, transaction.order())
                    .layout());
        } catch (Problem problem) {
            boolean unreadable =
                    problem.reason() == Reason.SCHEMA_UNKNOWN || problem.reason() == Reason.SCHEMA_MISMATCH;
            if (unreadable && !selection.tables().accepts(rows.table().name())) {
                return Optional.empty();
            }
            throw problem;
        }
    }

    private Optional<ForeignKey> onUpdate(TransactionEvent.Rows rows, BinlogPosition transaction) {
        TableName table = rows.table().name();
        Optional<ForeignKey> any = cascades.onUpdate(table, null, true);
        String rowEnd = rowEnd(table);
        if (any.isEmpty() && rowEnd == null) {
            return any;
        }
        TableLayout layout = layoutOf(rows, transaction).orElse(null);
        if (layout == null) {
            return any.or(() -> cascades.onDelete(table));
        }
        var referenced = new LinkedHashMap<Column, ForeignKey>();
        for (Column column : layout.columns()) {
            (column.name().equalsIgnoreCase(rowEnd)
                            ? cascades.onDelete(table)
                            : cascades.onUpdate(table, column.name(), column.isKey()))
                    .ifPresent(key -> referenced.put(column, key));
        }
        return firstChanged(RowsEvent.parse(rows.eventType(), rows.body(), layout), referenced);
    }

    private Optional<ForeignKey> firstChanged(RowsEvent event, Map<Column, ForeignKey> referenced) {
        var scratch = new ByteWriter();
        reader.open(event);
        try {
            while (reader.next()) {
                for (var entry : referenced.entrySet()) {
                    Column column = entry.getKey();
                    // A MINIMAL after image has only the columns that were set. No child refers to a null.
                    if (reader.after().has(column)
                            && !reader.before().isNull(column)
                            && reader.changed(column, scratch)) {
                        return Optional.of(entry.getValue());
                    }
                }
            }
            return Optional.empty();
        } finally {
            reader.release();
        }
    }

    /** MariaDB logs a delete from a system-versioned table as an update of this column. */
    private @Nullable String rowEnd(TableName table) {
        TableOptions.Versioning versioning =
                history.current().lookup(table) instanceof TableLookup.Known(TableDefinition definition)
                        ? definition.options().versioning()
                        : null;
        return versioning == null ? null : versioning.rowEnd();
    }

    private List<ForeignKey> incompleteKeys() {
        return history.current().foreignKeys().stream()
                .filter(key -> key.parent() == null)
                .toList();
    }

    private SchemaCatalog askServer(BinlogPosition at) {
        try {
            return new HistoricalSchemaResolver(source, at).catalogAt(at.order());
        } catch (Problem problem) {
            if (!problem.reason().isAboutAnEvent()) {
                throw problem;
            }
            // A fault further on in the log must not stop the stream here, where it cannot be skipped.
            try (SourceConnection connection = source.connect()) {
                return SchemaCatalog.read(connection, connection.version());
            }
        }
    }
}
