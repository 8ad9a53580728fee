package canal.worker.sink.postgresql.ddl;

import canal.worker.filter.ChangeSelection;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.DefaultClause;
import canal.worker.sink.postgresql.mapping.DefaultValues;
import canal.worker.sink.postgresql.mapping.SourceType;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.mapping.TargetNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Works out an ALTER's step from the table's definitions before and after. The clauses only say which column is which. */
final class AlterPlanner {
    /** One definition, with the rules that hold for it. */
    record Version(TableDefinition table, Predicate<String> delivered, Predicate<String> unmasked) {
        Version(TableDefinition table, ChangeSelection rules) {
            this(table, rules.columns().of(table.name()), rules.columns().shownAsTheyAre(table.name()));
        }

        TableShape shape() {
            return TableShape.of(table, delivered);
        }

        Optional<ColumnDefinition> column(String name) {
            return table.columns().stream()
                    .filter(column -> column.name().equalsIgnoreCase(name))
                    .findFirst();
        }
    }

    private final Version before;
    private final Version after;
    private final TargetNames names;
    private final Fills fills;

    /** The old name for each new one that a clause gives. */
    private final Map<String, String> origins = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** The old names that a clause drops or gives up. */
    private final Set<String> vacated = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    private final Map<String, @Nullable DefaultClause> defaults = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> restated = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    AlterPlanner(Version before, Version after, List<DdlClause> clauses, TargetNames names, Fills fills) {
        this.before = before;
        this.after = after;
        this.names = names;
        this.fills = fills;
        for (DdlClause clause : clauses) {
            switch (clause) {
                case DdlClause.AddColumn add ->
                    defaults.putIfAbsent(add.column().name(), add.column().defaultValue());
                case DdlClause.DropColumn drop -> vacated.add(drop.name());
                case DdlClause.RenameColumn rename -> move(rename.from(), rename.to());
                case DdlClause.ChangeColumn change -> {
                    move(change.from(), change.column().name());
                    restated.add(change.column().name());
                }
                default -> {}
            }
        }
    }

    private void move(String from, String to) {
        if (before.column(from).isPresent()) {
            vacated.add(from);
            origins.put(to, from);
        }
    }

    Step.Alter plan() {
        var renamed = new LinkedHashMap<String, String>();
        var changed = new LinkedHashMap<String, ColumnChange>();
        var added = new ArrayList<Step.Added>();
        var kept = new HashSet<String>();
        for (ColumnDefinition column : after.table().columns()) {
            if (!after.delivered().test(column.name())) {
                continue;
            }
            String name = names.column(after.table().name(), column.name());
            Optional<ColumnDefinition> origin = originOf(column.name());
            ColumnDefinition old =
                    origin.filter(each -> before.delivered().test(each.name())).orElse(null);
            if (old == null) {
                added.add(new Step.Added(
                        name,
                        SourceType.of(column),
                        origin.isEmpty() ? fillOf(column).orElse(null) : null));
                continue;
            }
            kept.add(old.name());
            if (!oldName(old).equals(name)) {
                renamed.put(oldName(old), name);
            }
            if (restated.contains(column.name()) || differs(old, column)) {
                changed.put(
                        name,
                        new ColumnChange(old, column, !after.unmasked().test(column.name()), fills.zoneSeconds()));
            }
        }
        List<String> dropped = before.table().columns().stream()
                .filter(old -> before.delivered().test(old.name()) && !kept.contains(old.name()))
                .map(this::oldName)
                .toList();
        return new Step.Alter(after.shape(), dropped, renamed, changed, added, hasOtherKey());
    }

    /** The default of a masked column is not what the target must get, unless it is NULL. */
    private Optional<DefaultValues.Value> fillOf(ColumnDefinition column) {
        return fills.of(column, defaults.get(column.name()))
                .filter(fill -> fill.text() == null || after.unmasked().test(column.name()));
    }

    private Optional<ColumnDefinition> originOf(String name) {
        String origin = origins.get(name);
        return origin == null && vacated.contains(name)
                ? Optional.empty()
                : before.column(origin == null ? name : origin);
    }

    private boolean hasOtherKey() {
        return !keyOf(after.shape()).stream()
                .map(name -> originOf(name).map(ColumnDefinition::name).orElse(""))
                .toList()
                .equals(keyOf(before.shape()));
    }

    private String oldName(ColumnDefinition column) {
        return names.column(before.table().name(), column.name());
    }

    private static List<String> keyOf(TableShape shape) {
        return shape.key().stream().map(i -> shape.fields().get(i).name()).toList();
    }

    private static boolean differs(ColumnDefinition one, ColumnDefinition other) {
        return !one.type().equals(other.type())
                || !Objects.equals(one.charset(), other.charset())
                || one.nullability() != other.nullability();
    }
}
