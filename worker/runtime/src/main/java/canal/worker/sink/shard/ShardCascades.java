package canal.worker.sink.shard;

import static java.util.stream.Collectors.toSet;

import canal.worker.change.CascadePlan;
import canal.worker.change.CascadePlan.Link;
import canal.worker.schema.TableName;
import canal.worker.sink.TableRenames;
import canal.worker.sink.cascade.CascadeTarget;
import canal.worker.sink.cascade.RowMatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps a cascade among the rows of the shards that it changed in the source. */
record ShardCascades<V>(
        MergedTables tables,
        CascadePlan plan,
        CascadeTarget<V> target,
        Function<String, V> text,
        Consumer<String> onDeadEnd)
        implements CascadeTarget<V> {

    @Override
    public List<List<@Nullable V>> read(
            RowMatch<V> rows, List<String> columns, Map<String, @Nullable V> unlessHolding, int limit) {
        return isConfined(rows)
                ? target.read(
                        inTarget(rows), inTarget(rows.table(), columns), inTarget(rows.table(), unlessHolding), limit)
                : List.of();
    }

    @Override
    public void delete(RowMatch<V> rows) {
        if (isConfined(rows)) {
            target.delete(inTarget(rows));
        }
    }

    @Override
    public void update(RowMatch<V> rows, Map<String, @Nullable V> values) {
        if (isConfined(rows)) {
            target.update(inTarget(rows), inTarget(rows.table(), values));
        }
    }

    private boolean isConfined(RowMatch<V> rows) {
        var shard = new Shard(plan.source(), rows.table());
        MergedTable child = tables.of(shard);
        if (child == null || child.state == null || tables.hasOrigin(shard)) {
            return true;
        }
        Optional<Link> open = plan.links().stream()
                .filter(link -> link.child().equals(rows.table()) && !tellsShardsApart(link, child))
                .findFirst();
        RowMatch<V> matched = inTarget(rows);
        if (open.isPresent()
                && !target.read(matched, matched.columns(), Map.of(), 1).isEmpty()) {
            onDeadEnd.accept(
                    "the foreign key %s of %s, and other shards' rows in %s may refer to the same values. That needs an originColumn in rename"
                            .formatted(open.get().name(), rows.table(), child));
        }
        return open.isEmpty();
    }

    /** It does if no two shards can have the parent's key, or if all shards have the same parent. */
    private boolean tellsShardsApart(Link link, MergedTable child) {
        var shard = new Shard(plan.source(), link.parent());
        MergedTable parent = tables.of(shard);
        if (parent != null
                && parent.state != null
                && !tables.hasOrigin(shard)
                && parent.shards.size() >= child.shards.size()) {
            return parent.shards
                    .getOrDefault(shard, Optional.empty())
                    .map(ShardDefinition::key)
                    .filter(key -> !key.isEmpty()
                            && key.stream().map(ShardDefinition::folded).allMatch(link.parentColumns()::contains))
                    .isPresent();
        }
        Set<Shard> referring = plan.from(link.parent()).stream()
                .map(each -> new Shard(plan.source(), each.child()))
                .collect(toSet());
        return referring.containsAll(child.shards.keySet());
    }

    private RowMatch<V> inTarget(RowMatch<V> rows) {
        var columns = new ArrayList<>(inTarget(rows.table(), rows.columns()));
        List<List<@Nullable V>> tuples = rows.tuples();
        Optional<String> origin = tables.policy().originColumn(rows.table());
        if (origin.isPresent()) {
            V value = text.apply(TableRenames.origin(plan.source(), rows.table()));
            columns.add(origin.get());
            tuples = new ArrayList<>();
            for (List<@Nullable V> tuple : rows.tuples()) {
                var longer = new ArrayList<@Nullable V>(tuple);
                longer.add(value);
                tuples.add(longer);
            }
        }
        return new RowMatch<>(rows.table(), columns, tuples, inTarget(rows.table(), rows.notNull()));
    }

    private List<String> inTarget(TableName table, List<String> columns) {
        return columns.stream()
                .map(column -> tables.columnOf(plan.source(), table, column))
                .toList();
    }

    private Map<String, @Nullable V> inTarget(TableName table, Map<String, @Nullable V> values) {
        var renamed = new HashMap<String, @Nullable V>();
        values.forEach((column, value) -> renamed.put(tables.columnOf(plan.source(), table, column), value));
        return renamed;
    }
}
