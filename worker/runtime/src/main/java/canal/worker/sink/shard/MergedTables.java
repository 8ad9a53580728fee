package canal.worker.sink.shard;

import canal.worker.change.CascadePlan;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.cascade.CascadeTarget;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which shards each of the target's tables has, for one connection. It is filled from the schema histories at the first
 * batch, and then follows the statements. Only the sink's thread changes it, and only between two of the sink's own calls.
 */
public final class MergedTables {
    private final ShardPolicy policy;
    private final Map<QualifiedName, MergedTable> byName = new LinkedHashMap<>();
    private final Map<Shard, MergedTable> byShard = new HashMap<>();

    public MergedTables(ShardPolicy policy) {
        this.policy = policy;
    }

    public ShardPolicy policy() {
        return policy;
    }

    /** The name that a column of a source's table has in the merged table. It differs while a rename is under way. */
    public String columnOf(String source, TableName table, String column) {
        var shard = new Shard(source, table);
        MergedTable merged = byShard.get(shard);
        return merged == null ? column : merged.columnOf(shard, column);
    }

    public boolean isMerged(QualifiedName target) {
        MergedTable table = byName.get(target);
        return table != null && table.state != null;
    }

    /** The key of a source's table, in the merged table's names and without any origin column. Empty if it is not known. */
    public List<String> keyOf(String source, TableName table) {
        var shard = new Shard(source, table);
        MergedTable merged = byShard.get(shard);
        return merged == null ? List.of() : List.copyOf(merged.keyOf(shard).orElse(Set.of()));
    }

    /**
     * The target as a cascade of one source sees it, with only the rows of the shards that it names.
     *
     * @param text turns an origin into a value
     * @param onDeadEnd is told why some rows cannot be told from another shard's. If it returns, they are left alone
     */
    public <V> CascadeTarget<V> confine(
            CascadePlan plan, CascadeTarget<V> target, Function<String, V> text, Consumer<String> onDeadEnd) {
        return new ShardCascades<>(this, plan, target, text, onDeadEnd);
    }

    /** Adds the captured tables of one source. */
    void addAll(String source, SchemaCatalog catalog) {
        SchemaCatalog visible = catalog.withTablesInCutOver();
        var definitions = new HashMap<Optional<ShardDefinition>, Optional<ShardDefinition>>();
        visible.tableNames().stream()
                .filter(table -> policy.captures(table) && !visible.isShadow(table))
                .sorted(Comparator.comparing(TableName::toString))
                .forEach(table -> put(
                        new Shard(source, table),
                        definitions.computeIfAbsent(
                                Optional.ofNullable(ShardDefinition.of(table, visible, policy.selection())),
                                same -> same)));
    }

    void put(Shard shard, Optional<ShardDefinition> definition) {
        MergedTable table = targetOf(shard.table());
        table.shards.put(shard, definition);
        byShard.put(shard, table);
    }

    void remove(Shard shard) {
        targetOf(shard.table()).shards.remove(shard);
        byShard.remove(shard);
    }

    /** Null if no such table is captured. */
    @Nullable
    MergedTable of(Shard shard) {
        return byShard.get(shard);
    }

    MergedTable targetOf(TableName table) {
        return byName.computeIfAbsent(policy.targetOf(table), MergedTable::new);
    }

    Collection<MergedTable> all() {
        return byName.values();
    }

    /** Whether it has several shards, or one whose rows get an origin. */
    boolean needsMerging(MergedTable table) {
        return table.shards.size() > 1 || table.shards.keySet().stream().anyMatch(this::hasOrigin);
    }

    boolean hasOrigin(Shard shard) {
        return policy.originColumn(shard.table()).isPresent();
    }
}
