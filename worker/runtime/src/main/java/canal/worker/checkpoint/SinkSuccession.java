package canal.worker.checkpoint;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** Decides which stored checkpoint each sink of the spec goes on from. No two get the same. */
public final class SinkSuccession {
    private final List<SinkIdentity> sinks;
    private final List<SinkCheckpoint> unclaimed;
    private final Map<SinkIdentity, SinkCheckpoint> claimed = new HashMap<>();

    private SinkSuccession(List<SinkIdentity> sinks, List<SinkCheckpoint> stored) {
        this.sinks = sinks;
        this.unclaimed = new ArrayList<>(stored);
    }

    /** One entry for each sink, in their order. What no sink has claimed is left out, and so forgotten. */
    public static List<SinkCheckpoint> arrange(List<SinkIdentity> sinks, List<SinkCheckpoint> stored) {
        var succession = new SinkSuccession(sinks, stored);
        succession.claimAll(stored);
        boolean started = stored.stream().anyMatch(each -> each.checkpoint() != null);
        return sinks.stream()
                .map(sink -> {
                    SinkCheckpoint found = succession.claimed.get(sink);
                    return found == null
                            ? new SinkCheckpoint(sink, started, null)
                            : new SinkCheckpoint(sink, found.late(), found.checkpoint());
                })
                .toList();
    }

    private void claimAll(List<SinkCheckpoint> stored) {
        claim((sink, old) -> sink.name().equals(old.sink().name()));
        claim((sink, old) -> sink.kind().equals(old.sink().kind())
                && sink.digest().equals(old.sink().digest()));
        boolean wasListed = stored.stream().anyMatch(old -> old.sink().isListed());
        if (!wasListed) {
            claim((sink, old) -> sink.kind().equals(kindOf(old)));
            claim((_, _) -> true);
        } else if (!sinks.getFirst().isListed()) {
            claim((sink, old) -> stored.size() == 1
                    || stored.stream()
                            .filter(each -> each.sink().kind().equals(sink.kind()))
                            .toList()
                            .equals(List.of(old)));
            if (claimed.isEmpty()) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "The checkpoint holds the cursors of the sinks %s, and it is not clear which of them spec.sink is. Write it as the only entry of spec.sinks, under its name."
                                .formatted(stored.stream()
                                        .map(old -> old.sink().name())
                                        .toList()));
            }
        }
    }

    private void claim(BiPredicate<SinkIdentity, SinkCheckpoint> isSame) {
        for (SinkIdentity sink : sinks) {
            unclaimed.stream()
                    .filter(old -> !claimed.containsKey(sink) && isSame.test(sink, old))
                    .findFirst()
                    .ifPresent(old -> {
                        claimed.put(sink, old);
                        unclaimed.remove(old);
                    });
        }
    }

    /** An earlier release did not store the kind, but only one kind has clients. */
    private static String kindOf(SinkCheckpoint old) {
        Checkpoint checkpoint = old.checkpoint();
        boolean hasClients =
                checkpoint != null && !checkpoint.progress().subscribers().isEmpty();
        return old.sink().kind().isEmpty() && hasClients ? "tcp" : old.sink().kind();
    }
}
