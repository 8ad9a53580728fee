package canal.worker.sink.mysql;

import static java.util.stream.Collectors.joining;

import canal.worker.binlog.BinlogPosition;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;
import canal.worker.sink.cascade.CascadeTarget;
import canal.worker.sink.cascade.RowMatch;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The target's tables as a cascade sees them. A value is an SQL literal in ASCII. */
record SqlCascadeTarget(
        TableRenames renames,
        TargetConnection target,
        StatementBatch statements,
        TargetTables tables,
        MissingTables missing,
        RowFailures failures,
        Conflicts conflicts,
        BinlogPosition transaction)
        implements CascadeTarget<String> {
    @Override
    public List<List<@Nullable String>> read(
            RowMatch<String> rows, List<String> columns, Map<String, @Nullable String> unlessHolding, int limit) {
        QualifiedName table = nameOf(rows);
        if (missing.isMissing(table)) {
            return List.of();
        }
        String literals =
                columns.stream().map(name -> literal(column(table, name))).collect(joining(","));
        String differing = unlessHolding.isEmpty()
                ? ""
                : unlessHolding.keySet().stream()
                        .map(name -> holdsExactly(column(table, name), sql(unlessHolding.get(name))))
                        .collect(joining(" AND ", " AND NOT (", ")"));
        statements.send();
        return target.rows("SELECT %s FROM %s WHERE %s%s LIMIT %d FOR UPDATE"
                .formatted(literals, DdlRewriter.quoted(table), condition(rows), differing, limit));
    }

    @Override
    public void delete(RowMatch<String> rows) {
        if (!missing.isMissing(nameOf(rows))) {
            add(rows, "DELETE FROM " + DdlRewriter.quoted(nameOf(rows)));
        }
    }

    @Override
    public void update(RowMatch<String> rows, Map<String, @Nullable String> values) {
        QualifiedName table = nameOf(rows);
        if (missing.isMissing(table)) {
            return;
        }
        var assignments = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        tables.columnsOf(table).values().stream()
                .filter(TargetColumn::setOnUpdate)
                .forEach(column -> assignments.put(column.name(), column.quoted()));
        values.forEach((name, value) -> assignments.put(name, sql(value)));
        add(
                rows,
                assignments.entrySet().stream()
                        .map(each -> DdlRewriter.quoted(each.getKey()) + "=" + each.getValue())
                        .collect(joining(",", "UPDATE " + DdlRewriter.quoted(table) + " SET ", "")));
    }

    private void add(RowMatch<String> rows, String statement) {
        QualifiedName table = nameOf(rows);
        String condition = condition(rows);
        if (conflicts.beforeCascade(
                new QualifiedName(rows.table().schema(), rows.table().table()), table, condition)) {
            statements.add(
                    statement + " WHERE " + condition,
                    StatementBatch.ANY,
                    why -> failures.ofCascade(table, transaction, why));
        }
    }

    private String condition(RowMatch<String> rows) {
        QualifiedName table = nameOf(rows);
        List<String> names = rows.columns().stream()
                .map(name -> column(table, name).quoted())
                .toList();
        String anyTuple = rows.tuples().stream()
                .map(tuple -> IntStream.range(0, names.size())
                        .mapToObj(i -> names.get(i) + "<=>" + sql(tuple.get(i)))
                        .collect(joining(" AND ")))
                .collect(joining(" OR ", "(", ")"));
        return anyTuple
                + rows.notNull().stream()
                        .map(name -> " AND " + DdlRewriter.quoted(name) + " IS NOT NULL")
                        .collect(joining());
    }

    private QualifiedName nameOf(RowMatch<String> rows) {
        return renames.apply(
                new QualifiedName(rows.table().schema(), rows.table().table()));
    }

    private TargetColumn column(QualifiedName table, String name) {
        TargetColumn column = tables.columnsOf(table).get(name);
        if (column == null) {
            throw failures.ofCascade(table, transaction, "it has no column " + name);
        }
        return column;
    }

    /** An expression that gives a literal for the column's value. A FLOAT is exact only as a double. */
    private static String literal(TargetColumn column) {
        String name = column.quoted();
        if (column.isText() || column.isBytes() || column.hasLabels()) {
            return "CONCAT('_%s X''',HEX(CONCAT(%s)),'''')"
                    .formatted(column.charset().isEmpty() ? "binary" : column.charset(), name);
        }
        return switch (column.type()) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year" -> name;
            case "bit" -> name + "+0";
            case "float", "double" -> name + "+0E0";
            default -> "CONCAT(''''," + name + ",'''')";
        };
    }

    private static String holdsExactly(TargetColumn column, String value) {
        return column.charset().isEmpty()
                ? column.quoted() + "<=>" + value
                : "CAST(CONVERT(%s USING %s) AS BINARY)<=>CAST(CONVERT(%s USING %2$s) AS BINARY)"
                        .formatted(column.quoted(), column.charset(), value);
    }

    private static String sql(@Nullable String value) {
        return value == null ? "NULL" : value;
    }
}
