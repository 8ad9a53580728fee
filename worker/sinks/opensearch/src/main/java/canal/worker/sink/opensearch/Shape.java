package canal.worker.sink.opensearch;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import canal.worker.schema.TableTraits;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One version of a table, as consumers get it.
 *
 * @param key the names of the fields that tell its rows apart, or none
 */
record Shape(TableName table, List<Field> fields, List<String> key) {
    static Shape of(TableLayout layout) {
        List<Field> fields = layout.columns().stream()
                .filter(Column::delivered)
                .map(column -> Field.of(column, layout))
                .toList();
        var names = new HashSet<String>();
        for (Field field : fields) {
            if (!names.add(field.name())) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "Two columns of %s would both become the field %s. Exclude one in spec.tables.columns."
                                .formatted(layout.name(), field.name()));
            }
        }
        return new Shape(
                layout.name(),
                fields,
                keyOf(layout).stream()
                        .map(column -> Field.nameOf(column.name()))
                        .toList());
    }

    /** The primary key or a unique one that stands in for it, if consumers get all of it. */
    static List<Column> keyOf(TableLayout layout) {
        TableTraits.UniqueKey unique = layout.traits().uniqueKey();
        List<Column> key = layout.columns().stream()
                .filter(Column::isKey)
                .sorted(Comparator.comparingInt(Column::keyPosition))
                .toList();
        if (key.isEmpty() && unique != null) {
            key = unique.columns().stream()
                    .flatMap(name -> layout.columns().stream()
                            .filter(column -> column.name().equalsIgnoreCase(name)))
                    .toList();
        }
        boolean usable = key.stream()
                .allMatch(column -> column.delivered() && !layout.rules().hasBlurred(column.name()));
        return usable ? key : List.of();
    }

    Optional<Field> column(String name) {
        return fields.stream()
                .filter(field -> field.column().equalsIgnoreCase(name))
                .findFirst();
    }

    List<Field> keyFields() {
        return key.stream()
                .flatMap(name -> fields.stream().filter(field -> field.name().equals(name)))
                .toList();
    }

    /** Sources do not always know the order of a key's columns, and ids must not change for that. */
    Shape withKeyOrderOf(Shape earlier) {
        return Set.copyOf(key).equals(Set.copyOf(earlier.key)) ? new Shape(table, fields, earlier.key) : this;
    }

    /** One that takes the rows of both, where it can. */
    Shape with(List<Field> others) {
        var all = new LinkedHashMap<String, Field>();
        Stream.concat(fields.stream(), others.stream())
                .forEach(field -> all.merge(
                        Alteration.folded(field.column()), field, (own, other) -> other.widens(own) ? other : own));
        return new Shape(table, List.copyOf(all.values()), key);
    }

    ObjectNode properties(boolean hidden) {
        ObjectNode properties = Json.object();
        fields.forEach(field -> properties.set(
                field.name(),
                hidden ? field.mapping().lookedUp() : field.mapping().searched()));
        return properties;
    }
}
