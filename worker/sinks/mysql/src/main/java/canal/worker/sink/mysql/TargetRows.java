package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import canal.worker.mysql.QueryRunner;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.UniqueIndex;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.mysql.Offer.State;
import canal.worker.source.ServerNames;
import com.google.common.collect.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Looks at single rows of one of the target's tables, and locks them. A key is SQL for its columns' values. */
final class TargetRows {
    private static final int KEYS_IN_A_QUERY = 100;

    /**
     * @param json see {@link ConflictTable#json}
     * @param answers to the expressions that were asked for
     */
    record Found(List<String> key, @Nullable BigDecimal version, String json, List<@Nullable String> answers) {}

    private final TargetConnection target;
    private final QualifiedName name;
    private final SortedMap<String, TargetColumn> defined;
    private final List<UniqueIndex> indexes;
    private final ConflictRule rule;
    private final List<TargetColumn> key;

    TargetRows(
            TargetConnection target,
            QualifiedName name,
            SortedMap<String, TargetColumn> defined,
            List<UniqueIndex> indexes,
            ConflictRule rule) {
        this.target = target;
        this.name = name;
        this.defined = defined;
        this.indexes = indexes;
        this.rule = rule;
        this.key = defined.values().stream().filter(TargetColumn::primary).toList();
    }

    QualifiedName name() {
        return name;
    }

    /** The primary key's, or those of a unique key that the server takes for one. In the order of their names. */
    List<TargetColumn> keyColumns() {
        return key;
    }

    /** Those that can be written. */
    List<TargetColumn> columns() {
        return defined.values().stream().filter(column -> !column.generated()).toList();
    }

    /** Short names for columns, since a table may have a thousand. */
    static List<String> tagsOf(List<TargetColumn> columns) {
        return columns.stream()
                .map(column -> ServerNames.digest(column.name().toLowerCase(Locale.ROOT))
                        .substring(0, 8))
                .toList();
    }

    /** For a key that has come from a log, and so could be anything. */
    boolean isKey(List<String> values) {
        return values.size() == key.size() && values.stream().allMatch(ValueSql::isLiteral);
    }

    String where(List<String> values) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> key.get(i).quoted() + "=" + values.get(i))
                .collect(joining(" AND ", "(", ")"));
    }

    /** @param shown the columns for {@link Found#json} */
    Optional<Found> find(List<String> values, List<TargetColumn> shown, List<String> expressions) {
        return select(where(values), shown, expressions).stream().findFirst();
    }

    /**
     * The other rows that hold one of a row's unique values.
     *
     * @param values gives SQL for a column's new value, or null if that stays
     * @param present the row's key until now, or null if the target lacks it
     */
    List<Found> inTheWayOf(
            Function<String, @Nullable String> values, @Nullable List<String> present, List<TargetColumn> shown) {
        var any = new StringJoiner(" OR ", "(", ")").setEmptyValue("FALSE");
        for (UniqueIndex index : indexes) {
            List<Optional<String>> parts = index.parts().stream()
                    .map(part -> clash(part, values, present))
                    .toList();
            if (parts.stream().allMatch(Optional::isPresent)) {
                any.add(parts.stream().map(Optional::orElseThrow).collect(joining(" AND ")));
            }
        }
        return select(any + (present == null ? "" : " AND NOT " + where(present)), shown, List.of());
    }

    /** The keys of the rows that meet a condition, up to a limit, from after this one. */
    List<List<String>> keysWhere(String condition, @Nullable List<String> after, int limit) {
        String names = key.stream().map(TargetColumn::quoted).collect(joining(","));
        return target
                .rows("SELECT %s FROM %s WHERE %s%s ORDER BY %s LIMIT %d FOR UPDATE"
                        .formatted(
                                key.stream().map(ValueSql::literal).collect(joining(",")),
                                DdlRewriter.quoted(name),
                                condition,
                                after == null ? "" : " AND (" + names + ")>(" + String.join(",", after) + ")",
                                names,
                                limit))
                .stream()
                .map(this::keyIn)
                .toList();
    }

    List<State> states(List<TargetColumn> columns, List<List<String>> keys) {
        return states((sql, action) -> target.rows(sql + " FOR UPDATE").forEach(action), name, columns, keys);
    }

    /** The same of a table with these columns on another server. */
    List<State> states(QueryRunner server, QualifiedName table, List<TargetColumn> columns, List<List<String>> keys) {
        var all = new ArrayList<State>();
        for (List<List<String>> some : Lists.partition(keys, KEYS_IN_A_QUERY)) {
            var states = new ArrayList<>(Collections.nCopies(some.size(), State.NONE));
            List<String> conditions = some.stream().map(this::where).toList();
            // Under a collation, several spellings of a key find one row.
            server.forEachRow(
                    "SELECT CONCAT(%s), %s, %s FROM %s WHERE %s"
                            .formatted(
                                    String.join(",", conditions),
                                    ValueSql.digest(columns),
                                    version(),
                                    DdlRewriter.quoted(table),
                                    String.join(" OR ", conditions)),
                    row -> {
                        var state = new State(TargetConnection.cell(row, 1), ValueSql.age(row.get(2)));
                        String matches = TargetConnection.cell(row, 0);
                        for (int i = matches.indexOf('1'); i >= 0; i = matches.indexOf('1', i + 1)) {
                            states.set(i, state);
                        }
                    });
            all.addAll(states);
        }
        return all;
    }

    String deleting(List<String> values) {
        return "DELETE FROM " + DdlRewriter.quoted(name) + " WHERE " + where(values);
    }

    /** @param present null for an insert */
    String writing(Map<String, String> values, @Nullable List<String> present) {
        String assignments = values.entrySet().stream()
                .map(each -> DdlRewriter.quoted(each.getKey()) + "=" + each.getValue())
                .collect(joining(",", DdlRewriter.quoted(name) + " SET ", ""));
        return present == null ? "INSERT INTO " + assignments : "UPDATE " + assignments + " WHERE " + where(present);
    }

    /** Why the rule cannot tell which of this table's rows is the newest, if it is to. */
    Optional<String> lackOfVersions() {
        TargetColumn column = defined.get(rule.column());
        return rule.resolve() != ConflictRule.Resolve.NEWEST || (column != null && ValueSql.tellsAge(column))
                ? Optional.empty()
                : Optional.of(
                        "%s has no column %s that holds a time or a number, so conflicts.resolve cannot tell which row is the newest."
                                .formatted(SqlText.shown(name), rule.column()));
    }

    private String version() {
        lackOfVersions().ifPresent(why -> {
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED, why + " Add that column at both sites, or choose another rule.");
        });
        return rule.column().isEmpty()
                ? "NULL"
                : requireNonNull(defined.get(rule.column())).quoted();
    }

    private Optional<String> clash(
            UniqueIndex.KeyPart part, Function<String, @Nullable String> values, @Nullable List<String> present) {
        if (part.column().isEmpty()) {
            return Optional.empty();
        }
        String column = DdlRewriter.quoted(part.column());
        return Optional.ofNullable(values.apply(part.column()))
                .or(() -> Optional.ofNullable(present)
                        .map(own -> "(SELECT %s FROM %s own WHERE %s FOR UPDATE)"
                                .formatted(column, DdlRewriter.quoted(name), where(own))))
                .map(value -> part.prefix().isEmpty()
                        ? column + "=" + value
                        : "LEFT(%s,%s)=LEFT(%s,%2$s)".formatted(column, part.prefix(), value));
    }

    private List<Found> select(String condition, List<TargetColumn> shown, List<String> expressions) {
        var list = new ArrayList<String>();
        key.forEach(column -> list.add(ValueSql.literal(column)));
        list.add(version());
        shown.forEach(column -> list.add(ValueSql.shown(column)));
        list.addAll(expressions);
        int first = key.size() + 1;
        return target
                .rows("SELECT %s FROM %s WHERE %s FOR UPDATE"
                        .formatted(String.join(",", list), DdlRewriter.quoted(name), condition))
                .stream()
                .map(row -> new Found(
                        keyIn(row),
                        ValueSql.age(row.get(key.size())),
                        ConflictTable.json(shown, row.subList(first, first + shown.size())),
                        row.subList(first + shown.size(), row.size())))
                .toList();
    }

    private List<String> keyIn(List<@Nullable String> row) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> TargetConnection.cell(row, i))
                .toList();
    }
}
