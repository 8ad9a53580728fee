package canal.worker.sink.opensearch;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import canal.api.IndexSpec;
import canal.worker.bytes.MemoryBudget;
import canal.worker.format.typed.ValueKind;
import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Makes the documents of some root rows, with one search for each join. */
final class Assembly {
    /** The rows do not fit in memory together. */
    static final class TooLargeException extends RuntimeException {
        TooLargeException() {
            super(null, null, false, false);
        }
    }

    private final Part root;
    private final Tables tables;

    /** By part, and by the folded values that they are joined on. */
    private final Map<Integer, Map<List<String>, List<Row>>> joined = new HashMap<>();

    private long room = maxBytes();

    /** @throws TooLargeException if they have too many joined rows */
    Assembly(Part root, List<Row> rows, Tables tables) {
        this.root = root;
        this.tables = tables;
        load(root, rows);
    }

    static long maxBytes() {
        return MemoryBudget.current().bytes() / 8;
    }

    /** @throws TooLargeException if it repeats joined rows too often */
    ByteBuffer document(Row row) {
        long before = room;
        try {
            room = maxBytes();
            return new Row(members(root, row)).bytes();
        } finally {
            room = before;
        }
    }

    private void load(Part parent, List<Row> parents) {
        for (Part part : parent.children()) {
            Table table = part.table();
            if (table == null || parents.isEmpty()) {
                continue;
            }
            var rows = new ArrayList<Row>();
            Set<String> needed = neededOf(part, table);
            table.find(
                    part.link(),
                    parents.stream().map(row -> row.get(part.parentLink())).collect(toSet()),
                    row -> {
                        var kept = new Row(new HashMap<>(Maps.filterKeys(row.fields(), needed::contains)));
                        spend(kept.weight());
                        rows.add(kept);
                    });
            rows.sort(order(table.shape()));
            joined.put(
                    part.number(),
                    rows.stream().collect(groupingBy(row -> Table.folded(part.link(), row.get(part.link())))));
            load(part, rows);
        }
    }

    private Map<String, String> members(Part part, Row row) {
        var members = new LinkedHashMap<String, String>();
        part.fields().forEach((name, field) -> {
            members.put(name, row.get(field.name()));
            spend(name.length() + (long) row.get(field.name()).length());
        });
        for (Part child : part.children()) {
            IndexSpec.Join join = Objects.requireNonNull(child.join());
            Stream<Map<String, String>> found =
                    matches(child, row).limit(join.many() ? Long.MAX_VALUE : 1).map(each -> members(child, each));
            if (!child.embedsFields()) {
                Stream<String> objects = found.map(each -> new Row(each).json());
                members.put(
                        join.name(),
                        join.many()
                                ? objects.collect(joining(",", "[", "]"))
                                : objects.findFirst().orElse(Json.NULL));
            } else {
                List<Map<String, String>> all = found.toList();
                child.names()
                        .forEach(name -> members.put(
                                name, gathered(join, all.stream().map(each -> each.getOrDefault(name, Json.NULL)))));
            }
        }
        return members;
    }

    private static String gathered(IndexSpec.Join join, Stream<String> values) {
        if (!join.many()) {
            return values.findFirst().orElse(Json.NULL);
        }
        List<String> present = values.filter(value -> !value.equals(Json.NULL)).toList();
        if (join.separator() == null) {
            return "[" + String.join(",", present) + "]";
        }
        return present.isEmpty()
                ? Json.NULL
                : Json.quote(present.stream().map(Json::unquote).collect(joining(join.separator())));
    }

    private Stream<Row> matches(Part part, Row parent) {
        Table table = part.table();
        if (table == null) {
            return Stream.empty();
        }
        List<String> values = parent.get(part.parentLink());
        return joined
                .getOrDefault(part.number(), Map.of())
                .getOrDefault(Table.folded(part.link(), values), List.of())
                .stream()
                .filter(row -> tables.match(table, part.link(), values, row.get(part.link())));
    }

    private static Set<String> neededOf(Part part, Table table) {
        return Stream.of(
                        part.fields().values().stream(),
                        part.link().stream(),
                        part.children().stream().flatMap(child -> child.parentLink().stream()),
                        table.shape().keyFields().stream())
                .flatMap(fields -> fields)
                .map(Field::name)
                .collect(toSet());
    }

    /** By key, or with none by all columns. Text is in the order of its characters. */
    private static Comparator<Row> order(Shape shape) {
        Comparator<Row> order = (_, _) -> 0;
        for (Field field : shape.key().isEmpty() ? shape.fields() : shape.keyFields()) {
            Comparator<String> values = field.kind() == ValueKind.INTEGER || field.kind() == ValueKind.DECIMAL
                    ? Comparator.comparing(BigDecimal::new)
                    : Comparator.naturalOrder();
            order = order.thenComparing(
                    row -> Optional.of(row.get(field.name()))
                            .filter(value -> !value.equals(Json.NULL))
                            .map(Json::unquote),
                    Comparators.emptiesFirst(values));
        }
        return order;
    }

    private void spend(long bytes) {
        room -= bytes;
        if (room < 0) {
            throw new TooLargeException();
        }
    }
}
