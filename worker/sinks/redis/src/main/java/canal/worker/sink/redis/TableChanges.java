package canal.worker.sink.redis;

import canal.api.RedisSpec.Mode;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.schema.TableName;
import canal.worker.sink.redis.TableEffect.Move;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeySpace;
import canal.worker.sink.redis.key.TableShape;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Brings keys in line with DDL. A table's stored shape changes only after its keys have, so that the same statement
 * finds them again after a crash.
 */
final class TableChanges {
    /** Rows on their way from one space to another. */
    private record Passage(List<Field> fields, KeySpace from, KeySpace to) {}

    private final RedisSettings settings;
    private final SinkState state;
    private final RowStore store;
    private final Tables tables;
    private final Streams streams;

    TableChanges(RedisSettings settings, SinkState state, RowStore store, Tables tables, Streams streams) {
        this.settings = settings;
        this.state = state;
        this.store = store;
        this.tables = tables;
        this.streams = streams;
    }

    /** For the shape that rows have come in. With no DDL, its keys differ only if the rules or the unique key do. */
    void onNewShape(TableShape shape, boolean snapshot) {
        TableName table = shape.table();
        tables.requireOwnKeys(shape);
        tables.shapeOf(table).ifPresent(old -> {
            List<KeySpace> fresh = shape.rowSpaces().stream()
                    .filter(space ->
                            old.counterpartOf(space).filter(space::hasSameKeys).isEmpty())
                    .toList();
            store.removeAll(old.rowSpaces().stream()
                    .filter(space -> fresh.stream().anyMatch(it -> it.isOfSameRule(space) || it.overlaps(space)))
                    .toList());
            if (!fresh.isEmpty() && !snapshot) {
                tables.onRowsMissing(table, "its rows get other keys");
            }
        });
        tables.put(shape);
    }

    void apply(Step.Statement statement) {
        for (TableEffect effect : statement.effects()) {
            switch (effect) {
                case TableEffect.Created(TableName table) -> tables.setWhole(table);
                case TableEffect.Truncated(TableShape shape) -> truncate(statement, shape);
                case TableEffect.Dropped(List<TableShape> dropped) -> drop(statement, dropped);
                case TableEffect.Altered altered -> alter(statement, altered);
                case TableEffect.Renamed(List<Move> moves) -> rename(statement, moves);
                case TableEffect.Unclear(Set<String> words) ->
                    tables.known().stream()
                            .filter(table -> words.contains(table.table().toLowerCase(Locale.ROOT)))
                            .forEach(table -> tables.giveUp(
                                    table, "it is not clear what the DDL at %s did".formatted(statement.position())));
            }
        }
    }

    private void truncate(Step.Statement statement, TableShape shape) {
        if (removeRows(statement, "truncate", List.of(shape)) && !settings.severalSources()) {
            tables.setWhole(shape.table());
        }
    }

    private void drop(Step.Statement statement, List<TableShape> dropped) {
        removeRows(statement, "drop", dropped);
        if (!settings.severalSources()) {
            dropped.forEach(shape -> tables.forget(shape.table()));
        }
    }

    /** False if the spec wants no deletes. The keys that an earlier destination has written go too. */
    private boolean removeRows(Step.Statement statement, String operation, List<TableShape> shapes) {
        if (!settings.selection().has(Kind.DELETES)) {
            return false;
        }
        var spaces = new LinkedHashSet<KeySpace>();
        for (TableShape shape : shapes) {
            TableName table = shape.table();
            streams.announce(statement, operation, table);
            if (settings.severalSources()) {
                tables.onRowsMissing(table, "one source has emptied it, and its rows cannot be told from the others'");
            }
            spaces.addAll(tables.spacesOf(table, shape));
            shape.rowSpaces().stream()
                    .filter(space -> !tables.isForeign(space, Set.of(table)))
                    .forEach(spaces::add);
        }
        store.removeAll(spaces);
        return true;
    }

    private void alter(Step.Statement statement, TableEffect.Altered alter) {
        TableShape shape = alter.shape();
        TableName table = shape.table();
        streams.announce(statement, "alter", table);
        TableShape old = tables.shapeOf(table).orElse(null);
        // Each source alters its own table in its own time.
        AlterPlan plan = old == null || settings.severalSources()
                ? null
                : AlterPlan.of(old, alter).orElse(null);
        var followed = new ArrayList<KeySpace>();
        var outdated = new ArrayList<KeySpace>();
        for (KeySpace space : tables.spacesOf(table, alter.before())) {
            KeySpace next = shape.counterpartOf(space).orElse(null);
            if (plan == null || next == null || !plan.keepsKeys(space, next)) {
                outdated.add(space);
            } else if (space.keepsRows()) {
                rewrite(plan, space, next);
                followed.add(next);
            } else if (plan.rewrites(space.mode())) {
                outdated.add(space);
            }
        }
        boolean hadRows = old != null || alter.changesRows() || tables.isForgotten(table);
        if (hadRows && !followed.containsAll(shape.rowSpaces())) {
            tables.onRowsMissing(
                    table,
                    "the DDL at %s has changed values or keys that the log lacks".formatted(statement.position()));
        }
        store.removeAll(outdated);
        if (old != null) {
            tables.put(shape);
        }
    }

    private void rewrite(AlterPlan plan, KeySpace from, KeySpace to) {
        if (!plan.rewrites(from.mode())) {
            return;
        }
        TableName table = plan.after().table();
        // This statement may be repeated, but not the changes before it.
        Stream.of(from, to)
                .forEach(it -> store.mark(new SinkState.Unsettled(table, it, tables.isWhole(table), state.commits())));
        store.forEachRow(
                plan.fieldsOfEither(),
                from,
                (key, row) -> store.put(plan.after().fields(), to, key, plan.apply(row)));
    }

    private void rename(Step.Statement statement, List<Move> moves) {
        Set<TableName> involved = moves.stream()
                .flatMap(move -> Stream.of(move.from().table(), move.to().table()))
                .collect(Collectors.toSet());
        var passages = new ArrayList<Passage>();
        var afterwards = new ArrayList<Runnable>();
        for (Move move : moves) {
            afterwards.add(prepare(statement, move, involved, passages));
        }
        carry(passages);
        if (!settings.severalSources()) {
            involved.forEach(tables::forget);
        }
        afterwards.forEach(Runnable::run);
    }

    /** Deletes the keys that cannot move, and lists the others. It returns what gives the new name its state. */
    private Runnable prepare(Step.Statement statement, Move move, Set<TableName> involved, List<Passage> passages) {
        TableName from = move.from().table();
        TableName to = move.to().table();
        announce(statement, from, to);
        Optional<TableShape> old = tables.shapeOf(from);
        boolean whole = tables.isWhole(settings.keepsRowsOf(from) ? from : to);
        boolean intact = move.keepsValues() && !settings.severalSources();
        var carried = new ArrayList<KeySpace>();
        for (KeySpace space : tables.spacesOf(from, move.from())) {
            KeySpace next = move.to().counterpartOf(space).orElse(null);
            if (intact
                    && old.isPresent()
                    && space.keepsRows()
                    && next != null
                    && next.slots().equals(space.slots())
                    && !tables.isForeign(next, involved)) {
                Stream.of(space, next, aside(next))
                        .forEach(it -> store.mark(new SinkState.Unsettled(to, it, whole, state.commits() + 1)));
                passages.add(new Passage(old.get().fields(), space, next));
                carried.add(next);
            } else {
                store.removeAll(List.of(space));
            }
        }
        // The application may have cached that there is no such row.
        store.removeAll(move.to().spaces().stream()
                .filter(space -> space.mode() == Mode.DELETE && !tables.isForeign(space, involved))
                .toList());
        boolean wasEmpty = old.isEmpty() && settings.keepsRowsOf(from) && !tables.isForgotten(from);
        boolean complete = (wasEmpty || carried.containsAll(move.to().rowSpaces())) && !tables.awaitsCopy(from);
        return () -> {
            if (!carried.isEmpty()) {
                tables.put(move.to());
            }
            if (whole) {
                tables.setWhole(to);
            }
            String why = "the DDL at %s has renamed a table whose rows cannot be carried over"
                    .formatted(statement.position());
            if (!complete) {
                tables.onRowsMissing(to, why);
            }
            if (settings.severalSources()) {
                tables.onRowsMissing(from, why);
            }
        };
    }

    private void announce(Step.Statement statement, TableName from, TableName to) {
        streams.announce(statement, "rename", from, "to", Raw.of(to.toString()));
        streams.announce(statement, "rename", to, "from", Raw.of(from.toString()));
    }

    /** Where one table takes another's keys, as in a swap, its rows step aside first. */
    private void carry(List<Passage> all) {
        List<Passage> passages =
                all.stream().filter(it -> !it.from().hasSameKeys(it.to())).toList();
        var later = new ArrayList<Passage>();
        for (Passage passage : passages) {
            if (passages.stream().anyMatch(other -> other.from().overlaps(passage.to()))) {
                carry(new Passage(passage.fields(), passage.from(), aside(passage.to())));
                later.add(new Passage(passage.fields(), aside(passage.to()), passage.to()));
            } else {
                carry(passage);
            }
        }
        later.forEach(this::carry);
    }

    private void carry(Passage passage) {
        store.forEachRow(passage.fields(), passage.from(), (key, row) -> {
            String next = passage.to().keyOf(row);
            if (next != null) {
                store.put(passage.fields(), passage.to(), next, row);
            }
            store.remove(key);
        });
    }

    private KeySpace aside(KeySpace space) {
        return space.under(state.key() + ":moving:");
    }
}
