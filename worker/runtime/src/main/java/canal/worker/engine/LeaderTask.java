package canal.worker.engine;

import canal.worker.checkpoint.Checkpoint;
import canal.worker.checkpoint.SinkCheckpoint;
import canal.worker.destination.BackfillTracker;
import canal.worker.destination.DestinationConfig;
import canal.worker.destination.DestinationState;
import canal.worker.destination.SourceFailover;
import canal.worker.problem.Problem;
import canal.worker.problem.RetryState;
import canal.worker.state.Term;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The leader's work for one term and one sink: load or create the {@link DestinationState}, store it, and stream from it. After a
 * source failover, or when the sink asks for a redelivery, it stores the new state and streams again.
 */
final class LeaderTask {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderTask.class);

    private final Destination destination;
    private final Term term;
    private final Lane lane;
    private final Sharing sharing;
    private final BooleanSupplier handingOver;
    private final Consumer<Supplier<WorkerHealth>> showHealth;
    private final CheckpointWriter checkpointWriter;
    private final RetryState retryState = new RetryState();

    LeaderTask(
            Lane lane,
            Term term,
            CheckpointWriter checkpointWriter,
            Sharing sharing,
            BooleanSupplier handingOver,
            Consumer<Supplier<WorkerHealth>> showHealth) {
        this.handingOver = handingOver;
        this.destination = lane.destination();
        this.term = term;
        this.lane = lane;
        this.sharing = sharing;
        this.showHealth = showHealth;
        this.checkpointWriter = checkpointWriter;
    }

    /** Returns when the term ends, or a standby is to take over. */
    void lead() throws InterruptedException {
        Optional<DestinationState> next = retrying(this::loadState);
        StreamingTask streaming = null;
        while (next.isPresent() && retrying(storing(next.get())).isPresent()) {
            streaming = new StreamingTask(lane, next.get(), term, checkpointWriter, streaming);
            next = streaming
                    .run(sharing, this::shouldLead, showHealth)
                    .map(LeaderTask::failOver)
                    .or(streaming::redelivering);
        }
    }

    private boolean shouldLead() {
        return term.isLeading() && !handingOver.getAsBoolean();
    }

    private DestinationState loadState() {
        SinkCheckpoint inherited = checkpointWriter.inheritedBy(lane.identity());
        Checkpoint checkpoint = inherited.checkpoint();
        if (checkpoint != null) {
            return DestinationState.resume(destination.config(), checkpoint, term.chunks()::get);
        }
        DestinationConfig config =
                inherited.late() ? destination.config().joining(checkpointWriter.predecessors()) : destination.config();
        BackfillTracker.requireGrants(config, destination.snapshot());
        return DestinationState.begin(config);
    }

    /**
     * Stores a changed state before streaming starts, so that no change is delivered from a state that the next leader
     * would not find.
     */
    private Supplier<DestinationState> storing(DestinationState destinationState) {
        return () -> {
            if (destinationState.amended()) {
                checkpointWriter.track(lane.identity(), () -> destinationState);
                checkpointWriter.storeIfChanged();
            }
            return destinationState;
        };
    }

    private static DestinationState failOver(StreamingTask.Interruption stop) {
        try {
            DestinationState next =
                    new SourceFailover(stop.destinationState(), stop.source(), stop.range()).to(stop.successor());
            Checkpoint.Failover failover =
                    next.sourceContexts().get(stop.source()).lastFailover();
            if (failover != null
                    && !failover.equals(stop.destinationState()
                            .sourceContexts()
                            .get(stop.source())
                            .lastFailover())) {
                LOG.warn("Source failover: {}", failover.message());
            }
            return next;
        } catch (Problem problem) {
            LOG.warn("{} could not take over after all: {}", stop.successor().address(), problem.getMessage());
            return stop.destinationState().at(stop.range().progress());
        }
    }

    /**
     * Retries a step until it succeeds, or this worker should no longer lead. It keeps the lease meanwhile, because the
     * status shows the leader's problem.
     */
    private Optional<DestinationState> retrying(Supplier<DestinationState> step) throws InterruptedException {
        showHealth.accept(() -> WorkerHealth.idle(term.epoch(), retryState.current()));
        while (shouldLead()) {
            try {
                DestinationState destinationState = step.get();
                retryState.clear();
                return Optional.of(destinationState);
            } catch (RuntimeException | Error e) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                Thread.sleep(retryState.report(Problem.of(e)));
            }
        }
        return Optional.empty();
    }
}
