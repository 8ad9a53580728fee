package canal.worker.schema;

import canal.worker.schema.ColumnOrder.Kept;
import canal.worker.schema.ColumnOrder.Slot;
import canal.worker.schema.ColumnOrder.Stated;
import canal.worker.schema.sql.ColumnClause.Attribute;
import canal.worker.schema.sql.DdlClause;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table's DDL says beyond its columns' types and its primary key. Debezium's messages depend on it.
 *
 * @param uniqueKey of a table with no primary key: its first unique key whose columns are all NOT NULL
 * @param booleans the columns that logged DDL has declared as BOOLEAN. The server itself keeps only tinyint(1)
 */
public record TableTraits(@Nullable UniqueKey uniqueKey, List<String> booleans) {
    public static final TableTraits NONE = new TableTraits(null, List.of());

    public record UniqueKey(String name, List<String> columns) {}

    /** Shares the empty one, which nearly every table has. */
    static TableTraits of(@Nullable UniqueKey uniqueKey, List<String> booleans) {
        return uniqueKey == null && booleans.isEmpty() ? NONE : new TableTraits(uniqueKey, booleans);
    }

    /** The first of the candidates that can stand in for a missing primary key. */
    static @Nullable UniqueKey firstUsable(Stream<UniqueKey> candidates, List<ColumnDefinition> columns) {
        if (columns.stream().anyMatch(ColumnDefinition::key)) {
            return null;
        }
        return candidates
                .filter(key ->
                        !key.columns().isEmpty() && key.columns().stream().allMatch(name -> isNotNull(name, columns)))
                .findFirst()
                .orElse(null);
    }

    /** After a CREATE or ALTER with these clauses, which has given the table these slots and columns. */
    TableTraits after(List<DdlClause> clauses, List<Slot> slots, List<ColumnDefinition> columns) {
        var candidates = new ArrayList<UniqueKey>();
        if (uniqueKey != null && !isDropped(uniqueKey, clauses)) {
            candidates.add(new UniqueKey(
                    uniqueKey.name(),
                    uniqueKey.columns().stream().map(old -> newName(old, slots)).toList()));
        }
        for (Slot slot : slots) {
            if (slot instanceof Stated stated
                    && (stated.column().has(Attribute.UNIQUE) || stated.column().has(Attribute.SERIAL))) {
                candidates.add(new UniqueKey(slot.name(), List.of(slot.name())));
            }
        }
        for (DdlClause clause : clauses) {
            if (clause instanceof DdlClause.AddIndex index
                    && index.unique()
                    && !index.columns().isEmpty()) {
                candidates.add(new UniqueKey(
                        Objects.requireNonNullElse(index.name(), index.columns().getFirst()), index.columns()));
            }
        }
        return of(
                firstUsable(candidates.stream(), columns),
                slots.stream().filter(this::isBoolean).map(Slot::name).toList());
    }

    /** Before an ALTER with these clauses, which may have added the key. */
    TableTraits before(List<DdlClause> clauses) {
        boolean added = clauses.stream()
                .anyMatch(clause -> clause instanceof DdlClause.AddIndex index
                        && uniqueKey != null
                        && folded(index.columns()).equals(folded(uniqueKey.columns())));
        return added ? of(null, booleans) : this;
    }

    private boolean isBoolean(Slot slot) {
        return switch (slot) {
            case Kept kept -> booleans.contains(kept.old().name());
            case Stated stated -> stated.column().has(Attribute.BOOLEAN);
        };
    }

    private static boolean isDropped(UniqueKey key, List<DdlClause> clauses) {
        return clauses.stream()
                .anyMatch(clause ->
                        (clause instanceof DdlClause.DropIndex(String index) && index.equalsIgnoreCase(key.name()))
                                || (clause instanceof DdlClause.DropConstraint(String name)
                                        && name.equalsIgnoreCase(key.name())));
    }

    /** Empty if the column was dropped. */
    private static String newName(String old, List<Slot> slots) {
        return slots.stream()
                .filter(slot -> old.equalsIgnoreCase(slot.origin()))
                .map(Slot::name)
                .findFirst()
                .orElse("");
    }

    private static boolean isNotNull(String name, List<ColumnDefinition> columns) {
        return columns.stream()
                .anyMatch(
                        column -> column.name().equalsIgnoreCase(name) && column.nullability() == Nullability.NOT_NULL);
    }

    private static List<String> folded(List<String> names) {
        return names.stream().map(ColumnOrder::folded).toList();
    }
}
