package canal.worker.row;

import canal.worker.schema.TableTraits;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One version of a table, with all that is needed to read and label its rows. Immutable; compared by identity. */
public final class TableLayout {
    private final TableName name;
    private final List<Column> columns;

    private final TableTraits traits;

    private TableLayout(TableName name, List<Column> columns, TableTraits traits) {
        this.traits = traits;
        this.name = name;
        this.columns = List.copyOf(columns);
    }

    /**
     * Checks a table map against a definition. A map with FULL metadata wins where the two disagree.
     *
     * @param keepsColumn says by name which columns are delivered
     * @throws canal.worker.problem.Problem if they do not fit, or the map cannot do without a definition
     */
    public static TableLayout bind(TableMap map, @Nullable TableDefinition definition, Predicate<String> keepsColumn) {
        TableTraits traits = definition == null ? TableTraits.NONE : definition.options().traits();
        return new TableLayout(map.name(), new ColumnBinder(map, keepsColumn).columns(definition), traits);
    }

    public TableName name() {
        return name;
    }

    /** Every column of a row image, delivered or not. */
    public List<Column> columns() {
        return columns;
    }

    /** They go by name, and may name a column that a table map with FULL metadata lacks. */
    public TableTraits traits() {
        return traits;
    }
}
