package canal.worker.filter;

import static java.util.stream.Collectors.groupingBy;

import canal.worker.row.RowOperation;
import canal.worker.row.TableRules;
import canal.worker.rules.Mask;
import canal.worker.rules.ResolvedRules;
import canal.worker.rules.RowCondition;
import canal.worker.schema.NameHistory;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that are delivered of each table, their masks, and the conditions on its rows. Names are literal, ignore case, and also match the earlier names in a
 * table's {@link NameHistory}.
 */
public final class ColumnFilter {
    /**
     * With nothing to include, a table keeps all the columns that are not excluded.
     *
     * @param masks by column
     * @param where null unless it is a rule on rows, which has nothing else
     */
    public record Rule(
            String table,
            List<String> include,
            List<String> exclude,
            Map<String, Mask> masks,
            @Nullable RowCondition where) {
        public Rule(String table, List<String> include, List<String> exclude) {
            this(table, include, exclude, Map.of(), null);
        }

        public static Rule onRows(String table, RowCondition where) {
            return new Rule(table, List.of(), List.of(), Map.of(), where);
        }

        /** Where the manifest has it. */
        public String field() {
            return where == null ? "tables.columns" : "tables.rows";
        }

        /** All that it names, in lower case. */
        public List<String> columns() {
            return Stream.of(include, exclude, masks.keySet(), where == null ? List.<String>of() : where.columns())
                    .flatMap(Collection::stream)
                    .map(ColumnFilter::folded)
                    .toList();
        }

        private Stream<Mask> masksOf(NameHistory.Aliases column) {
            return masks.entrySet().stream()
                    .filter(entry -> column.all().contains(folded(entry.getKey())))
                    .map(Map.Entry::getValue);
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
    private final boolean filtersRows;

    /** Matches current names only, until {@link #following} gives it a catalog. */
    public ColumnFilter(List<Rule> rules) {
        this(rules, _ -> NameHistory.NONE);
    }

    private ColumnFilter(List<Rule> rules, Function<TableName, NameHistory> nameHistories) {
        this.rules = List.copyOf(rules);
        this.byTable = rules.stream().collect(groupingBy(rule -> folded(rule.table())));
        this.nameHistories = nameHistories;
        this.filtersRows = rules.stream().anyMatch(rule -> rule.where() != null);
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

    /** The mask of each column, by name, for the table as it is now. */
    public Function<String, Optional<Mask>> masksOf(TableName table) {
        NameHistory nameHistory = nameHistories.apply(table);
        List<Rule> own = rulesOn(Stream.concat(Stream.of(table), nameHistory.names().stream()));
        List<Rule> inherited = rulesOn(nameHistory.originals().stream());
        List<String> reclaimed = rulesOn(Stream.of(table)).stream()
                .flatMap(rule -> Stream.concat(rule.include().stream(), rule.masks().keySet().stream()))
                .toList();
        return column -> Stream.concat(
                        own.stream(),
                        reclaimed.stream().anyMatch(column::equalsIgnoreCase) ? Stream.empty() : inherited.stream())
                .flatMap(rule -> rule.masksOf(nameHistory.aliasesOf(column)))
                // Where columns have swapped names, either one's mask could show too much of the other.
                .reduce((one, other) -> one.equals(other) ? one : Mask.Redact.DEFAULT);
    }

    /** Says by name which columns are delivered with their real values. */
    public Predicate<String> shownAsTheyAre(TableName table) {
        Function<String, Optional<Mask>> masks = masksOf(table);
        return of(table).and(column -> masks.apply(column).isEmpty());
    }

    /** The conditions on the table's rows. A table that was created from another inherits those, unless it has its own. */
    public List<RowCondition> conditionsOn(TableName table) {
        if (!filtersRows) {
            return List.of();
        }
        NameHistory nameHistory = nameHistories.apply(table);
        List<RowCondition> own = conditions(Stream.concat(Stream.of(table), nameHistory.names().stream()));
        return own.isEmpty() ? conditions(nameHistory.originals().stream()) : own;
    }

    private List<RowCondition> conditions(Stream<TableName> tables) {
        return rulesOn(tables).stream()
                .flatMap(rule -> Stream.ofNullable(rule.where()))
                .distinct()
                .toList();
    }

    TableRules rulesOf(TableName table, Predicate<RowOperation> wanted) {
        NameHistory nameHistory = nameHistories.apply(table);
        List<RowCondition> conditions = conditionsOn(table);
        List<Rule> all = Stream.of(List.of(table), nameHistory.names(), nameHistory.originals())
                .flatMap(names -> rulesOn(names.stream()).stream())
                .toList();
        if (all.isEmpty()) {
            return _ -> true;
        }
        var exclusions = new ExclusionRules(
                of(table),
                shownAsTheyAre(table),
                all.stream().anyMatch(rule -> !rule.include().isEmpty()),
                nameHistory);
        return all.stream().anyMatch(rule -> !rule.masks().isEmpty()) || !conditions.isEmpty()
                ? new ResolvedRules(exclusions, masksOf(table), conditions, nameHistory, wanted)
                : exclusions;
    }

    /** Whether any rule keeps some of the table's values from consumers. */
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
