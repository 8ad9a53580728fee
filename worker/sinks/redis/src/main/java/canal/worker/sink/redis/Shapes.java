package canal.worker.sink.redis;

import canal.worker.row.Column;
import canal.worker.row.TableLayout;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableTraits;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeyRules;
import canal.worker.sink.redis.key.TableShape;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Makes a table's shape, from its rows' layout or from its definition. Both throw a problem if a rule does not fit it. */
final class Shapes {
    private Shapes() {}

    static TableShape of(TableLayout layout, KeyRules rules) {
        List<Field> fields = layout.columns().stream()
                .filter(Column::delivered)
                .map(column -> Field.of(
                        column.name(),
                        column.spelling(),
                        column.format().charset().isBinary()
                                ? null
                                : column.format().charset().name(),
                        column.nullable(),
                        column.defaultValue()))
                .toList();
        List<String> key = layout.columns().stream()
                .filter(Column::isKey)
                .sorted(Comparator.comparingInt(Column::keyPosition))
                .map(Column::name)
                .toList();
        List<String> identity = identity(key, layout.traits(), fields);
        return rules.shapeOf(
                layout.name(), fields, identity.stream().anyMatch(layout.rules()::hasBlurred) ? List.of() : identity);
    }

    static TableShape of(TableDefinition table, Predicate<String> delivered, KeyRules rules) {
        List<Field> fields = fields(table, delivered);
        List<String> key = table.columns().stream()
                .filter(ColumnDefinition::key)
                .sorted(Comparator.comparingInt(ColumnDefinition::keyPosition))
                .map(ColumnDefinition::name)
                .toList();
        return rules.shapeOf(table.name(), fields, identity(key, table.options().traits(), fields));
    }

    static List<Field> fields(TableDefinition table, Predicate<String> delivered) {
        return table.columns().stream()
                .filter(column -> delivered.test(column.name()))
                .map(Shapes::field)
                .toList();
    }

    static Field field(ColumnDefinition column) {
        return Field.of(
                column.name(),
                column.type(),
                column.charset(),
                column.nullability() != Nullability.NOT_NULL,
                column.defaultValue());
    }

    /** Empty unless all of it is delivered. */
    private static List<String> identity(List<String> primaryKey, TableTraits traits, List<Field> fields) {
        List<String> key = primaryKey.isEmpty() && traits.uniqueKey() != null
                ? traits.uniqueKey().columns()
                : primaryKey;
        List<String> delivered = key.stream()
                .flatMap(name -> fields.stream().map(Field::name).filter(name::equalsIgnoreCase))
                .toList();
        return delivered.size() == key.size() ? delivered : List.of();
    }
}
