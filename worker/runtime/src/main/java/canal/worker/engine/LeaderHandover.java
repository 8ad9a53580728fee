package canal.worker.engine;

import canal.worker.destination.SourceConfig;
import canal.worker.engine.HandoverRecord.Offer;
import canal.worker.engine.HandoverRecord.Request;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.state.StateCell;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves the lease from a leader that cannot reach a source or its sink to a standby that can.
 *
 * <p>The leader writes a request. A standby that reads it probes the servers, and answers with what it can reach. The
 * leader then runs the same probes, and steps down only if the standby does better. So the lease stays where it is for
 * a fault that every worker meets, and for one that has just passed.
 *
 * <p>One thread calls {@link #poll}. The other methods are for the thread that holds the term.
 */
final class LeaderHandover {
    /** The faults that may depend on where a worker runs. */
    private static final Set<Reason> MAY_BE_LOCAL = EnumSet.of(
            Reason.SOURCE_UNREACHABLE,
            Reason.HOST_BLOCKED,
            Reason.LOGIN_REFUSED,
            Reason.TOKEN_UNAVAILABLE,
            Reason.SINK_UNREACHABLE,
            Reason.SINK_FAILED);

    /** The pause between two rounds of probes doubles this often. */
    private static final int MAX_DOUBLINGS = 2;

    private record Decision(long epoch, Problem cause) {}

    private final Destination destination;
    private final ReachabilityProbes probes;
    private final StateCell cell;
    private final String self = UUID.randomUUID().toString();

    private volatile @Nullable Decision decision;

    /**
     * The last offer that this worker has stepped aside for. It does so only once for each offer, in case that standby
     * has gone.
     */
    private volatile @Nullable Offer honoured;

    private long epoch;
    private boolean blocked;

    /** Whether the cell is known to be empty, which saves a healthy leader from reading it. */
    private boolean cleared;

    private long notBeforeNanos = System.nanoTime();
    private int failedRounds;

    LeaderHandover(Destination destination, ReachabilityProbes probes, StateCell cell) {
        this.destination = destination;
        this.probes = probes;
        this.cell = cell;
    }

    /** Why the leader of that term should step down, if it should. */
    Optional<Problem> cause(long term) {
        return Optional.ofNullable(decision)
                .filter(made -> made.epoch() == term)
                .map(Decision::cause);
    }

    /**
     * Whether this worker should give up the term that it has just won, because the last leader stepped down for
     * another standby.
     */
    boolean isMeantForAnother() {
        try {
            if (recordIn(cell.read()) instanceof Offer offer
                    && !offer.standby().equals(self)
                    && !offer.equals(honoured)) {
                honoured = offer;
                return true;
            }
        } catch (Problem _) {
            // The term will meet the same fault, and report it.
        }
        return false;
    }

    void poll(Supplier<WorkerHealth> health) throws InterruptedException {
        WorkerHealth now = health.get();
        if (now.epoch() != epoch) {
            epoch = now.epoch();
            blocked = false;
            cleared = false;
            failedRounds = 0;
            pause(Duration.ZERO);
        }
        if (epoch == 0) {
            pollAsStandby();
        } else if (cause(epoch).isEmpty()) {
            pollAsLeader(health);
        }
    }

    private void pollAsStandby() throws InterruptedException {
        if (isPausing()) {
            return;
        }
        // Set first, so that an unreachable store is asked no more often.
        pause(destination.timeouts().poll().multipliedBy(2));
        if (!(recordIn(cell.read()) instanceof Request request)) {
            failedRounds = 0;
            return;
        }
        Set<String> reachable = probes.reachable();
        if (!couldLead(reachable)) {
            pauseAfterFailedRound();
            return;
        }
        // Read again, because the cell's version may have moved on during the probes.
        Optional<StateCell.Value> value = cell.read();
        if (request.equals(recordIn(value))) {
            write(value, new Offer(request.epoch(), self, reachable));
        }
    }

    private void pollAsLeader(Supplier<WorkerHealth> health) throws InterruptedException {
        boolean wasBlocked = blocked;
        blocked = localProblem(health.get()).isPresent();
        if (blocked && !wasBlocked) {
            failedRounds = 0;
            pause(destination.timeouts().unreachable());
        }
        if (!blocked || isPausing()) {
            clear();
            return;
        }
        cleared = false;
        Optional<StateCell.Value> value = cell.read();
        HandoverRecord stored = recordIn(value);
        if (stored == null || stored.epoch() != epoch) {
            write(value, new Request(epoch));
        } else if (stored instanceof Offer offer) {
            considerOffer(offer, health);
        }
    }

    private void considerOffer(Offer offer, Supplier<WorkerHealth> health) throws InterruptedException {
        Set<String> own = probes.reachable();
        WorkerHealth now = health.get();
        Optional<Problem> cause = localProblem(now).filter(_ -> now.epoch() == epoch);
        if (cause.isPresent() && isBetter(offer.reachable(), own, now)) {
            honoured = offer;
            decision = new Decision(epoch, cause.get());
        } else {
            pauseAfterFailedRound();
            clear();
        }
    }

    private void clear() {
        if (!cleared) {
            Optional<StateCell.Value> value = cell.read();
            value.ifPresent(found -> cell.delete(found.version()));
            cleared = value.isEmpty();
        }
    }

    private boolean couldLead(Set<String> reachable) {
        return !ReachabilityProbes.sinksAmong(reachable).isEmpty()
                && IntStream.range(0, sources().size()).allMatch(source -> reachesAnyServer(reachable, source));
    }

    /**
     * Whether the standby reaches more in one respect and less in none. The same probe results can then never move the
     * lease back.
     */
    private boolean isBetter(Set<String> theirs, Set<String> own, WorkerHealth health) {
        Set<String> ownSinks = ReachabilityProbes.sinksAmong(own);
        if (!theirs.containsAll(ownSinks)) {
            return false;
        }
        boolean better = !ownSinks.containsAll(ReachabilityProbes.sinksAmong(theirs));
        for (int source = 0; source < sources().size(); source++) {
            int gain = rank(theirs, source, health) - rank(own, source, health);
            if (gain < 0) {
                return false;
            }
            better |= gain > 0;
        }
        return better;
    }

    /** The server in use is worth more than one that the source could fail over to. */
    private int rank(Set<String> reachable, int source, WorkerHealth health) {
        if (reachable.contains(ReachabilityProbes.key(
                source, ReachabilityProbes.serverInUse(sources().get(source), source, health)))) {
            return 2;
        }
        return reachesAnyServer(reachable, source) ? 1 : 0;
    }

    private boolean reachesAnyServer(Set<String> reachable, int source) {
        return IntStream.range(0, sources().get(source).servers().size())
                .anyMatch(server -> reachable.contains(ReachabilityProbes.key(source, server)));
    }

    private List<SourceConfig> sources() {
        return destination.config().sources();
    }

    private static Optional<Problem> localProblem(WorkerHealth health) {
        return Stream.concat(Stream.of(health), health.sinks().stream().map(WorkerHealth.SinkHealth::health))
                .flatMap(each -> each.problem().stream())
                .filter(problem -> MAY_BE_LOCAL.contains(problem.reason()))
                .findFirst();
    }

    private static @Nullable HandoverRecord recordIn(Optional<StateCell.Value> value) {
        return value.flatMap(found -> HandoverRecord.decode(found.content())).orElse(null);
    }

    /** A write that loses a race is repeated at the next poll. */
    private void write(Optional<StateCell.Value> over, HandoverRecord stored) {
        cell.write(over.map(StateCell.Value::version).orElse(null), stored.encode());
    }

    private void pauseAfterFailedRound() {
        pause(destination.timeouts().unreachable().multipliedBy(1L << Math.min(failedRounds++, MAX_DOUBLINGS)));
    }

    private void pause(Duration time) {
        notBeforeNanos = System.nanoTime() + time.toNanos();
    }

    private boolean isPausing() {
        return System.nanoTime() - notBeforeNanos < 0;
    }
}
