package canal.worker.sink.shard;

import static canal.worker.sink.shard.ShardDefinition.folded;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.schema.sql.QualifiedName;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A table of the target's, with the shards that it has at the sink's place in the stream. It may have only one. */
final class MergedTable {
    final QualifiedName name;

    /** A definition is empty if it is not known. */
    final Map<Shard, Optional<ShardDefinition>> shards = new LinkedHashMap<>();

    /** Null unless it is merged. Once it is, it stays so. */
    @Nullable
    MergeState state;

    /** Whether this connection has seen to it that the target has the table. */
    boolean prepared;

    MergedTable(QualifiedName name) {
        this.name = name;
    }

    /** The target's name for one of a shard's columns. */
    String columnOf(Shard shard, String column) {
        return state == null ? column : state.aliasesOf(shard).getOrDefault(folded(column), column);
    }

    /** In the target's names, and in lower case. Empty if the shard's definition is not known. */
    Optional<Set<String>> keyOf(Shard shard) {
        return shards.getOrDefault(shard, Optional.empty())
                .map(definition -> definition.key().stream()
                        .map(column -> folded(columnOf(shard, column)))
                        .collect(toSet()));
    }

    /** A clause that says why, unless some other shard has the same key as this one, or none is known. */
    Optional<String> lonelyKey(Shard shard) {
        Optional<Set<String>> key = keyOf(shard);
        List<Shard> others = shards.keySet().stream()
                .filter(other -> !other.equals(shard)
                        && key.isPresent()
                        && requireNonNull(shards.get(other)).isPresent())
                .toList();
        return others.isEmpty() || others.stream().map(this::keyOf).anyMatch(key::equals)
                ? Optional.empty()
                : Optional.of("%s has another primary key than %s".formatted(shard, others.getFirst()));
    }

    /**
     * A definition that suits all shards, with the order and the key of this one. Empty if its own is not known.
     *
     * @param onDiverged is told of each clause that says why there is none
     */
    Optional<ShardDefinition> commonDefinition(Shard example, Consumer<String> onDiverged) {
        return shards.getOrDefault(example, Optional.empty()).map(own -> {
            var ordered = new LinkedHashMap<Shard, Optional<ShardDefinition>>();
            ordered.put(example, Optional.of(own));
            shards.forEach((shard, definition) -> definition.ifPresent(_ -> ordered.put(shard, definition)));
            var uses = new ColumnUses(ordered, state == null ? MergeState.first(Set.of()) : state);
            var masked = new HashSet<String>();
            ordered.values()
                    .forEach(
                            definition -> masked.addAll(definition.orElseThrow().masked()));
            shards.keySet().stream()
                    .filter(other -> keyOf(other).isPresent() && !keyOf(other).equals(keyOf(example)))
                    .findFirst()
                    .ifPresent(
                            other -> onDiverged.accept("%s has another primary key than %s".formatted(other, example)));
            return new ShardDefinition(
                    uses.columns().stream()
                            .map(column -> named(
                                    uses.spellingOf(column),
                                    uses.common(column, null, onDiverged),
                                    uses.isUsedByAll(column)))
                            .toList(),
                    own.key().stream().map(column -> columnOf(example, column)).toList(),
                    masked,
                    own.excluded());
        });
    }

    @Override
    public String toString() {
        return name.schema() + "." + name.table();
    }

    private static ColumnDefinition named(String name, ColumnDefinition column, boolean inAll) {
        return new ColumnDefinition(
                name,
                column.type(),
                column.charset(),
                column.key(),
                column.keyPosition(),
                inAll ? column.nullability() : Nullability.NULLABLE,
                column.defaultValue());
    }
}
