package canal.worker.sink.shard;

import static java.util.Objects.requireNonNull;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.TableRenames;
import canal.worker.sink.shard.ShardStatement.Effect;
import canal.worker.sink.shard.ShardStatement.Rows;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out one statement that concerns merged tables. */
final class StatementFollower {
    private static final Logger LOG = LoggerFactory.getLogger(StatementFollower.class);

    private final TableKeeper keeper;
    private final MergedTables tables;
    private final ShardPolicy policy;
    private final ShardTarget target;
    private final SinkBatch batch;
    private final int index;
    private final ShardStatement statement;
    private final Map<MergedTable, List<Effect>> merged = new LinkedHashMap<>();
    private final List<Effect> others = new ArrayList<>();

    StatementFollower(TableKeeper keeper, SinkBatch batch, int index, ShardStatement statement) {
        this.keeper = keeper;
        this.tables = keeper.tables();
        this.policy = tables.policy();
        this.target = keeper.target();
        this.batch = batch;
        this.index = index;
        this.statement = statement;
        statement
                .effects()
                .forEach(effect -> merged.computeIfAbsent(tables.targetOf(effect.table()), _ -> new ArrayList<>())
                        .add(effect));
        merged.entrySet()
                .removeIf(table -> !isMerged(table.getKey(), table.getValue()) && others.addAll(table.getValue()));
    }

    /** Whether the sink's own way with the statement is the right one. Call {@link #note} once it has been taken. */
    boolean isOrdinary() {
        if (!merged.isEmpty()) {
            return policy.ddl() == ShardPolicy.Ddl.SKIP
                    && statement.alter() != null
                    && statement.effects().stream().allMatch(effect -> effect.rows() == Rows.KEPT);
        }
        TableName like = statement.like();
        String database = statement.database();
        return like != null ? tables.targetOf(like).state == null : database == null || !isShared(database);
    }

    void note() {
        statement.effects().stream()
                .filter(effect -> effect.rows() != Rows.REFILLED)
                .forEach(effect -> {
                    if (effect.exists()) {
                        tables.put(shardOf(effect), Optional.ofNullable(effect.definition()));
                    } else {
                        tables.remove(shardOf(effect));
                    }
                });
    }

    void follow() throws InterruptedException {
        SinkBookmark before = batch.bookmarkBefore(index);
        SinkBookmark after = batch.bookmarkAfter(index);
        if (target.hasOpenTransaction()) {
            target.commit(batch, before);
        }
        boolean skipped = target.isSkipped(statement.position());
        if (!skipped) {
            merged.forEach(this::requireOrigins);
            dropOthers();
        }
        boolean removes = statement.effects().stream().anyMatch(effect -> effect.rows() != Rows.KEPT);
        if (!merged.isEmpty()) {
            keeper.states().create();
        }
        for (MergedTable table : merged.keySet()) {
            if (target.hasOpenTransaction()) {
                target.commit(batch, before);
            }
            MergeState state = reshape(table, skipped, before, merged.size() > 1 || removes ? before : after);
            target.begin();
            keeper.states().put(table.name, ShardJson.write(state));
        }
        target.begin();
        merged.forEach((table, effects) -> moveRows(table, effects, skipped));
        statement.effects().stream()
                .filter(this::needsCopy)
                .forEach(effect -> target.copies().add(effect.table()));
        target.commit(batch, after);
        note();
        target.copies().ask();
    }

    /** A statement that names a shard which is not there must not reach the table of those that are. */
    private boolean isMerged(MergedTable table, List<Effect> effects) {
        return table.state != null
                || effects.size() > 1
                || tables.hasOrigin(shardOf(effects.getFirst()))
                || table.shards.keySet().stream().anyMatch(shard -> !shard.equals(shardOf(effects.getFirst())))
                || isAwaited(table, effects.getFirst());
    }

    /** Whether a first shard is created for a table that the user has made for all of them. */
    private boolean isAwaited(MergedTable table, Effect effect) {
        boolean mayHaveMore = policy.sources().size() > 1
                || policy.renames()
                        .ruleOf(shardOf(effect).name())
                        .map(TableRenames.Rule::pattern)
                        .isPresent();
        return mayHaveMore
                && effect.exists()
                && !effect.existed()
                && effect.renamedFrom() == null
                && policy.ddl() == ShardPolicy.Ddl.APPLY
                && target.sql().has(table.name);
    }

    /** Whether the target's schema for a database may be another's too, or is one that the target has no use for. */
    private boolean isShared(String database) {
        if (policy.renames().sharesTarget(database)) {
            return true;
        }
        if (policy.sources().size() == 1 && !policy.renames().hasPatterns()) {
            return false;
        }
        String schema = policy.targetOf(new TableName(database, "")).schema();
        List<Shard> there = tables.all().stream()
                .filter(table -> table.name.schema().equals(schema))
                .flatMap(table -> table.shards.keySet().stream())
                .toList();
        return there.isEmpty()
                || !there.stream()
                        .allMatch(shard -> shard.source().equals(batch.source(index))
                                && shard.table().schema().equals(database));
    }

    private void requireOrigins(MergedTable table, List<Effect> effects) {
        effects.stream()
                .filter(effect -> losesRows(effect) && !tables.hasOrigin(shardOf(effect)))
                .filter(effect -> effect.rows() != Rows.CHANGED || !policy.allowUnloggedRows())
                .findFirst()
                .filter(_ -> keeper.holdsRows(table))
                .ifPresent(effect -> {
                    throw stop(
                            Reason.CHANGE_NOT_APPLIED,
                            "%s may also hold the rows of another source table, and only an originColumn in rename could tell which are those of %s"
                                    .formatted(table, shardOf(effect)),
                            "delete that shard's rows there by hand");
                });
    }

    /** The tables that are not merged are dropped, and copied if another has taken their name. */
    private void dropOthers() throws InterruptedException {
        for (Effect effect : others) {
            if (effect.drop().length == 0 || !policy.deletes()) {
                continue;
            }
            if (statement.database() == null || policy.databaseDdl()) {
                target.apply(batch.before(index, ByteBuffer.wrap(effect.drop())));
            } else if (keeper.holdsRows(tables.targetOf(effect.table()))) {
                throw stop(
                        Reason.ROWS_NOT_LOGGED,
                        "it removes the rows of %s, and this destination does not apply DDL on databases"
                                .formatted(effect.table()),
                        "make the change there by hand");
            }
        }
    }

    private MergeState reshape(MergedTable table, boolean skipped, SinkBookmark before, SinkBookmark after) {
        List<Effect> effects = requireNonNull(merged.get(table));
        Effect main = effects.stream().filter(Effect::exists).findFirst().orElse(effects.getFirst());
        Shard shard = shardOf(main);
        MergeState state = begin(table, effects);
        if (main.rows() == Rows.REFILLED) {
            return state;
        }
        ShardStatement.Alter alter =
                main.table().equals(statement.effects().getFirst().table()) ? statement.alter() : null;
        boolean follows = policy.ddl() != ShardPolicy.Ddl.SKIP;
        if (alter != null && follows) {
            tables.put(shard, Optional.ofNullable(alter.before()));
            keeper.prepare(table, shard, batch.positionBefore(index));
        }
        Optional<Predicate<String>> columns = target.columnsOf(shard);
        var merger = new ColumnMerger(state, table.shards, columns.orElse(_ -> false), target.computesColumns());
        List<String> divergences = merger.divergences();
        if (alter == null) {
            effects.stream().filter(this::departs).forEach(effect -> merger.depart(shardOf(effect)));
            effects.stream().filter(this::arrives).forEach(effect -> {
                merger.arrive(shardOf(effect), effect.definition());
                table.lonelyKey(shardOf(effect)).ifPresent(divergences::add);
            });
        } else if (alter.before() == null || main.definition() == null) {
            divergences.add("the definition of " + shard + " is not known");
        } else if (follows) {
            Optional<Set<String>> key = table.keyOf(shard);
            merger.alter(shard, alter.before(), main.definition(), alter);
            if (!key.equals(table.keyOf(shard))
                    && (table.shards.size() == 1 || table.lonelyKey(shard).isPresent())) {
                divergences.add("it gives %s another primary key than %s has".formatted(shard, table));
            }
        }
        List<ColumnPlan> plans = merger.plan();
        if (!skipped && !divergences.isEmpty()) {
            throw stop(
                    Reason.SHARDS_DIVERGED,
                    divergences.getFirst(),
                    "make %s suit all shards, or leave this one out of spec.tables".formatted(table));
        }
        if (alter != null && (merger.needsCopy() || !divergences.isEmpty()) && keeper.holdsRows(table)) {
            target.copies().add(shard.table());
        }
        if (columns.isEmpty() && main.exists() && alter == null && follows) {
            keeper.prepare(table, shard, batch.position(index));
        } else if (columns.isPresent() && follows && !skipped) {
            if (policy.ddl() == ShardPolicy.Ddl.STOP && !plans.isEmpty() && keeper.holdsRows(table)) {
                throw stop(Reason.CHANGE_NOT_APPLIED, "changes.tableDdl is false", "make the change there by hand");
            }
            target.alter(
                    new Reshaping(statement, shard, table.name, plans, state, table.shards.keySet()), before, after);
        }
        return state;
    }

    private MergeState begin(MergedTable table, List<Effect> effects) {
        // A shard that only changes its name is as old as its rows.
        Set<String> elders = new HashSet<>(TableKeeper.originsOf(table));
        effects.stream()
                .filter(this::movesWithin)
                .forEach(effect -> elders.add(shardOf(effect).origin()));
        MergeState state = keeper.begin(table, elders);
        if (effects.stream().anyMatch(this::movesWithin)) {
            keeper.ledger().create();
        }
        return state;
    }

    private void moveRows(MergedTable table, List<Effect> effects, boolean skipped) {
        var moves = new HashMap<Shard, Shard>();
        for (Effect effect : effects) {
            Shard shard = shardOf(effect);
            Optional<String> origin = policy.originColumn(effect.table());
            if (movesWithin(effect)) {
                moves.put(new Shard(shard.source(), requireNonNull(effect.renamedFrom())), shard);
            } else if (origin.isPresent()
                    && losesRows(effect)
                    && !skipped
                    && target.sql().has(table.name)) {
                LOG.info(
                        "Removing the rows of {} from {}, for the statement at {}", shard, table, statement.position());
                target.remove(shard, origin.get(), effect.rows() == Rows.REFILLED, statement.micros());
            }
        }
        if (!moves.isEmpty()) {
            keeper.ledger().rename(table, moves);
        }
    }

    private boolean losesRows(Effect effect) {
        return effect.rows() != Rows.KEPT
                && policy.deletes()
                && statement.effects().stream()
                        .noneMatch(other -> effect.table().equals(other.renamedFrom()) && movesWithin(other));
    }

    /** With no origin column, the rows of a shard that gets another name for the same merged table stay as they are. */
    private boolean movesWithin(Effect effect) {
        TableName from = effect.renamedFrom();
        return from != null
                && policy.captures(from)
                && policy.targetOf(from).equals(policy.targetOf(effect.table()))
                && policy.originColumn(from).isEmpty()
                && policy.originColumn(effect.table()).isEmpty();
    }

    private boolean needsCopy(Effect effect) {
        return effect.exists()
                && (effect.rows() == Rows.CHANGED || (effect.renamedFrom() != null && !movesWithin(effect)));
    }

    private boolean departs(Effect effect) {
        return !effect.exists() || arrives(effect);
    }

    /** Whether the name now stands for a table that the merged one did not have, or not in this form. */
    private boolean arrives(Effect effect) {
        MergedTable table = tables.targetOf(effect.table());
        return effect.exists()
                && (!effect.existed()
                        || effect.renamedFrom() != null
                        || !known(table, effect).equals(Optional.ofNullable(effect.definition())));
    }

    private Optional<ShardDefinition> known(MergedTable table, Effect effect) {
        return table.shards.getOrDefault(shardOf(effect), Optional.empty());
    }

    private Shard shardOf(Effect effect) {
        return new Shard(batch.source(index), effect.table());
    }

    private Problem stop(Reason reason, String why, String remedy) {
        return new Problem(
                        reason,
                        "%s cannot be followed on %s: %s. To go on, %s, and then run: %s"
                                .formatted(
                                        statement.summary(),
                                        target,
                                        why,
                                        remedy,
                                        target.howToSkip(statement.position())))
                .at(statement.position());
    }
}
