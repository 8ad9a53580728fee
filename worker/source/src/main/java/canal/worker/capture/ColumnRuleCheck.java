package canal.worker.capture;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.QueryEvent;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.ColumnFilter.Rule;
import canal.worker.filter.ColumnRuleSuggestions;
import canal.worker.schema.ColumnRuleResolver;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.SchemaHistory;
import canal.worker.schema.StatementClassifier;
import canal.worker.schema.TableName;
import canal.worker.source.HistoricalSchemaResolver;
import canal.worker.source.SourceConnection;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Refuses to read a source while a rule in {@code tables.columns} matches nothing, because the column that it was meant
 * to exclude would then be delivered. A name counts as matched if it matched earlier, matches now, or appears in DDL
 * that the reader has not reached yet.
 */
public final class ColumnRuleCheck {
    private final List<Rule> rules;

    /** The columns that have matched, for each rule's table that has. All in lower case. */
    private final Map<String, Set<String>> matched = new HashMap<>();

    private ColumnRuleCheck(List<Rule> rules) {
        this.rules = rules;
    }

    /**
     * Records in the history what the rules match. Call it on the reader's thread, before it starts.
     *
     * @param group all of the destination's sources, because a rule's table needs to exist in only one of them
     */
    public static void require(
            ColumnFilter filter,
            BinlogStreamReader.Input input,
            BinlogPosition from,
            List<BinlogStreamReader.Input> group) {
        if (filter.rules().isEmpty()) {
            return;
        }
        SchemaHistory history = input.history();
        history.seek(from.order());
        new CatalogSettler(input.source(), history, _ -> true).beforeColumnRules(from);
        SchemaCatalog current = history.current();
        var check = new ColumnRuleCheck(filter.rules());
        check.recall(current);
        SchemaCatalog later = current;
        if (!check.isSatisfied()) {
            check.note(new ColumnRuleResolver(current));
        }
        if (!check.isSatisfied()) {
            var historicalSchema = new HistoricalSchemaResolver(input.source(), from);
            later = check.lookAhead(current, historicalSchema.statements());
            check.note(new ColumnRuleResolver(historicalSchema.present()));
            check.requireAll(
                    historicalSchema.present(),
                    group.stream()
                            .filter(other -> !other.source().equals(input.source()))
                            .toList());
        }
        history.learnMatches(from.order(), check.matched, later);
    }

    private void recall(SchemaCatalog catalog) {
        rules.forEach(rule -> catalog.matchedBy(rule.table()).ifPresent(columns -> note(rule, columns)));
    }

    private void note(ColumnRuleResolver names) {
        for (Rule rule : rules) {
            if (!names.tablesCalled(rule.table()).isEmpty()) {
                note(rule, names.columnsOf(rule.table()));
            }
        }
    }

    private void note(Rule rule, Set<String> columns) {
        Set<String> known = matched.computeIfAbsent(tableOf(rule), _ -> new HashSet<>());
        rule.columns().stream().filter(columns::contains).forEach(known::add);
    }

    private SchemaCatalog lookAhead(SchemaCatalog current, List<QueryEvent> statements) {
        var tables = new HashMap<String, Set<String>>();
        rules.forEach(rule -> tables.put(tableOf(rule), Set.of()));
        SchemaCatalog catalog = current.matching(tables);
        for (QueryEvent statement : statements) {
            catalog = catalog.after(statement);
            var names = new ColumnRuleResolver(
                    catalog,
                    StatementClassifier.describe(statement).targets().stream()
                            .map(catalog::storedName)
                            .toList());
            note(names);
            // A table that was altered after a start in the past has no definition there, and only DDL names its
            // columns.
            for (Rule rule : rules) {
                for (TableName table : names.tablesCalled(rule.table())) {
                    note(
                            rule,
                            Sets.difference(
                                    catalog.nameHistoryOf(table).columns().keySet(),
                                    current.nameHistoryOf(table).columns().keySet()));
                }
            }
        }
        return catalog;
    }

    private boolean isSatisfied() {
        return rules.stream().allMatch(this::isSatisfied);
    }

    private boolean isSatisfied(Rule rule) {
        Set<String> columns = matched.get(tableOf(rule));
        return columns != null && columns.containsAll(rule.columns());
    }

    private void requireAll(SchemaCatalog present, List<BinlogStreamReader.Input> others) {
        var absent = new ArrayList<Rule>();
        for (Rule rule : rules) {
            Set<String> columns = matched.get(tableOf(rule));
            if (columns == null) {
                absent.add(rule);
                continue;
            }
            for (String column : rule.columns()) {
                if (!columns.contains(column)) {
                    throw ColumnRuleSuggestions.noColumn(rule, column, present);
                }
            }
        }
        // A source that has the table checks its columns itself.
        others.forEach(other -> absent.removeIf(
                rule -> other.history().current().matchedBy(rule.table()).isPresent()));
        var catalogs = new ArrayList<>(List.of(present));
        for (BinlogStreamReader.Input other : others) {
            if (!absent.isEmpty()) {
                try (SourceConnection connection = other.source().connect()) {
                    catalogs.add(SchemaCatalog.read(connection, connection.version()));
                }
                var names = new ColumnRuleResolver(catalogs.getLast());
                absent.removeIf(rule -> !names.tablesCalled(rule.table()).isEmpty());
            }
        }
        if (!absent.isEmpty()) {
            throw ColumnRuleSuggestions.noTable(absent.getFirst(), catalogs);
        }
    }

    private static String tableOf(Rule rule) {
        return rule.table().toLowerCase(Locale.ROOT);
    }
}
