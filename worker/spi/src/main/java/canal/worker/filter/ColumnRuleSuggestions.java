package canal.worker.filter;

import canal.worker.filter.ColumnFilter.Rule;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.SpellingSuggestions;
import canal.worker.schema.ColumnRuleResolver;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Explains a rule on columns that names what does not exist. */
public final class ColumnRuleSuggestions {
    private ColumnRuleSuggestions() {}

    public static Problem noTable(Rule rule, List<SchemaCatalog> catalogs) {
        String literal = rule.table().replaceAll("[\\\\`^$]", "");
        String advice = literal.equals(rule.table()) && !literal.contains("*")
                ? ""
                : " Write schema.table there as it is, with no pattern, quotes or backslashes.";
        Stream<String> tables = catalogs.stream()
                .flatMap(catalog -> catalog.tableNames().stream().filter(table -> !catalog.isShadow(table)))
                .map(TableName::toString);
        return new Problem(
                Reason.INVALID_SPEC,
                "%s names the table %s, which the account does not see.%s%s Correct or remove the rule. If the table is still to be created, the stream waits for it and loses nothing."
                        .formatted(rule.field(), rule.table(), nearest(literal, tables), advice));
    }

    public static Problem noTable(RequiredTable required, List<SchemaCatalog> catalogs) {
        Stream<String> tables = catalogs.stream()
                .flatMap(catalog -> catalog.tableNames().stream())
                .map(TableName::toString);
        return new Problem(
                Reason.INVALID_SPEC,
                "%s names the tables %s, but no captured table is left for it.%s Correct the pattern, or add the table to tables.include. If the table is still to be created, the stream waits for it and loses nothing."
                        .formatted(
                                required.field(),
                                required.pattern(),
                                nearest(required.pattern().replace("\\", ""), tables)));
    }

    public static Problem noColumn(Rule rule, String column, SchemaCatalog catalog) {
        Stream<String> columns = new ColumnRuleResolver(catalog)
                .tablesCalled(rule.table()).stream().flatMap(table -> catalog.columnNames(table).stream());
        return new Problem(
                Reason.INVALID_SPEC,
                "%s names %s, which %s does not have, as far as the account sees.%s Correct or remove the name. If the column is still to be added, the stream waits for it and loses nothing."
                        .formatted(rule.field(), column, rule.table(), nearest(column, columns)));
    }

    /**
     * Describes a column that is not delivered although a rule includes its name, because it took that name from
     * another column.
     */
    public static Optional<String> includedNameTaken(ColumnFilter filter, SchemaCatalog catalog) {
        List<Rule> rules = filter.rules().stream()
                .filter(rule -> !rule.include().isEmpty())
                .toList();
        if (rules.isEmpty()) {
            return Optional.empty();
        }
        var names = new ColumnRuleResolver(catalog);
        for (Rule rule : rules) {
            for (TableName table : names.tablesCalled(rule.table())) {
                for (String column : catalog.columnNames(table)) {
                    var own = catalog.nameHistoryOf(table).aliasesOf(column).own();
                    if (rule.include().stream().anyMatch(column::equalsIgnoreCase)
                            && rule.columns().stream().noneMatch(own::contains)) {
                        return Optional.of(
                                "The column %s of %s is not delivered, because it has taken that name from the column that tables.columns includes. To deliver it, include its earlier name, %s."
                                        .formatted(
                                                column,
                                                table,
                                                own.stream()
                                                        .sorted()
                                                        .findFirst()
                                                        .orElse(column)));
                    }
                }
            }
        }
        return Optional.empty();
    }

    private static String nearest(String typed, Stream<String> names) {
        String wanted = typed.toLowerCase(Locale.ROOT);
        return names.min(Comparator.comparingInt(
                                (String name) -> SpellingSuggestions.distance(wanted, name.toLowerCase(Locale.ROOT)))
                        .thenComparing(Comparator.naturalOrder()))
                .map(" The nearest is %s."::formatted)
                .orElse("");
    }
}
