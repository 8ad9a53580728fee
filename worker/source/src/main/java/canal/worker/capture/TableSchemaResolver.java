package canal.worker.capture;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.PositionOrder;
import canal.worker.filter.ChangeSelection;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.TableLayout;
import canal.worker.row.TableMap;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.SchemaHistory;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.source.BinlogSource;
import canal.worker.source.HistoricalSchemaResolver;
import canal.worker.transaction.MappedTable;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the column layout in which a table's rows were written. If the schema history has no definition that fits, it
 * tries in turn: a definition that the user has supplied for this exact position, one worked out from the server's
 * current tables and later DDL, and the table map's own FULL metadata.
 */
final class TableSchemaResolver {
    private static final Logger LOG = LoggerFactory.getLogger(TableSchemaResolver.class);

    /** Layouts and their encoders' plans take some 400 bytes a column, and may take four times the held bytes. */
    private static final int HELD_BYTES_PER_COLUMN = 100;

    private static final int MIN_COLUMNS = 16_384;

    /**
     * A cached layout, with the table map and the history's definition that it was made from. All of its changes share
     * the one-element list of tables.
     *
     * @param catalogVersion counts the changes of the catalog before it was made
     */
    record BoundLayout(
            TableLayout layout, MappedTable map, TableLookup definition, long catalogVersion, List<TableName> tables) {}

    private final BinlogSource source;
    private final SchemaHistory history;
    private final CaptureSettings settings;
    private final ChangeSelection selection;
    private final BoundLayouts bound;
    private final TwinLayouts twins = new TwinLayouts();
    private final CatalogSettler settler;

    // The last answer, and what it was given for. Most row events are of the same table as the one before.
    private @Nullable BoundLayout last;
    private @Nullable MappedTable lastTable;
    private @Nullable SchemaCatalog lastCatalog;
    private long catalogVersion;

    private @Nullable HistoricalSchemaResolver historicalSchema;

    TableSchemaResolver(BinlogSource source, SchemaHistory history, CaptureSettings settings) {
        this.source = source;
        this.history = history;
        this.settings = settings;
        this.settler = new CatalogSettler(source, history, settings.selection().tables()::accepts);
        this.selection = settings.selection().following(history::current);
        this.bound = new BoundLayouts(Math.max(MIN_COLUMNS, settings.holdBytes() / HELD_BYTES_PER_COLUMN));
    }

    CatalogSettler settler() {
        return settler;
    }

    /** The layout for a row event, given the start of its transaction and its own position in the schema history. */
    BoundLayout of(MappedTable table, BinlogPosition transaction, PositionOrder at) {
        history.advanceTo(at);
        if (history.current() != lastCatalog) {
            lastCatalog = history.current();
            catalogVersion++;
        } else if (last != null && table == lastTable) {
            return last;
        }
        last = null;
        BoundLayout known = bound.get(table.name());
        if (known == null || !isFor(known, table) || !known.definition().equals(lookUp(table))) {
            TableLayout layout = bind(table, transaction, at);
            known = new BoundLayout(layout, table, lookUp(table), catalogVersion, List.of(table.name()));
            bound.put(table.name(), known);
        }
        last = known;
        lastTable = table;
        return known;
    }

    /**
     * A server with more tables than it keeps open gives a table a new id at nearly every statement. But after DDL, a new
     * id may also mean that another table has taken the name, and column rules follow the table.
     */
    private boolean isFor(BoundLayout known, MappedTable table) {
        return known.map() == table
                || (known.catalogVersion() == catalogVersion && known.map().differsOnlyInId(table));
    }

    private TableLookup lookUp(MappedTable table) {
        return history.current().lookup(table.name());
    }

    private TableLayout bind(MappedTable table, BinlogPosition transaction, PositionOrder at) {
        TableName name = table.name();
        settler.beforeBinding(table, transaction);
        Problem cause;
        switch (lookUp(table)) {
            case TableLookup.Known(TableDefinition definition) -> {
                try {
                    return !selection.columns().rules().isEmpty()
                                    && selection.columns().narrows(name)
                            ? layout(table.parse(), name, definition)
                            : twins.of(table, definition, () -> layout(table.parse(), name, definition));
                } catch (Problem mismatch) {
                    if (mismatch.reason() != Reason.SCHEMA_MISMATCH) {
                        throw mismatch.at(transaction.toString());
                    }
                    cause = mismatch;
                }
            }
            case TableLookup.Unknown(String why) ->
                cause = new Problem(
                        Reason.SCHEMA_UNKNOWN, "The definition of %s is not known: %s.".formatted(name, why));
        }
        TableMap map = table.parse();
        try {
            Optional<TableDefinition> recovered = supplied(name, transaction);
            if (recovered.isEmpty() && cause.reason() == Reason.SCHEMA_UNKNOWN) {
                recovered = fromServer(map, transaction, at);
            }
            TableLayout layout = layout(map, name, recovered.orElse(null));
            recovered.ifPresent(definition -> {
                history.learn(at, definition);
                LOG.info("Recovered the definition of {} at {}", name, transaction);
            });
            return layout;
        } catch (Problem failure) {
            throw switch (failure.reason()) {
                case SCHEMA_UNKNOWN -> withRemedy(cause, name, transaction);
                case SCHEMA_MISMATCH -> withRemedy(failure, name, transaction);
                default -> failure;
            };
        }
    }

    private TableLayout layout(TableMap map, TableName name, @Nullable TableDefinition definition) {
        TableLayout layout = TableLayout.bind(map, definition, selection.rulesOf(name));
        if (!selection.columns().rules().isEmpty()) {
            requireNoUnloggedRename(
                    layout,
                    history.current().columnNames(name),
                    selection.columns().shownAsTheyAre(name));
        }
        return layout;
    }

    /** A table map's own names, or a given definition, may show that a column was renamed with sql_log_bin=0. */
    private void requireNoUnloggedRename(TableLayout layout, List<String> known, Predicate<String> keeps) {
        List<String> gone = known.stream()
                .filter(keeps.negate())
                .filter(name -> layout.columns().stream()
                        .noneMatch(column -> column.name().equalsIgnoreCase(name)))
                .toList();
        List<String> newNames = layout.columns().stream()
                .filter(layout::reveals)
                .map(Column::name)
                .filter(name -> known.stream().noneMatch(name::equalsIgnoreCase))
                .toList();
        if (!gone.isEmpty() && !newNames.isEmpty() && !isIncluded(newNames)) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "tables.columns leaves out or masks %s of %s, whose rows now have %s instead, by DDL that the log lacks. Write the rule with the present names."
                            .formatted(String.join(", ", gone), layout.name(), String.join(", ", newNames)));
        }
    }

    private boolean isIncluded(List<String> names) {
        return names.stream()
                .allMatch(name -> selection.columns().rules().stream()
                        .flatMap(rule -> rule.include().stream())
                        .anyMatch(name::equalsIgnoreCase));
    }

    private Optional<TableDefinition> supplied(TableName name, BinlogPosition transaction) {
        return settings.definitions().stream()
                .filter(supplied -> supplied.isFor(name, transaction.toString()))
                .findFirst()
                .map(supplied -> history.current().define(name, supplied.createTable()));
    }

    private Optional<TableDefinition> fromServer(TableMap map, BinlogPosition transaction, PositionOrder at) {
        if (historicalSchema == null || !historicalSchema.covers(transaction)) {
            historicalSchema = new HistoricalSchemaResolver(source, transaction);
        }
        TableName name = map.name();
        // Rows that label themselves need not wait for a search that would fail. Column rules need every chance.
        if (map.hasFullMetadata()
                && selection.columns().rules().isEmpty()
                && historicalSchema.isRedefinedAfter(transaction, name)) {
            return Optional.empty();
        }
        return historicalSchema.catalogAt(at).lookup(name) instanceof TableLookup.Known(TableDefinition definition)
                ? Optional.of(definition)
                : Optional.empty();
    }

    private static Problem withRemedy(Problem problem, TableName name, BinlogPosition transaction) {
        return new Problem(
                problem.reason(),
                "%s To go on, add {table: \"%s\", at: \"%s\", createTable: \"CREATE TABLE ...\"} to spec.tables.definitions with the table as it was at that place, or exclude the table."
                        .formatted(problem.getMessage(), name, transaction));
    }
}
