package canal.worker.filter;

import static java.util.stream.Collectors.groupingBy;

import canal.worker.schema.NameHistory;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The columns that are delivered of each table. Names are literal, ignore case, and also match the earlier names in a
 * table's {@link NameHistory}.
 */
public final class ColumnFilter {
    /** With nothing to include, a table keeps all the columns that are not excluded. */
    public record Rule(String table, List<String> include, List<String> exclude) {
        /** In lower case. */
        public List<String> columns() {
            return Stream.concat(include.stream(), exclude.stream())
                    .map(ColumnFilter::folded)
                    .toList();
        }

        private boolean keeps(NameHistory.Aliases column) {
            return (include.isEmpty()
                            || include.stream().map(ColumnFilter::folded).anyMatch(column.own()::contains))
                    && exclude.stream().map(ColumnFilter::folded).noneMatch(column.all()::contains);
        }
    }

    private final List<Rule> rules;
    private final Map<String, List<Rule>> byTable;
    private final Function<TableName, NameHistory> nameHistories;

    /** Matches current names only, until {@link #following} gives it a catalog. */
    public ColumnFilter(List<Rule> rules) {
        this(rules, _ -> NameHistory.NONE);
    }

    private ColumnFilter(List<Rule> rules, Function<TableName, NameHistory> nameHistories) {
        this.rules = List.copyOf(rules);
        this.byTable = rules.stream().collect(groupingBy(rule -> folded(rule.table())));
        this.nameHistories = nameHistories;
    }

    ColumnFilter following(Supplier<SchemaCatalog> catalog) {
        return rules.isEmpty()
                ? this
                : new ColumnFilter(rules, table -> catalog.get().nameHistoryOf(table));
    }

    public List<Rule> rules() {
        return rules;
    }

    /** For the table as it is now. The answers do not change with later DDL. */
    public Predicate<String> of(TableName table) {
        NameHistory nameHistory = nameHistories.apply(table);
        List<Rule> own = rulesOn(Stream.concat(Stream.of(table), nameHistory.names().stream()));
        List<Rule> inherited = rulesOn(nameHistory.originals().stream());
        // A table that was created from another inherits its rules. A rule under its own name can include a column
        // again.
        List<String> reclaimed = rulesOn(Stream.of(table)).stream()
                .flatMap(rule -> rule.include().stream())
                .toList();
        return column -> {
            NameHistory.Aliases aliases = nameHistory.aliasesOf(column);
            return own.stream().allMatch(rule -> rule.keeps(aliases))
                    && (inherited.stream().allMatch(rule -> rule.keeps(aliases))
                            || reclaimed.stream().anyMatch(column::equalsIgnoreCase));
        };
    }

    public boolean narrows(TableName table) {
        NameHistory nameHistory = nameHistories.apply(table);
        return Stream.of(List.of(table), nameHistory.names(), nameHistory.originals())
                .anyMatch(names -> !rulesOn(names.stream()).isEmpty());
    }

    private List<Rule> rulesOn(Stream<TableName> tables) {
        return tables.flatMap(table -> byTable.getOrDefault(folded(table.toString()), List.of()).stream())
                .toList();
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
