package canal.worker.sink.shard;

import static canal.worker.sink.shard.ShardDefinition.folded;

import canal.worker.schema.ColumnDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Which shards use each column of a merged table at one moment. The columns go by the target's names, in lower case. */
final class ColumnUses {
    /** Stands for all shards that have these columns under these names. */
    private record Variant(ShardDefinition definition, Map<String, String> aliases) {}

    /** @param column as that shard defines it */
    record Use(Shard shard, ColumnDefinition column) {}

    private final Map<String, List<Use>> uses = new LinkedHashMap<>();
    private final Map<String, String> spellings = new HashMap<>();
    private final int variants;
    private final boolean anyUnknown;

    ColumnUses(Map<Shard, Optional<ShardDefinition>> shards, MergeState state) {
        var distinct = new LinkedHashMap<Variant, Shard>();
        shards.forEach((shard, definition) ->
                definition.ifPresent(known -> distinct.putIfAbsent(new Variant(known, state.aliasesOf(shard)), shard)));
        distinct.forEach((variant, shard) -> {
            for (ColumnDefinition column : variant.definition().columns()) {
                String name = variant.aliases().getOrDefault(folded(column.name()), column.name());
                spellings.putIfAbsent(folded(name), name);
                uses.computeIfAbsent(folded(name), _ -> new ArrayList<>()).add(new Use(shard, column));
            }
        });
        variants = distinct.size();
        anyUnknown = shards.containsValue(Optional.empty());
    }

    Set<String> columns() {
        return uses.keySet();
    }

    List<Use> of(String column) {
        return uses.getOrDefault(column, List.of());
    }

    String spellingOf(String column) {
        return spellings.getOrDefault(column, column);
    }

    boolean isUsedByAll(String column) {
        return !anyUnknown && of(column).size() == variants;
    }

    /** A shard whose definition is not known may use any. */
    boolean mayBeUsed(String column) {
        return anyUnknown || uses.containsKey(column);
    }

    boolean isCalled(String column, String name) {
        return of(column).stream().anyMatch(use -> use.column().name().equalsIgnoreCase(name));
    }

    boolean areUsedTogether(String one, String other) {
        return of(one).stream()
                .anyMatch(use ->
                        of(other).stream().anyMatch(second -> second.shard().equals(use.shard())));
    }

    /**
     * A definition that suits every shard that has the column.
     *
     * @param preferred wins among types that hold the same values
     * @param onDiverged is told of a clause that says why there is none
     */
    ColumnDefinition common(String column, @Nullable ColumnDefinition preferred, Consumer<String> onDiverged) {
        List<Use> all = of(column);
        Use first = all.stream()
                .filter(use -> preferred != null && CommonType.areSame(use.column(), preferred))
                .findFirst()
                .orElse(all.getFirst());
        ColumnDefinition common = first.column();
        for (Use use : all) {
            Optional<ColumnDefinition> wider = CommonType.of(common, use.column());
            if (wider.isEmpty()) {
                onDiverged.accept(differing(first, use));
            }
            common = wider.orElse(common);
        }
        return common;
    }

    /** The labels of an ENUM may be a column's values, and stay out of a message. */
    static String differing(Use one, Use other) {
        return "%s is %s in %s and %s in %s"
                .formatted(one.column().name(), shown(one), one.shard(), shown(other), other.shard());
    }

    private static String shown(Use use) {
        return use.column().type().replaceFirst("(?s)\\(x?'.*", " with its own labels");
    }
}
