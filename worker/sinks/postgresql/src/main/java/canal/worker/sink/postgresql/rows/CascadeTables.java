package canal.worker.sink.postgresql.rows;

import static canal.worker.sink.postgresql.server.TargetConnection.cell;
import static java.util.stream.Collectors.joining;

import canal.worker.schema.TableName;
import canal.worker.sink.cascade.CascadeTarget;
import canal.worker.sink.cascade.RowMatch;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.sink.postgresql.server.TargetTables;
import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The target's tables as one row's cascade sees them. A value is text, as PostgreSQL reads it.
 *
 * @param micros when the parent was changed
 * @param onDeadEnd is told why some rows cannot be judged. If it returns, they are left alone
 */
record CascadeTables(
        TargetConnection target,
        TargetTables tables,
        PendingTables pending,
        Mapping mapping,
        SourceQueries source,
        long micros,
        Consumer<String> onDeadEnd)
        implements CascadeTarget<String> {
    private static final String OWN_INDEX = "canal_cascade_";

    /** The rows that a match means, by the values that the target has for them. */
    private record Found(
            TargetTable table, List<TargetColumn> columns, List<List<@Nullable String>> tuples, String condition) {
        Match match(Match.Kind kind) {
            var all = new BitSet();
            all.set(0, columns.size());
            return new Match(kind, all, condition);
        }
    }

    @Override
    public List<List<@Nullable String>> read(
            RowMatch<String> rows, List<String> columns, Map<String, @Nullable String> unlessHolding, int limit) {
        return find(rows)
                .map(found -> {
                    IntFunction<String> stored = i -> "t."
                            + column(rows.table(), found.table(), columns.get(i))
                                    .quoted();
                    String holding = unlessHolding.entrySet().stream()
                            .map(each -> "t.%s IS NOT DISTINCT FROM %s"
                                    .formatted(
                                            column(rows.table(), found.table(), each.getKey())
                                                    .quoted(),
                                            Sql.literal(each.getValue())))
                            .collect(joining(" AND "));
                    return writer(found, List.of())
                            .select(
                                    found.match(Match.Kind.REFERENCE),
                                    edits(found, List.of()),
                                    _ -> IntStream.range(0, columns.size())
                                            .mapToObj(stored)
                                            .collect(joining(", ")),
                                    (holding.isEmpty() ? "" : "AND NOT (" + holding + ")") + " LIMIT " + limit);
                })
                .orElse(List.of());
    }

    @Override
    public void delete(RowMatch<String> rows) {
        find(rows)
                .ifPresent(found -> writer(found, List.of())
                        .delete(found.match(Match.Kind.REFERENCE), edits(found, List.of()), TargetConnection.ANY));
    }

    @Override
    public void update(RowMatch<String> rows, Map<String, @Nullable String> values) {
        find(rows).ifPresent(found -> {
            List<TargetColumn> set = values.keySet().stream()
                    .map(name -> column(rows.table(), found.table(), name))
                    .toList();
            Match match = found.match(Match.Kind.REFERENCE);
            writer(found, set)
                    .update(
                            match,
                            edits(found, new ArrayList<>(values.values())),
                            match.columns(),
                            TargetConnection.ANY);
        });
    }

    /** Empty if no row can match, as when the table has had none yet. */
    private Optional<Found> find(RowMatch<String> rows) {
        pending.flush(mapping.names().table(rows.table()));
        return tables.findUnlessNeverFilled(mapping.names().table(rows.table()))
                .map(table -> {
                    List<TargetColumn> columns = rows.columns().stream()
                            .map(name -> column(rows.table(), table, name))
                            .toList();
                    String condition = rows.notNull().stream()
                            .map(name -> " AND t."
                                    + column(rows.table(), table, name).quoted() + " IS NOT NULL")
                            .collect(joining());
                    var found = new Found(
                            table, columns, rows.tuples().stream().distinct().toList(), condition);
                    ensureIndex(found);
                    return columns.stream().anyMatch(TargetColumn::isText) ? byCollation(rows, found) : found;
                })
                .filter(found -> !found.tuples().isEmpty());
    }

    /** A child may spell its parent's key in another case. Such a one is rare, so the source is asked about each. */
    private Found byCollation(RowMatch<String> rows, Found wanted) {
        List<TargetColumn> columns = wanted.columns();
        String stored = columns.stream().map(column -> "t." + column.quoted()).collect(joining(", "));
        var tuples = new ArrayList<List<@Nullable String>>();
        for (List<@Nullable String> row : writer(wanted, List.of())
                .select(
                        wanted.match(Match.Kind.RESEMBLANCE),
                        edits(wanted, List.of()),
                        _ -> "DISTINCT " + stored + ", v.n",
                        "")) {
            List<@Nullable String> tuple = wanted.tuples().get(Integer.parseInt(cell(row, columns.size())));
            if (IntStream.range(0, columns.size())
                    .allMatch(i -> !columns.get(i).isText()
                            || Objects.equals(row.get(i), tuple.get(i))
                            || areEqual(rows.table(), rows.columns().get(i), cell(row, i), cell(tuple, i)))) {
                tuples.add(row.subList(0, columns.size()));
            }
        }
        return new Found(wanted.table(), columns, tuples.stream().distinct().toList(), wanted.condition());
    }

    private boolean areEqual(TableName table, String column, String one, String other) {
        Optional<Boolean> equal = source.areEqual(table, column, one, other);
        if (equal.isEmpty()) {
            onDeadEnd.accept(
                    "%s of %s, which the source no longer has, so its collation is not known".formatted(column, table));
        }
        return equal.orElse(false);
    }

    /** InnoDB has an index for each foreign key. Without one here, each cascade would scan the table. */
    private void ensureIndex(Found found) {
        TargetTable table = found.table();
        if (found.columns().isEmpty() || !table.has(TargetTable.Trait.OWNED)) {
            return;
        }
        TargetColumn first = found.columns().getFirst();
        String name = OWN_INDEX
                + Hashing.sha256()
                        .hashString(table.id() + " " + first.name(), StandardCharsets.UTF_8)
                        .toString()
                        .substring(0, 16);
        if (table.indexes().stream()
                .noneMatch(index -> index.name().equals(name)
                        || (!first.isText() && index.columns().getFirst().equals(first.name())))) {
            target.execute("CREATE INDEX %s ON %s (%s)"
                    .formatted(
                            name,
                            table.quoted(),
                            found.columns().stream()
                                    .map(column ->
                                            column.isText() ? TableWriter.folded(column.quoted()) : column.quoted())
                                    .collect(joining(", "))));
            tables.forget();
        }
    }

    private TableWriter writer(Found found, List<TargetColumn> set) {
        return new TableWriter(
                target,
                found.table(),
                Stream.concat(found.columns().stream(), set.stream()).toList(),
                mapping);
    }

    private List<Edit> edits(Found found, List<@Nullable String> values) {
        return found.tuples().stream()
                .map(tuple -> {
                    var cells = new ArrayList<@Nullable String>(tuple);
                    cells.addAll(values);
                    return new Edit(Row.of(cells), micros);
                })
                .toList();
    }

    private TargetColumn column(TableName origin, TargetTable table, String name) {
        return table.require(mapping.names().column(origin, name));
    }
}
