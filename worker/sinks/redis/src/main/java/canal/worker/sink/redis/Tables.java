package canal.worker.sink.redis;

import canal.api.RedisSpec.Mode;
import canal.worker.problem.Problem;
import canal.worker.schema.TableName;
import canal.worker.sink.redis.key.KeyRules;
import canal.worker.sink.redis.key.KeySpace;
import canal.worker.sink.redis.key.TableShape;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knows which tables have keys in Redis and which keys those are, and gives a table up when its keys cannot be kept right. */
final class Tables {
    private static final Logger LOG = LoggerFactory.getLogger(Tables.class);
    private static final int CACHED_SHAPES = 500;

    private final RedisSettings settings;
    private final SinkState state;
    private final RowStore store;
    private final Consumer<TableName> onCopyWanted;
    private final Map<TableName, List<KeySpace>> spaces = new HashMap<>();
    private final Cache<TableName, TableShape> shapes =
            CacheBuilder.newBuilder().maximumSize(CACHED_SHAPES).build();

    /** To be emptied before the next bookmark, once however often a batch asks. */
    private final Map<TableName, List<KeySpace>> givenUp = new LinkedHashMap<>();

    private final Set<TableName> logged = new HashSet<>();

    Tables(RedisSettings settings, SinkState state, RowStore store, Consumer<TableName> onCopyWanted) {
        this.onCopyWanted = onCopyWanted;
        this.settings = settings;
        this.state = state;
        this.store = store;
        state.shapes().forEach(shape -> spaces.put(shape.table(), shape.spaces()));
    }

    /** Empty if none of its rows has come yet. */
    Optional<TableShape> shapeOf(TableName table) {
        return Optional.ofNullable(
                shapes.asMap().computeIfAbsent(table, _ -> state.shapeOf(table).orElse(null)));
    }

    List<TableName> known() {
        return List.copyOf(spaces.keySet());
    }

    /** Throws if its keys could be those of another table or rule. */
    void requireOwnKeys(TableShape shape) {
        List<KeySpace> own = shape.spaces();
        for (int i = 0; i < own.size(); i++) {
            KeySpace space = own.get(i);
            Optional<Problem> clash = own.subList(0, i).stream()
                    .flatMap(other -> KeyRules.clash(shape.table(), space, shape.table(), other).stream())
                    .findFirst()
                    .or(() -> clashOf(space, Set.of(shape.table()), shape.table()));
            if (clash.isPresent()) {
                throw clash.get();
            }
        }
    }

    /** Whether its keys could be those of a table that is not among these. */
    boolean isForeign(KeySpace space, Set<TableName> tables) {
        return clashOf(space, tables, new TableName("", "")).isPresent();
    }

    void put(TableShape shape) {
        state.put(shape);
        spaces.put(shape.table(), shape.spaces());
        shapes.invalidate(shape.table());
    }

    void forget(TableName table) {
        state.forget(table);
        spaces.remove(table);
        shapes.invalidate(table);
    }

    /** Whether Redis is meant to have all of its rows, and not only those that have changed. */
    boolean isWhole(TableName table) {
        return settings.copiesAll() || state.isWhole(table);
    }

    void setWhole(TableName table) {
        if (!settings.copiesAll() && settings.keepsRowsOf(table)) {
            state.setWhole(table);
        }
    }

    boolean awaitsCopy(TableName table) {
        return state.awaitsCopy(table);
    }

    /** Has a table that is meant to be whole copied again. */
    void onRowsMissing(TableName table, String why) {
        boolean copied = isWhole(table) && settings.keepsRowsOf(table);
        if (copied) {
            state.wantCopy(table);
            onCopyWanted.accept(table);
        }
        if (logged.add(table)) {
            LOG.warn("Keys of {} are deleted, because {}.{}", table, why, copied ? " The table is copied again." : "");
        }
    }

    /**
     * Where it may have keys other than streams. An application fills the keys that a rule deletes, so those may exist
     * before any row has come.
     *
     * @param defined its shape by its definition, if that is at hand
     */
    List<KeySpace> spacesOf(TableName table, @Nullable TableShape defined) {
        var all = new ArrayList<>(spaces.getOrDefault(table, List.of()));
        all.removeIf(space -> !isInTheSpec(table, space) && isForeign(space, Set.of(table)));
        List<KeySpace> byRule =
                defined == null || defined.spaces().isEmpty() ? settings.rules().guess(table) : defined.spaces();
        for (KeySpace space : settings.captures(table) ? byRule : List.<KeySpace>of()) {
            if (all.stream().noneMatch(space::isOfSameRule)
                    && (space.mode() == Mode.DELETE || state.hasForgotten())
                    && !isForeign(space, Set.of(table))) {
                all.add(space);
            }
        }
        all.removeIf(space -> space.mode() == Mode.STREAM);
        return all;
    }

    /** Whether it may have rows that it has no shape for. */
    boolean isForgotten(TableName table) {
        return state.hasForgotten() && !spaces.containsKey(table);
    }

    void giveUp(TableName table, String why) {
        givenUp.computeIfAbsent(table, _ -> {
            onRowsMissing(table, why);
            return spacesOf(table, null);
        });
    }

    boolean isGivenUp(TableName table) {
        return givenUp.containsKey(table);
    }

    void emptyGivenUp() {
        if (!givenUp.isEmpty()) {
            store.removeAll(givenUp.values().stream().flatMap(List::stream).toList());
            givenUp.clear();
        }
    }

    /** Call it before a write that would go wrong if it were repeated. */
    void unsettle(TableName table, KeySpace space) {
        store.mark(new SinkState.Unsettled(table, space, isWhole(table), state.commits() + 1));
    }

    private Optional<Problem> clashOf(KeySpace space, Set<TableName> own, TableName named) {
        for (Map.Entry<TableName, List<KeySpace>> table : spaces.entrySet()) {
            for (KeySpace other : table.getValue()) {
                Optional<Problem> clash = KeyRules.clash(named, space, table.getKey(), other);
                if (clash.isPresent() && !own.contains(table.getKey()) && isInTheSpec(table.getKey(), other)) {
                    return clash;
                }
            }
        }
        return Optional.empty();
    }

    private boolean isInTheSpec(TableName table, KeySpace space) {
        return settings.captures(table)
                && settings.rules().guess(table).stream().anyMatch(space::isOfSameRule);
    }
}
