package canal.worker.sink.shard;

import static canal.worker.sink.shard.ShardDefinition.folded;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.sink.shard.ColumnPlan.Supply;
import canal.worker.sink.shard.ColumnUses.Use;
import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a merged table's columns follow one statement, and updates its {@link MergeState}. It does no I/O.
 *
 * <p>Whatever makes room comes with the first shard: a new column, a wider type. Whatever takes room away waits for the
 * last: a dropped column, a narrower type. So does a new name, and until then the shards that are ahead have an alias.
 */
final class ColumnMerger {
    private static final int MAX_SPARE_NAME = 56;

    private final MergeState state;
    private final Map<Shard, Optional<ShardDefinition>> shards;
    private final Predicate<String> inTarget;
    private final boolean targetComputes;
    private final ColumnUses before;
    private final Map<String, Supply> suppliesBefore = new HashMap<>();

    /** The altered shard's definitions that are in its statement, by the target's column. */
    private final Map<String, ColumnDefinition> stated = new HashMap<>();

    /** The columns that are about to lack values, though every shard may have them. */
    private final Set<String> unfilled = new HashSet<>();

    private final List<String> divergences = new ArrayList<>();
    private boolean needsCopy;

    /**
     * @param shards as they were before the statement. It is changed to what they are afterwards
     * @param inTarget whether the target has a column
     * @param targetComputes whether the target works out generated columns by itself
     */
    ColumnMerger(
            MergeState state,
            Map<Shard, Optional<ShardDefinition>> shards,
            Predicate<String> inTarget,
            boolean targetComputes) {
        this.state = state;
        this.shards = shards;
        this.inTarget = inTarget;
        this.targetComputes = targetComputes;
        this.before = new ColumnUses(shards, state);
        before.columns().forEach(column -> suppliesBefore.put(column, supply(column, before)));
    }

    /** Clauses that say why no table can be right for all shards. */
    List<String> divergences() {
        return divergences;
    }

    /** Whether the log does not say what the altered shard's rows now hold. */
    boolean needsCopy() {
        return needsCopy;
    }

    void depart(Shard shard) {
        shards.remove(shard);
        state.onDeparture(shard);
    }

    void arrive(Shard shard, @Nullable ShardDefinition definition) {
        if (definition != null) {
            compare(shard, definition);
            state.setAliases(shard, aliasesForNew(shard, definition));
        }
        state.onArrival(shard);
        shards.put(shard, Optional.ofNullable(definition));
    }

    void alter(Shard shard, ShardDefinition old, ShardDefinition now, ShardStatement.Alter alter) {
        shards.remove(shard);
        var others = new ColumnUses(shards, state);
        Map<String, String> earlier = state.aliasesOf(shard);
        var columns = new HashMap<String, String>();
        for (ColumnDefinition column : now.columns()) {
            String was = alter.kept().get(folded(column.name()));
            if (was != null) {
                ColumnDefinition previous = old.column(was).orElseThrow();
                String own = earlier.getOrDefault(was, previous.name());
                columns.put(folded(column.name()), keep(shard, own, previous, column, others));
            }
        }
        for (ColumnDefinition column : old.columns()) {
            String own = folded(earlier.getOrDefault(folded(column.name()), column.name()));
            if (columns.values().stream().noneMatch(own::equalsIgnoreCase)) {
                state.retiring().add(own);
                state.fills().remove(own);
            }
        }
        for (ColumnDefinition column : now.columns()) {
            String name = folded(column.name());
            if (!columns.containsKey(name)) {
                Optional<String> fill = fillOf(column, now.isMasked(name))
                        .filter(_ -> !alter.unfilled().contains(name));
                columns.put(name, add(new Use(shard, column), fill, columns.values(), others));
            }
            if (alter.stated().contains(name) && !now.isMasked(name)) {
                stated.put(folded(requireNonNull(columns.get(name))), column);
                needsCopy |= !targetComputes && isGenerated(column);
            }
        }
        columns.entrySet().removeIf(entry -> entry.getKey().equalsIgnoreCase(entry.getValue()));
        state.setAliases(shard, columns);
        shards.put(shard, Optional.of(now));
    }

    /** Call it once, after the statement's effects. */
    List<ColumnPlan> plan() {
        var after = new ColumnUses(shards, state);
        var plans = new ArrayList<ColumnPlan>();
        List<String> dropped = state.retiring().stream()
                .filter(column -> !after.mayBeUsed(column))
                .sorted()
                .toList();
        dropped.stream().map(before::spellingOf).filter(inTarget).forEach(name -> plans.add(ColumnPlan.dropping(name)));
        Map<String, String> renames = renames(after, dropped);
        after.columns()
                .forEach(column -> plan(column, renames.get(column), after).ifPresent(plans::add));

        for (String column : after.columns()) {
            if (after.isUsedByAll(column)) {
                state.fills().remove(column);
                state.retiring().remove(column);
            }
            if (renames.containsKey(column)
                    || (after.isUsedByAll(column)
                            && nameForAll(column, after).isPresent()
                            && after.isCalled(column, column))) {
                state.forget(column);
            }
        }
        dropped.forEach(state::forget);
        state.aliases().values().forEach(own -> own.values().removeIf(column -> renames.containsKey(folded(column))));
        state.aliases().values().removeIf(Map::isEmpty);
        return plans;
    }

    private Optional<ColumnPlan> plan(String column, @Nullable String newName, ColumnUses after) {
        String name = before.columns().contains(column) ? before.spellingOf(column) : after.spellingOf(column);
        ColumnDefinition own = stated.get(column);
        ColumnDefinition was = before.columns().contains(column) ? before.common(column, own, _ -> {}) : null;
        // Shards that differed before the statement are not its fault.
        boolean touched = was == null || !definitionsOf(column, before).containsAll(definitionsOf(column, after));
        ColumnDefinition becomes = after.common(column, own == null ? was : own, touched ? divergences::add : _ -> {});
        if (was != null && definitionsOf(column, before).equals(definitionsOf(column, after))) {
            was = becomes;
        }
        String text = own != null && CommonType.areSame(own, becomes) ? own.name() : null;
        Supply supply = supply(column, after);
        if (was == null) {
            return Optional.of(new ColumnPlan(
                            null, requireNonNullElse(newName, name), becomes, becomes, text, supply, supply))
                    .filter(_ -> !inTarget.test(name));
        }
        return Optional.of(new ColumnPlan(
                        name,
                        requireNonNullElse(newName, name),
                        was,
                        becomes,
                        text,
                        requireNonNull(suppliesBefore.get(column)),
                        supply))
                .filter(plan -> plan.changesAnything() && inTarget.test(name));
    }

    /** The new name of each column that all shards now call by one that is free. Columns may trade theirs. */
    private Map<String, String> renames(ColumnUses after, List<String> dropped) {
        var wanted = new HashMap<String, String>();
        for (String column : after.columns()) {
            nameForAll(column, after)
                    .filter(name -> after.isUsedByAll(column) && !name.equalsIgnoreCase(column))
                    .ifPresent(name -> wanted.put(column, name));
        }
        for (boolean refused = true; refused; ) {
            Set<String> leaving = Set.copyOf(wanted.keySet());
            refused = wanted.entrySet().removeIf(rename -> {
                String name = folded(rename.getValue());
                boolean byHand = before.columns().contains(rename.getKey())
                        && !inTarget.test(before.spellingOf(rename.getKey()));
                boolean taken = after.columns().contains(name) || (inTarget.test(rename.getValue()) && !byHand);
                return taken && !leaving.contains(name) && !dropped.contains(name);
            });
        }
        return wanted;
    }

    /** Returns the target's column for one that the shard had before. */
    private String keep(Shard shard, String own, ColumnDefinition was, ColumnDefinition column, ColumnUses others) {
        String key = folded(own);
        needsCopy |= CommonType.mayChangeValues(was, column);
        if (!was.defaultValue().equals(column.defaultValue()) || !CommonType.areAlike(was, column)) {
            // The target's default is no longer what the other shards' ALTERs will give their rows.
            state.fills().remove(key);
        }
        if (was.name().equalsIgnoreCase(column.name())) {
            return own;
        }
        // Shards that had renamed it before the table was made have a column of their own.
        Optional<String> twin = others.columns().stream()
                .filter(other -> !other.equals(key)
                        && others.isCalled(other, column.name())
                        && !state.retiring().contains(other))
                .filter(other -> !others.isCalled(key, column.name()) && !before.areUsedTogether(key, other))
                .findFirst();
        if (twin.isPresent()) {
            needsCopy = true;
            unfilled.add(twin.get());
            return others.spellingOf(twin.get());
        }
        List<String> names = state.names().computeIfAbsent(key, _ -> new ArrayList<>(List.of(folded(was.name()))));
        if (!names.contains(folded(column.name()))) {
            others.of(key).stream()
                    .filter(use -> names.indexOf(folded(use.column().name())) > names.indexOf(folded(was.name())))
                    .findFirst()
                    .ifPresent(use -> divergences.add("%s becomes %s in %s and %s in %s"
                            .formatted(was.name(), use.column().name(), use.shard(), column.name(), shard)));
            names.add(folded(column.name()));
        }
        return own;
    }

    /** Returns the target's column for one that the shard has added. */
    private String add(Use added, Optional<String> fill, Collection<String> taken, ColumnUses others) {
        Optional<String> shared = columnFor(added.column(), taken, others);
        if (shared.isEmpty()) {
            String name = freeName(added.column().name());
            if (fill.isPresent() && !inTarget.test(name)) {
                state.fills().put(folded(name), fill.get());
            } else {
                needsCopy = true;
                unfilled.add(folded(name));
            }
            return name;
        }
        String column = shared.get();
        Use first = others.of(column).getFirst();
        String filled = state.fills().get(column);
        if (others.of(column).stream().noneMatch(use -> CommonType.areAlike(use.column(), added.column()))
                && filled != null) {
            divergences.add(ColumnUses.differing(first, added));
        } else if (filled != null && fill.isPresent() && !filled.equals(fill.get())) {
            divergences.add("%s has one default in %s and another in %s"
                    .formatted(added.column().name(), first.shard(), added.shard()));
        }
        if (filled == null || !fill.equals(Optional.of(filled))) {
            needsCopy = true;
            unfilled.add(column);
        }
        return others.spellingOf(column);
    }

    /** The column that other shards have or had under this name. One that is on its way out counts only if the types agree. */
    private Optional<String> columnFor(ColumnDefinition added, Collection<String> taken, ColumnUses others) {
        String name = folded(added.name());
        return others.columns().stream()
                .filter(column -> taken.stream().noneMatch(column::equalsIgnoreCase))
                .filter(column -> others.isCalled(column, name)
                        || state.names().getOrDefault(column, List.of()).contains(name))
                .filter(column -> !state.retiring().contains(column)
                        || others.of(column).stream().allMatch(use -> CommonType.areAlike(use.column(), added)))
                .min(Comparator.comparing((String column) -> state.retiring().contains(column))
                        .thenComparing(column -> !others.isCalled(column, name)));
    }

    private String freeName(String wanted) {
        String name = wanted;
        for (int number = 2; before.columns().contains(folded(name)); number++) {
            name = Ascii.truncate(wanted, MAX_SPARE_NAME, "") + "__" + number;
        }
        return name;
    }

    private Map<String, String> aliasesForNew(Shard shard, ShardDefinition definition) {
        for (Map.Entry<Shard, Optional<ShardDefinition>> other : shards.entrySet()) {
            if (other.getValue().equals(Optional.of(definition))) {
                return state.aliasesOf(other.getKey());
            }
        }
        var others = new ColumnUses(shards, state);
        var columns = new HashMap<String, String>();
        for (ColumnDefinition column : definition.columns()) {
            Optional<String> shared = columnFor(column, columns.values(), others);
            shared.map(others::of)
                    .filter(uses -> uses.stream().noneMatch(use -> CommonType.areAlike(use.column(), column)))
                    .ifPresent(uses -> divergences.add(ColumnUses.differing(uses.getFirst(), new Use(shard, column))));
            String name = shared.map(others::spellingOf)
                    .orElseGet(() -> shards.isEmpty() ? column.name() : freeName(column.name()));
            columns.put(folded(column.name()), name);
        }
        columns.entrySet().removeIf(entry -> entry.getKey().equalsIgnoreCase(entry.getValue()));
        return columns;
    }

    /** A rule on columns names one table, so a shard that is created later would give away what the others keep back. */
    private void compare(Shard shard, ShardDefinition definition) {
        shards.entrySet().stream()
                .flatMap(other -> other
                        .getValue()
                        .flatMap(definition::revealedBeyond)
                        .map(column -> "tables.columns hides %s of %s, and needs the same rule for %s"
                                .formatted(column, other.getKey(), shard.table()))
                        .stream())
                .findFirst()
                .ifPresent(divergences::add);
    }

    private Supply supply(String column, ColumnUses uses) {
        if (unfilled.contains(column)) {
            return Supply.SOME;
        }
        return uses.isUsedByAll(column) ? Supply.ALL : state.fills().containsKey(column) ? Supply.DEFAULT : Supply.SOME;
    }

    /** Equal for two new columns if they give rows the same value. Empty if that is not known, or no default can give it. */
    private Optional<String> fillOf(ColumnDefinition column, boolean masked) {
        ColumnDefault given = column.defaultValue();
        boolean nothing = given.kind() == ColumnDefault.Kind.NONE;
        if (nothing && column.nullability() == Nullability.NULLABLE) {
            return Optional.of("NULL");
        }
        boolean known = given.kind() == ColumnDefault.Kind.LITERAL
                || (nothing && column.nullability() == Nullability.NOT_NULL && CommonType.hasPlainZero(column))
                || (targetComputes && isGenerated(column));
        return Optional.of(given.kind() + " " + given.text()).filter(_ -> known && !masked);
    }

    private static Optional<String> nameForAll(String column, ColumnUses uses) {
        String name = uses.of(column).getFirst().column().name();
        return Optional.of(name)
                .filter(_ -> uses.of(column).stream()
                        .allMatch(use -> use.column().name().equalsIgnoreCase(name)));
    }

    /** The types and nullabilities that shards give it. */
    private static Set<String> definitionsOf(String column, ColumnUses uses) {
        return uses.of(column).stream()
                .map(Use::column)
                .map(each -> each.type() + " " + each.charset() + " " + each.nullability())
                .collect(toSet());
    }

    private static boolean isGenerated(ColumnDefinition column) {
        return column.defaultValue().kind() == ColumnDefault.Kind.GENERATED;
    }
}
