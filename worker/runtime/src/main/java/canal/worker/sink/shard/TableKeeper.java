package canal.worker.sink.shard;

import static java.util.stream.Collectors.toSet;

import canal.worker.binlog.BinlogPosition;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.ColumnDefinition;
import java.util.Set;

/** Sees to it that the target has what a merged table needs: the table itself, its stored state, and the ledger of keys. */
record TableKeeper(MergedTables tables, ShardTarget target, StateTable states, KeyLedger ledger) {

    /**
     * Takes up a table's stored state, or begins one if the table is merged.
     *
     * @param elders the sources and shards that may have written the rows which the table has now. Empty for all
     */
    void review(MergedTable table, Set<String> elders) {
        String stored = states.get(table.name);
        if (table.state == null && !stored.isEmpty()) {
            table.state = MergeState.read(stored, states + " on " + target);
        } else if (table.state == null && tables.needsMerging(table)) {
            begin(table, elders);
        }
    }

    /** From here on the table counts as merged. */
    MergeState begin(MergedTable table, Set<String> elders) {
        if (table.state == null) {
            table.state = MergeState.first(elders.isEmpty() || !holdsRows(table) ? Set.of() : elders);
            table.prepared = false;
            if (!table.shards.keySet().stream().allMatch(tables::hasOrigin)) {
                states.put(table.name, ShardJson.write(table.state));
            }
        }
        return table.state;
    }

    /** Before the first change of a merged table on this connection. */
    void prepare(MergedTable table, Shard shard, BinlogPosition at) {
        if (!table.shards.keySet().stream().allMatch(tables::hasOrigin)) {
            ledger.create();
        }
        if (!target.sql().has(table.name)) {
            table.commonDefinition(shard, why -> {
                        throw new Problem(
                                Reason.SHARDS_DIVERGED,
                                "%s cannot be created on %s, because %s. Create it by hand so that it suits all shards, or leave one out of spec.tables."
                                        .formatted(table, target, why));
                    })
                    .map(common -> withOrigin(common, shard))
                    .ifPresent(common -> target.create(shard, common, at));
        }
        table.prepared = true;
    }

    boolean holdsRows(MergedTable table) {
        ShardSql sql = target.sql();
        return sql.has(table.name)
                && !sql.rows("SELECT 1 FROM " + sql.quoted(table.name) + " LIMIT 1")
                        .isEmpty();
    }

    /** The shards that a table has now, for when it is about to get its second. */
    static Set<String> originsOf(MergedTable table) {
        return table.shards.keySet().stream().map(Shard::origin).collect(toSet());
    }

    private ShardDefinition withOrigin(ShardDefinition common, Shard shard) {
        return tables.policy()
                .originColumn(shard.table())
                .map(name -> {
                    OriginColumn.requireFree(
                            name, shard.table(), common.columns().stream().map(ColumnDefinition::name));
                    return OriginColumn.addTo(common, name);
                })
                .orElse(common);
    }
}
