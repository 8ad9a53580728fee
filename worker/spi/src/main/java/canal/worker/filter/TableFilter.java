package canal.worker.filter;

import canal.worker.schema.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Says which tables are wanted, and remembers its answers. */
public final class TableFilter {
    private static final Set<String> SYSTEM_SCHEMAS =
            Set.of("mysql", "sys", "information_schema", "performance_schema");

    /** Where a MySQL sink keeps its records. Those hold rows of other tables, which no rule for these would cover there. */
    private static final String SINKS_SCHEMA = "canal_operator";

    private static final int MAX_REMEMBERED = 50_000;

    private final TablePatterns include;
    private final TablePatterns exclude;
    private final boolean systemSchemasByDefault;
    private final Map<TableName, Boolean> answers;
    private final Predicate<TableName> hidden;

    /** A wider filter, which must accept a table too. */
    private final @Nullable TableFilter outer;

    private TableFilter(
            TablePatterns include, TablePatterns exclude, boolean systemSchemasByDefault, @Nullable TableFilter outer) {
        this.outer = outer;
        this.include = include;
        this.exclude = exclude;
        this.systemSchemasByDefault = systemSchemasByDefault;
        this.answers = new ConcurrentHashMap<>();
        this.hidden = _ -> false;
    }

    private TableFilter(TableFilter whole, Predicate<TableName> hidden) {
        this.include = whole.include;
        this.exclude = whole.exclude;
        this.systemSchemasByDefault = whole.systemSchemasByDefault;
        this.answers = whole.answers;
        this.hidden = hidden;
        this.outer = whole.outer;
    }

    /** @param tables asked each time, so its answers may change */
    TableFilter without(Predicate<TableName> tables) {
        return new TableFilter(this, tables);
    }

    /** A destination's filter. With nothing to include, it takes all but the system schemas. */
    public static TableFilter of(List<String> include, List<String> exclude) {
        return new TableFilter(new TablePatterns(include), new TablePatterns(exclude), false, null);
    }

    /** Only those of its tables that match one of these patterns too, if there are any. */
    public TableFilter narrowedTo(List<String> patterns) {
        return patterns.isEmpty()
                ? this
                : new TableFilter(new TablePatterns(patterns), exclude, systemSchemasByDefault, this);
    }

    /** A client's filter, as Canal's comma-separated list. An empty one takes all that the destination has. */
    public static TableFilter ofClient(String list) {
        return new TableFilter(TablePatterns.parseList(list), new TablePatterns(List.of()), true, null);
    }

    /** A name with an empty table stands for a database, which is wanted if some table in it could be. */
    public boolean accepts(TableName table) {
        return matches(table) && !hidden.test(table);
    }

    private boolean matches(TableName table) {
        Boolean known = answers.get(table);
        if (known != null) {
            return known;
        }
        if (answers.size() >= MAX_REMEMBERED) {
            answers.clear();
        }
        boolean answer = includes(table) && !exclude.matches(table) && (outer == null || outer.matches(table));
        answers.put(table, answer);
        return answer;
    }

    public boolean acceptsAny(List<TableName> tables) {
        for (TableName table : tables) {
            if (accepts(table)) {
                return true;
            }
        }
        return false;
    }

    /** False if no table of that database can be wanted. A system schema counts only if a pattern names it. */
    public boolean mayAcceptTablesOf(String database) {
        boolean incidental = SYSTEM_SCHEMAS.contains(database.toLowerCase(Locale.ROOT)) && !names(database);
        return !incidental && accepts(new TableName(database, ""));
    }

    /** Whether each include pattern begins with one or more of these names, written out. */
    public boolean isConfinedTo(List<String> databases) {
        return (!include.isEmpty() && include.areConfinedTo(databases))
                || (outer != null && outer.isConfinedTo(databases));
    }

    public List<String> includePatterns() {
        return include.texts();
    }

    boolean isWithinOuter(TableName table) {
        return outer == null || outer.includes(table);
    }

    List<String> excludePatterns() {
        return exclude.texts();
    }

    private boolean names(String database) {
        return include.texts().stream().anyMatch(text -> text.regionMatches(true, 0, database, 0, database.length()));
    }

    boolean includes(TableName table) {
        if (!systemSchemasByDefault && table.schema().equalsIgnoreCase(SINKS_SCHEMA) && !names(SINKS_SCHEMA)) {
            return false;
        }
        if (include.isEmpty()) {
            return systemSchemasByDefault
                    || !SYSTEM_SCHEMAS.contains(table.schema().toLowerCase(Locale.ROOT));
        }
        return table.table().isEmpty() ? include.mentions(table.schema()) : include.matches(table);
    }
}
