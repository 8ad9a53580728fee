package canal.worker.tool.check;

import canal.api.TablesSpec;
import canal.worker.capture.CascadeGraph;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.ColumnRuleSuggestions;
import canal.worker.filter.FilterSuggestions;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Problem;
import canal.worker.row.TableLayout;
import canal.worker.row.TableMap;
import canal.worker.row.TableRules;
import canal.worker.rules.ResolvedRules;
import canal.worker.schema.ColumnRuleResolver;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Compares a destination's filters with the tables that its sources have. */
public final class TablesCheck {
    private final ChangeSelection selection;
    private final CheckReport report;
    private final List<SchemaCatalog> catalogs;
    private final List<TableName> all;
    private final Set<TableName> captured = new LinkedHashSet<>();
    private final Map<TableName, List<String>> delivered = new LinkedHashMap<>();

    public TablesCheck(ChangeSelection selection, List<SchemaCatalog> catalogs, CheckReport report) {
        this.selection = selection;
        this.report = report;
        this.catalogs = catalogs;
        this.all = catalogs.stream()
                .flatMap(catalog -> catalog.tableNames().stream())
                .distinct()
                .toList();
        for (SchemaCatalog catalog : catalogs) {
            ChangeSelection following = selection.following(() -> catalog);
            for (TableName table : catalog.tableNames()) {
                if (selection.tables().accepts(table) && !catalog.isShadow(table)) {
                    captured.add(table);
                    if (catalog.lookup(table) instanceof TableLookup.Known) {
                        delivered.put(
                                table,
                                catalog.columnNames(table).stream()
                                        .filter(following.columns().of(table))
                                        .toList());
                    }
                }
            }
        }
    }

    /** Each captured table, with the columns that are delivered. */
    public Map<TableName, List<String>> delivered() {
        return delivered;
    }

    /** @param oneOfSeveral whether a rule may be meant for the tables of another sink */
    public void check(TablesSpec spec, boolean oneOfSeveral) {
        report.heading("Tables");

        if (captured.isEmpty()) {
            report.warn(
                    FilterSuggestions.of(selection.tables(), all)
                            .orElse(
                                    "The account sees no table outside the system schemas. Check its grants, or create the tables."));
        } else {
            report.ok("Captured: " + FilterSuggestions.named(List.copyOf(captured)) + ".");
            Stream.concat(spec.include().stream(), selection.tables().includePatterns().stream())
                    .distinct()
                    .forEach(this::checkIncluded);
        }
        FilterSuggestions.misspeltExclusions(selection.tables(), all).forEach(report::warn);
        List<ColumnRuleResolver> names =
                catalogs.stream().map(ColumnRuleResolver::new).toList();
        selection
                .columns()
                .rules()
                .forEach(rule -> checkColumns(
                        rule, names, oneOfSeveral ? TableFilter.of(spec.include(), List.of()) : selection.tables()));
        catalogs.forEach(this::checkMasksAndFilters);
        catalogs.forEach(this::checkCascades);
    }

    /** Whether each suits the types of its columns, and no generated column undoes a rule.  */
    private void checkMasksAndFilters(SchemaCatalog catalog) {
        for (TableName table : captured) {
            if (catalog.lookup(table) instanceof TableLookup.Known(TableDefinition definition)) {
                try {
                    TableRules rules = selection.rulesOf(table);
                    rules.requireNoDisclosure(definition);
                    if (rules instanceof ResolvedRules resolved) {
                        resolved.requireFit(
                                TableLayout.bind(TableMap.describing(definition, catalog.server()), definition, rules));
                    }
                } catch (Problem problem) {
                    report.fail(problem);
                }
            }
        }
    }

    private void checkCascades(SchemaCatalog catalog) {
        CascadeGraph.refusal(catalog, selection).ifPresent(report::fail);
        // With Allow, the user has accepted unlogged cascades. A sink that carries out cascades stops only at one that
        // it cannot follow.
        if (selection.has(ChangeSelection.Kind.CASCADE_PLANS)
                && !selection.has(ChangeSelection.Kind.ALLOW_UNLOGGED_CASCADES)) {
            CascadeGraph.unlogged(catalog, selection).ifPresent(report::warn);
        }
    }

    private void checkIncluded(String pattern) {
        FilterSuggestions.of(TableFilter.of(List.of(pattern), List.of()), all)
                .ifPresent(why -> report.warn("With only '%s': %s".formatted(pattern, why)));
    }

    /** The check reads no stored state, so it knows tables and columns only by their current names. */
    private void checkColumns(ColumnFilter.Rule rule, List<ColumnRuleResolver> names, TableFilter wanted) {
        boolean found = false;
        for (int i = 0; i < catalogs.size(); i++) {
            List<TableName> tables = names.get(i).tablesCalled(rule.table());
            if (!tables.isEmpty()) {
                found = true;
                SchemaCatalog catalog = catalogs.get(i);
                Set<String> columns = names.get(i).columnsOf(rule.table());
                rule.columns().stream()
                        .filter(column -> !columns.contains(column))
                        .forEach(column -> report.fail(ColumnRuleSuggestions.noColumn(rule, column, catalog)));
                if (!wanted.acceptsAny(tables)) {
                    report.warn("%s names %s, which is not captured.".formatted(rule.field(), rule.table()));
                }
            }
        }
        if (!found) {
            report.fail(ColumnRuleSuggestions.noTable(rule, catalogs));
        }
    }
}
