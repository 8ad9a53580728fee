package canal.worker.rules;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowOperation;
import canal.worker.row.TableLayout;
import canal.worker.row.TableRules;
import canal.worker.schema.NameHistory;
import canal.worker.schema.TableDefinition;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The rules of a table that has masks or a row filter, for its names at one place in the log. Immutable.
 *
 * @param exclusions need just the columns that are delivered
 * @param conditions all of which a row must meet
 * @param wanted the operations that are delivered
 */
public record ResolvedRules(
        TableRules exclusions,
        Function<String, Optional<Mask>> masks,
        List<RowCondition> conditions,
        NameHistory names,
        Predicate<RowOperation> wanted)
        implements TableRules {

    @Override
    public boolean needs(String column) {
        return exclusions.needs(column) || filtersOn(column);
    }

    @Override
    public boolean conceals(String column) {
        return !exclusions.needs(column) || masks.apply(column).isPresent();
    }

    @Override
    public void requireNoDisclosure(TableDefinition table) {
        exclusions.requireNoDisclosure(table);
    }

    /** Whether a condition may read the column. */
    public boolean filtersOn(String column) {
        return conditions.stream()
                .flatMap(condition -> condition.columns().stream())
                .anyMatch(names.aliasesOf(column).all()::contains);
    }

    /** Throws the {@link Problem} at which the first row of this layout would stop, if there is one. */
    public void requireFit(TableLayout layout) {
        var _ = new BoundRules(layout, this);
    }

    /** The column that a condition means: the one that has this name, or else the one that had it. */
    Column columnCalled(String name, TableLayout layout) {
        List<Column> candidates = layout.columns().stream()
                .filter(column -> names.aliasesOf(column.name()).all().contains(name))
                .toList();
        return candidates.stream()
                .filter(column -> candidates.size() == 1 || column.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new Problem(
                        Reason.ROW_FILTER_FAILED,
                        "The filter in tables.rows reads %s, but %s has %s here. Write it with the columns that these rows have."
                                .formatted(
                                        name,
                                        layout.name(),
                                        candidates.isEmpty()
                                                ? "no such column"
                                                : "several columns that once had that name")));
    }
}
