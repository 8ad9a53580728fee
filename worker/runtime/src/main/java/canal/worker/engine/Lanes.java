package canal.worker.engine;

import canal.worker.state.Term;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs a destination's lanes for one term after another. */
interface Lanes {
    /** Returns when the term ends, or a standby is to take over. */
    void lead(Term term, BooleanSupplier handingOver, Consumer<Supplier<WorkerHealth>> showHealth)
            throws InterruptedException;

    /** The lane of {@code spec.sink} runs on the calling thread, and shares nothing. */
    static Lanes of(List<Lane> lanes) {
        Lane first = lanes.getFirst();
        if (first.identity().isListed()) {
            return ParallelLanes.of(lanes);
        }
        return (term, handingOver, showHealth) -> new LeaderTask(
                        first,
                        term,
                        new CheckpointWriter(term, List.of(first.identity())),
                        Sharing.NONE,
                        handingOver,
                        showHealth)
                .lead();
    }
}
