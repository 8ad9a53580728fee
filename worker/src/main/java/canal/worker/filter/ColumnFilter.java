package canal.worker.filter;

import canal.worker.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** The columns that are delivered of each table. Names are literal, and ignore case. */
public final class ColumnFilter {
    /** With nothing to include, a table keeps all the columns that are not excluded. */
    public record Rule(String table, List<String> include, List<String> exclude) {}

    private final Map<String, Predicate<String>> byTable = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public ColumnFilter(List<Rule> rules) {
        for (Rule rule : rules) {
            Set<String> include = ignoringCase(rule.include());
            Set<String> exclude = ignoringCase(rule.exclude());
            Predicate<String> keeps =
                    column -> (include.isEmpty() || include.contains(column)) && !exclude.contains(column);
            byTable.merge(rule.table(), keeps, Predicate::and);
        }
    }

    public Predicate<String> of(TableName table) {
        return byTable.getOrDefault(table.toString(), _ -> true);
    }

    public boolean narrows(TableName table) {
        return byTable.containsKey(table.toString());
    }

    private static Set<String> ignoringCase(List<String> names) {
        var set = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        set.addAll(names);
        return set;
    }
}
