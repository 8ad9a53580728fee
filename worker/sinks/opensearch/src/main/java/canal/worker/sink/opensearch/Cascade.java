package canal.worker.sink.opensearch;

import static java.util.stream.Collectors.groupingBy;

import canal.worker.change.CascadePlan;
import canal.worker.change.CascadePlan.Link;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.ForeignKeyReference.Action;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Carries out in the copies what foreign keys did in the source with no trace in the log.
 *
 * <p>Unlike {@link canal.worker.sink.cascade.CascadeWalk}, it changes children before their parents. There is no
 * transaction to roll back here, and in this order a cascade that was cut short is finished by running it again.
 */
final class Cascade {
    private static final int PAGE_ROWS = 500;

    /** No server goes deeper. It ends a cycle of rows. */
    private static final int MAX_DEPTH = 30;

    /**
     * What happens to some rows of a table. Columns are in lower case.
     *
     * @param rows the values before, of those columns that are known
     * @param values the new ones, or none for a delete
     * @param unseen whether each stands for all rows with its values, in a table that has no copy
     * @param updated the tables that the cascade has updated on its way here, which a server does not update again
     */
    private record Effect(
            TableName table,
            List<Row> rows,
            Map<String, String> values,
            boolean unseen,
            List<TableName> updated,
            int depth) {}

    private final CascadePlan plan;
    private final Tables tables;
    private final BiPredicate<Table, Row> foreign;
    private final Runnable onProgress;
    private final Consumer<String> onDeadEnd;

    /** The rows on the way to the present level, which must not be followed again. */
    private final Set<List<String>> path = new HashSet<>();

    /**
     * @param foreign tells the rows of other sources
     * @param onProgress may send the pending writes
     * @param onDeadEnd is told of a branch that cannot be followed, and why. If it returns, the others are followed
     */
    Cascade(
            CascadePlan plan,
            Tables tables,
            BiPredicate<Table, Row> foreign,
            Runnable onProgress,
            Consumer<String> onDeadEnd) {
        this.foreign = foreign;
        this.plan = plan;
        this.tables = tables;
        this.onProgress = onProgress;
        this.onDeadEnd = onDeadEnd;
    }

    void deleted(List<Row> rows) {
        follow(new Effect(plan.table(), rows, Map.of(), false, List.of(), 0));
    }

    /** @param set the referenced columns that the update may have changed */
    void updated(Row before, Row set) {
        var changed = new HashMap<>(set.fields());
        changed.entrySet()
                .removeIf(each ->
                        before.has(each.getKey()) && before.get(each.getKey()).equals(each.getValue()));
        if (!changed.isEmpty()) {
            follow(new Effect(plan.table(), List.of(before), changed, false, List.of(plan.table()), 0));
        }
    }

    /** A row's values under the names that foreign keys use. */
    static Row byColumn(Row row, Shape shape) {
        var values = new HashMap<String, String>();
        shape.fields().forEach(field -> values.put(Alteration.folded(field.column()), row.get(field.name())));
        return new Row(values);
    }

    private void follow(Effect effect) {
        for (Link link : effect.depth() < MAX_DEPTH && !effect.rows().isEmpty() ? setOff(effect) : List.<Link>of()) {
            Set<String> known = effect.rows().getFirst().fields().keySet();
            if (effect.unseen() && !link.parentColumns().containsAll(known)) {
                deadEnd(
                        link,
                        "%s is not captured, so nothing says which of its rows were changed".formatted(link.parent()));
            } else if (!effect.unseen()
                    && !effect.rows().stream()
                            .allMatch(row -> link.parentColumns().stream().allMatch(row::has))) {
                deadEnd(
                        link,
                        "neither the log nor the index has %s of %s, which needs binlog_row_image=FULL and no rule in tables.columns against it"
                                .formatted(String.join(", ", link.parentColumns()), link.parent()));
            } else {
                change(link, effect);
            }
        }
    }

    private List<Link> setOff(Effect effect) {
        return plan.from(effect.table()).stream()
                .filter(link -> effect.values().isEmpty()
                        ? link.onDelete() != Action.RESTRICT
                        : link.onUpdate() != Action.RESTRICT
                                && !effect.updated().contains(link.child())
                                && !Collections.disjoint(
                                        link.parentColumns(), effect.values().keySet()))
                .toList();
    }

    private void change(Link link, Effect parents) {
        Map<String, String> values = passedOn(link, parents);
        List<TableName> updated = values.isEmpty()
                ? parents.updated()
                : Stream.concat(parents.updated().stream(), Stream.of(link.child()))
                        .toList();
        List<Row> referring = parents.rows().stream()
                .map(row -> referringTo(row, link))
                .filter(row -> !row.fields().containsValue(Json.NULL))
                .toList();
        if (!link.captured() || (!values.isEmpty() && link.leftOut().containsAll(values.keySet()))) {
            follow(new Effect(link.child(), referring, values, true, updated, parents.depth() + 1));
            return;
        }
        Table table = tables.find(link.child()).orElse(null);
        if (table == null || referring.isEmpty()) {
            return;
        }
        if (link.columns().stream()
                .anyMatch(column -> table.shape().column(column).isEmpty())) {
            deadEnd(
                    link,
                    "the index %s lacks a column of that key, which is newer than the index or is left out by tables.columns"
                            .formatted(table.index().concrete()));
            return;
        }
        var pages = new Pages<Row>(
                PAGE_ROWS,
                Row::weight,
                page -> apply(
                        table, page, new Effect(link.child(), List.of(), values, false, updated, parents.depth() + 1)));
        children(table, link, referring, pages::add);
        pages.finish();
    }

    private void children(Table table, Link link, List<Row> referring, Consumer<Row> found) {
        List<String> columns = List.copyOf(referring.getFirst().fields().keySet());
        List<Field> fields = fieldsOf(table, columns);
        List<Field> wholeKey = fieldsOf(table, link.columns());
        Map<List<String>, List<List<String>>> tuples = referring.stream()
                .map(row -> columns.stream().map(row::get).toList())
                .collect(groupingBy(tuple -> Table.folded(fields, tuple)));
        table.find(fields, tuples.values().stream().flatMap(List::stream).toList(), row -> {
            List<String> own = row.get(fields);
            // A row with a null in any column of its foreign key has no parent.
            if (!row.get(wholeKey).contains(Json.NULL)
                    && !foreign.test(table, row)
                    && tuples.getOrDefault(Table.folded(fields, own), List.of()).stream()
                            .anyMatch(tuple -> tables.match(table, fields, tuple, own))) {
                found.accept(row);
            }
        });
    }

    private void apply(Table table, List<Row> page, Effect effect) {
        Function<Row, List<String>> identity =
                row -> List.of(table.index().name(), table.hasKey() ? table.idOf(row) : row.json());
        List<Row> fresh =
                page.stream().filter(row -> path.add(identity.apply(row))).toList();
        follow(new Effect(
                effect.table(),
                fresh.stream().map(row -> byColumn(row, table.shape())).toList(),
                effect.values(),
                false,
                effect.updated(),
                effect.depth()));
        fresh.forEach(row -> path.remove(identity.apply(row)));
        var changed = new HashMap<String, String>();
        effect.values()
                .forEach((column, value) ->
                        table.shape().column(column).ifPresent(field -> changed.put(field.name(), value)));
        page.forEach(table::expect);
        for (Row found : page) {
            // Another branch may have changed it since it was found.
            table.get(found).ifPresent(row -> {
                table.remove(row);
                if (!effect.values().isEmpty()) {
                    table.add(row.with(new Row(changed)), null);
                }
            });
            onProgress.run();
        }
    }

    private static Map<String, String> passedOn(Link link, Effect effect) {
        Action action = effect.values().isEmpty() ? link.onDelete() : link.onUpdate();
        var values = new HashMap<String, String>();
        for (int i = 0; i < link.columns().size(); i++) {
            String value = action == Action.SET_NULL
                    ? Json.NULL
                    : effect.values().get(link.parentColumns().get(i));
            if (value != null) {
                values.put(link.columns().get(i), value);
            }
        }
        return values;
    }

    /** The values that a child of this row has, as far as they are known. */
    private static Row referringTo(Row parent, Link link) {
        var values = new LinkedHashMap<String, String>();
        for (int i = 0; i < link.columns().size(); i++) {
            if (parent.has(link.parentColumns().get(i))) {
                values.put(
                        link.columns().get(i), parent.get(link.parentColumns().get(i)));
            }
        }
        return new Row(values);
    }

    private static List<Field> fieldsOf(Table table, List<String> columns) {
        return columns.stream()
                .map(column -> table.shape().column(column).orElseThrow())
                .toList();
    }

    private void deadEnd(Link link, String why) {
        onDeadEnd.accept("the foreign key %s of %s, and %s".formatted(link.name(), link.child(), why));
    }
}
