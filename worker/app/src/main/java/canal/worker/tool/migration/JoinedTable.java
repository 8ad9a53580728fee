package canal.worker.tool.migration;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.Select;
import canal.worker.tool.migration.Route.NotCarriedException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table of a mapping's SELECT, perhaps behind a sub-select, with the columns that join it to an earlier one. */
final class JoinedTable {
    private final String alias;
    private final QualifiedName table;
    private final Select.@Nullable Query subquery;
    private final List<String> conditions = new ArrayList<>();
    private final Map<String, String> parentColumns = new LinkedHashMap<>();
    private @Nullable JoinedTable parent;

    JoinedTable(Select.From from) throws NotCarriedException {
        subquery = from.relation() instanceof Select.Subquery inner ? inner.query() : null;
        List<Select.From> tables = subquery == null ? List.of(from) : subquery.tables();
        if (tables.size() > 1 || !(tables.getFirst().relation() instanceof Select.Table named)) {
            throw new NotCarriedException("a sub-select reads more than one table");
        }
        table = named.name();
        if (table.schema().isEmpty()) {
            throw new NotCarriedException(
                    "its dataSourceKey names no entry of srcDataSources with a database in its url. Add one");
        }
        alias = aliasOf(from);
        for (Select.Condition condition : subquery == null ? List.<Select.Condition>of() : subquery.where()) {
            if (!(condition.left() instanceof Select.Column column)) {
                throw RowConditions.tooRich();
            }
            conditions.add(RowConditions.inCel(column.name(), condition));
        }
    }

    static String aliasOf(Select.From from) {
        return from.alias().isEmpty() && from.relation() instanceof Select.Table named
                ? named.name().table()
                : from.alias();
    }

    String alias() {
        return alias;
    }

    String qualified() {
        return table.schema() + "." + table.table();
    }

    @Nullable
    JoinedTable parent() {
        return parent;
    }

    /** The parent's columns, by those of this table that they equal. */
    Map<String, String> parentColumns() {
        return parentColumns;
    }

    boolean isGrouped() {
        return subquery != null && !subquery.groupBy().isEmpty();
    }

    Route.Table asTable() {
        return new Route.Table(table.schema(), table.table(), List.of(), String.join(" && ", conditions));
    }

    /** What the outer query gets by this name, in terms of the table's own columns. */
    Select.Value valueOf(String name) {
        if (subquery == null) {
            return new Select.Column("", name);
        }
        boolean hasAll = subquery.items().stream().anyMatch(item -> item.value() instanceof Select.AllColumns);
        return subquery.items().stream()
                .filter(item -> item.name().equalsIgnoreCase(name))
                .map(Select.Item::value)
                .findFirst()
                .orElse(hasAll ? new Select.Column("", name) : new Select.Expression());
    }

    String columnOf(String name) throws NotCarriedException {
        if (!(valueOf(name) instanceof Select.Column column)) {
            throw new NotCarriedException("%s.%s is an expression".formatted(alias, name));
        }
        return column.name();
    }

    void keepOnly(String name, Select.Condition condition) throws NotCarriedException {
        if (isGrouped()) {
            throw RowConditions.tooRich();
        }
        conditions.add(RowConditions.inCel(columnOf(name), condition));
    }

    void match(String name, JoinedTable other, String otherName) throws NotCarriedException {
        if ((parent != null && !parent.equals(other)) || other.isGrouped()) {
            throw new NotCarriedException(alias + " is joined to a grouped sub-select, or to more than one table");
        }
        parent = other;
        if (parentColumns.put(columnOf(name), other.columnOf(otherName)) != null) {
            throw RowConditions.tooRich();
        }
    }

    /** After the last {@link #match}. */
    void requireOneGroupForEachParent() throws NotCarriedException {
        if (parent == null) {
            throw new NotCarriedException(alias + " is not joined by equal columns");
        }
        if (subquery != null && isGrouped()) {
            Set<String> grouped = subquery.groupBy().stream()
                    .map(value -> value instanceof Select.Column column ? folded(column.name()) : "")
                    .collect(Collectors.toSet());
            if (!grouped.equals(
                    parentColumns.keySet().stream().map(JoinedTable::folded).collect(Collectors.toSet()))) {
                throw new NotCarriedException(alias + " is not grouped by just the columns that join it");
            }
        }
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
