package canal.worker.sink.redis;

import canal.api.RedisSpec.Mode;
import canal.worker.change.CascadePlan;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.cascade.CascadeTarget;
import canal.worker.sink.cascade.CascadeWalk;
import canal.worker.sink.cascade.RowMatch;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeySpace;
import canal.worker.sink.redis.key.Slot;
import canal.worker.sink.redis.key.TableShape;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Carries out the foreign keys' actions that the log lacks. A table whose rows it cannot find for certain is given up. */
final class Cascades {
    private static final Pattern INTEGER = Pattern.compile("-?[0-9]+");

    private final RedisSettings settings;
    private final RowStore store;
    private final RowIndexes indexes;
    private final RowEditor editor;
    private final Tables tables;
    private final Sweeps sweeps;
    private final Origins origins;
    private final BooleanSupplier mayEvict;

    Cascades(
            RedisSettings settings,
            RowStore store,
            RowIndexes indexes,
            RowEditor editor,
            Tables tables,
            Sweeps sweeps,
            Origins origins,
            BooleanSupplier mayEvict) {
        this.settings = settings;
        this.store = store;
        this.indexes = indexes;
        this.editor = editor;
        this.tables = tables;
        this.sweeps = sweeps;
        this.origins = origins;
        this.mayEvict = mayEvict;
    }

    void apply(Step.Cascade step, String source) {
        CascadePlan plan = step.plan();
        var target = new Target(plan, source);
        var walk = new CascadeWalk<>(plan, target, why -> target.giveUpBelow(plan.table(), "a cascade reaches " + why));
        if (step.changed() == null) {
            walk.deleted(step.before());
        } else {
            walk.updated(step.before(), step.changed());
        }
    }

    private void requireNoStream(TableName table) {
        if (settings.streams(table) && !settings.selection().has(Kind.ALLOW_UNLOGGED_CASCADES)) {
            throw new Problem(
                    Reason.CASCADES_NOT_LOGGED,
                    "A foreign key may have changed rows of %s that the log lacks, and so would its stream. Set changes.unloggedCascades: Allow if the stream's readers repeat the action themselves."
                            .formatted(table));
        }
    }

    private final class Target implements CascadeTarget<String> {
        private final CascadePlan plan;
        private final String source;

        Target(CascadePlan plan, String source) {
            this.plan = plan;
            this.source = source;
        }

        @Override
        public List<List<@Nullable String>> read(
                RowMatch<String> rows, List<String> columns, Map<String, @Nullable String> unlessHolding, int limit) {
            TableName table = rows.table();
            requireNoStream(table);
            TableShape shape = tables.shapeOf(table).orElse(null);
            if (shape == null && isMeantToBeComplete(table) && !tables.isForgotten(table)) {
                return List.of();
            }
            Optional<KeySpace> space = Optional.ofNullable(shape).flatMap(this::completeSpaceOf);
            if (shape == null || space.isEmpty()) {
                giveUpBelow(
                        table, "a cascade passes through %s, of which Redis may not have every row".formatted(table));
                change(rows, unlessHolding.isEmpty() ? null : unlessHolding);
                return List.of();
            }
            var found = new LinkedHashMap<String, List<@Nullable String>>();
            forEach(shape, space.get(), rows, () -> found.size() >= limit, (key, row) -> {
                boolean holds = !unlessHolding.isEmpty()
                        && unlessHolding.entrySet().stream()
                                .filter(value -> shape.field(value.getKey()).isPresent())
                                .allMatch(
                                        value -> Objects.equals(valueOf(shape, row, value.getKey()), value.getValue()));
                if (!holds && found.size() < limit) {
                    var values = new ArrayList<@Nullable String>();
                    columns.forEach(column -> values.add(valueOf(shape, row, column)));
                    found.put(key, values);
                }
            });
            return List.copyOf(found.values());
        }

        @Override
        public void delete(RowMatch<String> rows) {
            change(rows, null);
        }

        @Override
        public void update(RowMatch<String> rows, Map<String, @Nullable String> values) {
            change(rows, values);
        }

        void giveUpBelow(TableName top, String why) {
            var seen = new HashSet<TableName>();
            var parents = new ArrayDeque<>(List.of(top));
            while (!parents.isEmpty()) {
                for (CascadePlan.Link link : plan.from(parents.remove())) {
                    if (seen.add(link.child())) {
                        parents.add(link.child());
                    }
                }
            }
            for (TableName table : seen) {
                if (settings.captures(table)) {
                    requireNoStream(table);
                    tables.giveUp(table, why);
                }
            }
        }

        /** @param values null for a delete */
        private void change(RowMatch<String> rows, @Nullable Map<String, @Nullable String> values) {
            TableName table = rows.table();
            requireNoStream(table);
            if (tables.isForgotten(table) && settings.keepsRowsOf(table)) {
                tables.giveUp(table, "a cascade reaches it, and its shape was lost with the bookmark");
            }
            if (tables.isGivenUp(table)) {
                return;
            }
            TableShape shape = tables.shapeOf(table).orElse(null);
            for (KeySpace space : tables.spacesOf(table, null)) {
                if (space.mode() == Mode.DELETE) {
                    invalidate(space, shape != null && shape.spaces().contains(space), rows, values);
                } else if (shape != null) {
                    forEach(shape, space, rows, () -> false, (key, row) -> changeRow(shape, space, key, row, values));
                }
            }
        }

        private void changeRow(
                TableShape shape,
                KeySpace space,
                String key,
                Map<String, @Nullable String> row,
                @Nullable Map<String, @Nullable String> values) {
            if (values == null) {
                store.remove(key);
                return;
            }
            var changed = new HashMap<>(row);
            values.forEach((column, value) -> shape.field(column).ifPresent(field -> changed.put(field.name(), value)));
            String newKey = space.keyOf(changed);
            if (key.equals(newKey)) {
                store.put(shape.fields(), space, key, changed);
                return;
            }
            store.remove(key);
            if (newKey != null && !editor.put(shape, space, newKey, changed)) {
                throw new Problem(Reason.CHANGE_NOT_APPLIED, RowEditor.whyShared(shape, space));
            }
        }

        private void forEach(
                TableShape shape,
                KeySpace space,
                RowMatch<String> rows,
                BooleanSupplier enough,
                BiConsumer<String, Map<String, @Nullable String>> receiver) {
            List<Field> columns = rows.columns().stream()
                    .flatMap(column -> shape.field(column).stream())
                    .toList();
            if (columns.size() < rows.columns().size()) {
                giveUpFrom(shape.table(), "a cascade reaches it by a column that its keys lack");
                return;
            }
            // Even with no match: a repeat could find rows that have come since.
            tables.unsettle(shape.table(), space);
            indexes.find(shape, space, columns, rows.tuples(), enough, (key, row, exact) -> {
                if (!origins.isFrom(source, row)) {
                    return;
                }
                if (!exact) {
                    giveUpFrom(
                            shape.table(),
                            "a row refers to its parent in another spelling, and a cascade may have reached it");
                } else if (rows.notNull().stream().allMatch(column -> valueOf(shape, row, column) != null)) {
                    receiver.accept(key, row);
                }
            });
        }

        private void giveUpFrom(TableName table, String why) {
            tables.giveUp(table, why);
            giveUpBelow(table, why);
        }

        /** @param typed false if it is not known how the key spells a value other than an integer */
        private void invalidate(
                KeySpace space, boolean typed, RowMatch<String> rows, @Nullable Map<String, @Nullable String> values) {
            for (List<@Nullable String> tuple : rows.tuples()) {
                var row = new HashMap<String, @Nullable String>();
                for (int i = 0; i < tuple.size(); i++) {
                    row.put(rows.columns().get(i), tuple.get(i));
                }
                invalidate(space, typed, row);
                if (values != null) {
                    row.putAll(values);
                    invalidate(space, typed, row);
                }
            }
        }

        private void invalidate(KeySpace space, boolean typed, Map<String, @Nullable String> row) {
            var known = new HashMap<String, @Nullable String>();
            boolean exact = true;
            for (Slot slot : space.slots()) {
                String column = slot.column().toLowerCase(Locale.ROOT);
                String value = row.get(column);
                boolean integer = value != null && INTEGER.matcher(value).matches();
                if (row.containsKey(column) && (typed || integer || value == null)) {
                    known.put(slot.column(), value);
                }
                exact &= integer || slot.form() != Slot.Form.TEXT;
            }
            String key = space.keyOf(known);
            if (key != null && exact) {
                store.remove(key);
            } else {
                sweeps.add(space, known);
            }
        }

        /** One in which every row of the table is certain to be. */
        private Optional<KeySpace> completeSpaceOf(TableShape shape) {
            return shape.rowSpaces().stream()
                    .filter(space -> isMeantToBeComplete(shape.table())
                            && space.expireSeconds() == 0
                            && (space.unique() || settings.deadLetters() == null)
                            && !shape.mayLackKeysIn(space)
                            && !mayEvict.getAsBoolean())
                    .findFirst();
        }

        private boolean isMeantToBeComplete(TableName table) {
            return settings.keepsRowsOf(table) && tables.isWhole(table) && !tables.awaitsCopy(table);
        }

        private static @Nullable String valueOf(TableShape shape, Map<String, @Nullable String> row, String column) {
            return shape.field(column).map(field -> row.get(field.name())).orElse(null);
        }
    }
}
