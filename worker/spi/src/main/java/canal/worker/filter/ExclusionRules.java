package canal.worker.filter;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.TableRules;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.NameHistory;
import canal.worker.schema.TableDefinition;
import java.util.function.Predicate;

/**
 * Which columns of one table are left out, and whether a generated column would undo that or a mask. Immutable.
 *
 * @param shown says by name which columns are delivered with their real values
 * @param listed whether a rule lists the columns to include, so that the user has named each one that is delivered
 */
record ExclusionRules(Predicate<String> keeps, Predicate<String> shown, boolean listed, NameHistory names)
        implements TableRules {
    @Override
    public boolean needs(String column) {
        return keeps.test(column);
    }

    @Override
    public void requireNoDisclosure(TableDefinition table) {
        for (ColumnDefinition column : table.columns()) {
            if (!listed && column.defaultValue().kind() == ColumnDefault.Kind.GENERATED && shown.test(column.name())) {
                requireShownInputs(column, table);
            }
        }
    }

    private void requireShownInputs(ColumnDefinition generated, TableDefinition table) {
        for (ColumnDefinition input : table.columns()) {
            // MariaDB renames a column that an expression reads, and the history keeps the name that the DDL had.
            if (names.aliasesOf(input.name()).all().stream().anyMatch(generated.defaultValue()::isComputedFrom)
                    && !shown.test(input.name())) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "The generated column %s of %s is computed from %s, which tables.columns excludes or masks, and could give it away. Exclude or mask it too. To deliver it as it is, list the table's columns under include."
                                .formatted(generated.name(), table.name(), input.name()));
            }
        }
    }
}
