package canal.worker.sink.shard;

import static java.util.Objects.requireNonNull;

import canal.worker.change.ChangeKind;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Hands a sink's writer the changes of a batch in runs. Between two runs it follows the statements on merged tables, creates
 * such tables, and makes sure that no key of the next run is another shard's. It cannot be used after a failure.
 */
public final class ShardApplier {
    private final MergedTables tables;
    private final ShardTarget target;
    private final SinkTerm term;
    private final KeyLedger ledger;
    private final TableKeeper keeper;
    private final List<String> earlierSources;
    private boolean counted;

    /** @param bookmark the one that the target had at this connection */
    public ShardApplier(
            MergedTables tables,
            ShardTarget target,
            StateTable states,
            SinkTerm term,
            Optional<SinkBookmark> bookmark) {
        this.tables = tables;
        this.target = target;
        this.term = term;
        this.ledger = new KeyLedger(target.sql());
        this.keeper = new TableKeeper(tables, target, states, ledger);
        this.earlierSources = bookmark.map(SinkBookmark::sources).orElse(List.of());
    }

    /** The batch in the sink's own bytes, if it needs nothing of this class. The sink may then write it in any way. */
    public Optional<SinkBatch> asOrdinary(SinkBatch batch) {
        if (!counted) {
            return Optional.empty();
        }
        List<FramedChange> changes = read(batch);
        for (int i = 0; i < changes.size(); i++) {
            if (changes.get(i).statement() != null || needsPreparing(batch, i) || isGuarded(batch, changes, i)) {
                return Optional.empty();
            }
        }
        return Optional.of(part(batch, changes, 0, changes.size()));
    }

    public void apply(SinkBatch batch) throws InterruptedException {
        if (!counted) {
            countShards(batch);
        }
        if (!target.hasOpenTransaction()) {
            target.copies().ask();
        }
        List<FramedChange> changes = read(batch);
        if (tables.policy().sources().size() > 1 && changes.stream().anyMatch(change -> change.statement() != null)) {
            // The next leader may get one source's changes before it has read another's log up to the bookmark.
            term.storeSchemaHistories();
        }
        for (int from = 0; from < changes.size(); ) {
            ShardStatement statement = changes.get(from).statement();
            if (statement == null) {
                from = applyRun(batch, changes, from, endOfRun(batch, changes, from));
            } else {
                follow(statement, batch, changes, from++);
            }
        }
    }

    private void countShards(SinkBatch batch) {
        List<String> sources = tables.policy().sources();
        sources.forEach(source -> tables.addAll(source, batch.catalogBefore(0, source)));
        Set<String> elders = earlierSources.containsAll(sources) ? Set.of() : Set.copyOf(earlierSources);
        tables.all().forEach(table -> keeper.review(table, elders));
        counted = true;
    }

    private void follow(ShardStatement statement, SinkBatch batch, List<FramedChange> changes, int index)
            throws InterruptedException {
        statement.effects().forEach(effect -> keeper.review(tables.targetOf(effect.table()), Set.of()));
        var follower = new StatementFollower(keeper, batch, index, statement);
        if (!follower.isOrdinary()) {
            follower.follow();
            return;
        }
        if (changes.get(index).own().hasRemaining()) {
            target.apply(part(batch, changes, index, index + 1));
        }
        follower.note();
    }

    /** A run ends before a statement, and before a transaction whose tables must be prepared, since that may commit. */
    private int endOfRun(SinkBatch batch, List<FramedChange> changes, int from) {
        int transaction = from;
        for (int i = from; i < changes.size(); i++) {
            if (changes.get(i).statement() != null) {
                return i;
            }
            if (needsPreparing(batch, i)) {
                if (transaction > from) {
                    return transaction;
                }
                prepare(batch, i);
            }
            transaction = batch.kind(i) == ChangeKind.COMMIT ? i + 1 : transaction;
        }
        return changes.size();
    }

    /** Applies as much of the run as no key keeps back, and returns where that ends. */
    private int applyRun(SinkBatch batch, List<FramedChange> changes, int from, int to) throws InterruptedException {
        int end = from;
        while (end < to && (!isGuarded(batch, changes, end) || addKeys(batch, changes, end))) {
            end++;
        }
        Optional<KeyLedger.Collision> collision = ledger.claim();
        if (collision.isPresent() && collision.get().change() > from) {
            // What comes before is applied in any case, and a cascade in it may free the key.
            return applyRun(batch, changes, from, collision.get().change());
        }
        if (collision.isPresent()) {
            throw collided(collision.get(), batch);
        }
        target.apply(part(batch, changes, from, end));
        ledger.release();
        return end;
    }

    private boolean addKeys(SinkBatch batch, List<FramedChange> changes, int index) {
        Shard shard = requireNonNull(shardOf(batch, index));
        return ledger.add(
                index,
                requireNonNull(tables.of(shard)),
                shard,
                changes.get(index).keys());
    }

    private boolean isGuarded(SinkBatch batch, List<FramedChange> changes, int index) {
        Shard shard = changes.get(index).keys().isEmpty() ? null : shardOf(batch, index);
        MergedTable table = shard == null ? null : tables.of(shard);
        return table != null && table.state != null;
    }

    private boolean needsPreparing(SinkBatch batch, int index) {
        Shard shard = shardOf(batch, index);
        MergedTable table = shard == null ? null : tables.of(shard);
        return table == null
                ? shard != null && tables.policy().captures(shard.table())
                : table.state != null && !table.prepared;
    }

    private void prepare(SinkBatch batch, int index) {
        Shard shard = requireNonNull(shardOf(batch, index));
        MergedTable table = tables.targetOf(shard.table());
        if (tables.of(shard) == null) {
            // The history has learnt of it only by its rows.
            Set<String> elders = TableKeeper.originsOf(table);
            tables.put(shard, Optional.empty());
            keeper.review(table, elders);
        }
        if (table.state != null) {
            keeper.prepare(table, shard, batch.position(index));
        }
    }

    /** Null unless the change is rows of a table, or a snapshot's announcement of one. */
    private static @Nullable Shard shardOf(SinkBatch batch, int index) {
        List<TableName> names = batch.tables(index);
        return names.size() == 1 && batch.bytes(index).hasRemaining()
                ? new Shard(batch.source(index), names.getFirst())
                : null;
    }

    private Problem collided(KeyLedger.Collision collision, SinkBatch batch) {
        String position = batch.position(collision.change()).toString();
        term.addFailureDetail("The key that collides in %s is (%s).".formatted(collision.table(), collision.key()));
        return new Problem(
                        Reason.SHARD_KEYS_COLLIDE,
                        "A row of %s has the key of a row of %s in %s on %s, which stays as it is. The worker's log has the key. If the shards' keys may overlap, set an originColumn in rename and copy them into a new table. Otherwise delete that row in the target if it is outdated, or pass over this change with skipTransaction."
                                .formatted(
                                        collision.shard(),
                                        collision.owner() == null ? "another shard" : collision.owner(),
                                        collision.table(),
                                        target))
                .at(position);
    }

    private static List<FramedChange> read(SinkBatch batch) {
        return IntStream.range(0, batch.size())
                .mapToObj(index -> FramedChange.read(batch.bytes(index)))
                .toList();
    }

    private static SinkBatch part(SinkBatch batch, List<FramedChange> changes, int from, int to) {
        return batch.part(
                from, changes.subList(from, to).stream().map(FramedChange::own).toList());
    }
}
