package canal.worker.schema;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Finds the tables and columns of one catalog that the names in a column rule refer to. Case never matters. */
public final class ColumnRuleResolver {
    private final SchemaCatalog catalog;
    private final Map<String, List<TableName>> tablesByName = new HashMap<>();

    public ColumnRuleResolver(SchemaCatalog catalog) {
        this(catalog, catalog.tableNames());
    }

    /** For some of the catalog's tables. */
    public ColumnRuleResolver(SchemaCatalog catalog, List<TableName> tables) {
        this.catalog = catalog;
        for (TableName table : tables) {
            if (catalog.hasTable(table) && !catalog.isShadow(table)) {
                for (TableName name :
                        catalog.nameHistoryOf(table).formerly(table).names()) {
                    tablesByName
                            .computeIfAbsent(folded(name.toString()), _ -> new ArrayList<>())
                            .add(table);
                }
            }
        }
    }

    /** The table that has this name, or else those that had it. */
    public List<TableName> tablesCalled(String name) {
        List<TableName> all = tablesByName.getOrDefault(folded(name), List.of());
        List<TableName> present = all.stream()
                .filter(table -> table.toString().equalsIgnoreCase(name))
                .toList();
        return present.isEmpty() ? all : present;
    }

    /** The present and former names of their columns, in lower case. */
    public Set<String> columnsOf(String table) {
        return tablesCalled(table).stream()
                .flatMap(named -> catalog.columnNames(named).stream().map(catalog.nameHistoryOf(named)::aliasesOf))
                .flatMap(aliases -> aliases.all().stream())
                .collect(toSet());
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
