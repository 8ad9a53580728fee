package canal.worker.sink.shard;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the shards' definitions do not say of a merged table. The target stores it with the bookmark, so what a release has
 * written, every later one must read. Its collections change in place. Shards go by their origins, and the target's columns
 * in lower case.
 *
 * @param aliases for each shard, the target's column for each of its own that has another name there
 * @param fills what a column holds in the rows of the shards that have yet to add it, where that is known
 * @param retiring the columns that some shard has dropped
 * @param names all that shards have given to a column, in order
 * @param rollouts the clauses that some shards have run, and not all
 * @param elders the sources and shards that may own a row of which the ledger knows nothing. If there are none, any may
 */
record MergeState(
        int version,
        Map<String, Map<String, String>> aliases,
        Map<String, String> fills,
        Set<String> retiring,
        Map<String, List<String>> names,
        List<Rollout> rollouts,
        Set<String> elders) {

    private static final int VERSION = 1;

    /** A clause that only one shard ever runs is never complete. */
    private static final int MAX_ROLLOUTS = 100;

    record Rollout(String clause, Set<String> shards) {}

    static MergeState first(Set<String> elders) {
        return new MergeState(
                VERSION, new HashMap<>(), new HashMap<>(), new HashSet<>(), new HashMap<>(), new ArrayList<>(), elders);
    }

    static MergeState read(String json, String storedIn) {
        try {
            MergeState state = ShardJson.read(json, MergeState.class);
            if (state.version() == VERSION) {
                return state;
            }
        } catch (UncheckedIOException _) {
            // The same message suits it.
        }
        throw new Problem(
                Reason.STATE_DAMAGED,
                "A row of %s is damaged, or was written by a later release. Restore it, or run that release."
                        .formatted(storedIn));
    }

    Map<String, String> aliasesOf(Shard shard) {
        return aliases.isEmpty() ? Map.of() : aliases.getOrDefault(shard.origin(), Map.of());
    }

    void setAliases(Shard shard, Map<String, String> own) {
        if (own.isEmpty()) {
            aliases.remove(shard.origin());
        } else {
            aliases.put(shard.origin(), new HashMap<>(own));
        }
    }

    boolean isElder(Shard shard) {
        return elders.isEmpty() || elders.contains(shard.source()) || elders.contains(shard.origin());
    }

    /** Notes that a shard has run a clause. */
    Reshaping.Turn turn(String clause, Shard shard, Set<Shard> all) {
        Optional<Rollout> begun = rollouts.stream()
                .filter(rollout ->
                        rollout.clause().equals(clause) && !rollout.shards().contains(shard.origin()))
                .findFirst();
        Rollout rollout = begun.orElseGet(() -> new Rollout(clause, new HashSet<>()));
        rollout.shards().add(shard.origin());
        boolean last = all.stream().allMatch(each -> rollout.shards().contains(each.origin()));
        if (begun.isEmpty()) {
            rollouts.add(rollout);
        }
        if (last) {
            rollouts.remove(rollout);
        } else if (rollouts.size() > MAX_ROLLOUTS) {
            rollouts.removeFirst();
        }
        return new Reshaping.Turn(begun.isEmpty(), last);
    }

    /** A new shard is taken to have what is being rolled out. */
    void onArrival(Shard shard) {
        rollouts.forEach(rollout -> rollout.shards().add(shard.origin()));
    }

    void onDeparture(Shard shard) {
        aliases.remove(shard.origin());
        rollouts.forEach(rollout -> rollout.shards().remove(shard.origin()));
        rollouts.removeIf(rollout -> rollout.shards().isEmpty());
    }

    /** All shards agree on the column, or none has it any more. */
    void forget(String column) {
        fills.remove(column);
        retiring.remove(column);
        names.remove(column);
    }
}
