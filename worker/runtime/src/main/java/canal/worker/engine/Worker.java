package canal.worker.engine;

import canal.worker.checkpoint.SinkIdentity;
import canal.worker.problem.Problem;
import canal.worker.problem.RetryState;
import canal.worker.problem.Threads;
import canal.worker.sink.Sink;
import canal.worker.state.Election;
import canal.worker.state.Term;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one destination: takes part in the election, leads when it wins, and takes part again when the term ends. No
 * problem ends it: it reports, waits and retries.
 */
public final class Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    /** Short and fixed, since a longer one would add to the pause of a failover. */
    private static final Duration ELECTION_PAUSE = Duration.ofMillis(300);

    private static final Duration STANDBY_PROBLEM_LIFE = Duration.ofSeconds(5);

    private final Destination destination;
    private final Election election;
    private final Lanes lanes;
    private final SlowConnectionMonitor connecting;
    private final LeaderHandover handover;
    private final RetryState retryState = new RetryState();
    private volatile Supplier<WorkerHealth> health = this::idle;
    private boolean hasLed;

    /** For one sink, which goes on from whichever the checkpoint had. */
    public Worker(Destination destination, Election election, Sink sink) {
        this(List.of(new Lane(SinkIdentity.UNKNOWN, destination, sink, null)), election);
    }

    /** @param lanes which all have the same sources */
    public Worker(List<Lane> lanes, Election election) {
        this.destination = lanes.getFirst().destination();
        this.election = election;
        this.lanes = Lanes.of(lanes);
        var probes = new ReachabilityProbes(destination, lanes);
        this.connecting = new SlowConnectionMonitor(probes);
        this.handover = new LeaderHandover(destination, probes, election.handover());
    }

    /** May be asked from any thread. */
    public WorkerHealth health() {
        return connecting.explain(health.get());
    }

    /** Whether this worker has held a term. Call it only on the thread that has called {@link #run}. */
    public boolean hasLed() {
        return hasLed;
    }

    /** Runs until the thread is interrupted, and then hands over in good order. */
    public void run() throws InterruptedException {
        Thread watch = Threads.start(destination.threads(), "reachability", this::watchReachability);
        try {
            while (true) {
                runForElection();
                // A problem from the last term does not apply to a standby, and nothing else would clear it.
                health = () -> WorkerHealth.idle(0, Optional.empty());
            }
        } finally {
            Threads.stop(watch);
        }
    }

    private void runForElection() throws InterruptedException {
        try {
            if (holdOneTerm()) {
                // The standby that has offered to lead must find the lease free.
                Thread.sleep(destination.timeouts().standBack());
            }
        } catch (RuntimeException | Error e) {
            pauseAfter(e);
        }
    }

    /** Returns whether it gave the term up for another worker. */
    private boolean holdOneTerm() throws InterruptedException {
        try (Term term = awaitTerm()) {
            if (handover.isMeantForAnother()) {
                LOG.info("Leaving term {} to the standby that has offered to lead", term.epoch());
                return true;
            }
            hasLed = true;
            retryState.clear();
            LOG.info("Leading term {}", term.epoch());
            lead(term);
            Optional<Problem> cause = handover.cause(term.epoch());
            if (cause.isEmpty()) {
                LOG.warn("Term {} has ended, because its lease was not renewed", term.epoch());
                return false;
            }
            LOG.warn("Handing term {} over to a standby that can reach what this worker cannot", term.epoch());
            health = () -> WorkerHealth.idle(0, cause);
            return true;
        }
    }

    private void watchReachability() {
        try {
            while (true) {
                Thread.sleep(destination.timeouts().poll());
                try {
                    connecting.poll(health.get());
                    handover.poll(this::health);
                } catch (Problem | OutOfMemoryError e) {
                    // The election reports an unreachable store, and the term a full heap.
                    LOG.debug("Cannot arrange a handover just now", e);
                }
            }
        } catch (InterruptedException _) {
            // Stopped.
        }
    }

    private Term awaitTerm() throws InterruptedException {
        while (true) {
            try {
                return election.awaitTerm();
            } catch (Problem problem) {
                retryState.report(problem);
                // Once the store is back a standby just waits and reports nothing, so its problem expires unless it
                // recurs.
                long until = System.nanoTime() + STANDBY_PROBLEM_LIFE.toNanos();
                health = () -> WorkerHealth.idle(0, retryState.current().filter(_ -> System.nanoTime() - until < 0));
                Thread.sleep(ELECTION_PAUSE);
            }
        }
    }

    private void lead(Term term) throws InterruptedException {
        try {
            lanes.lead(term, () -> handover.cause(term.epoch()).isPresent(), shown -> health = shown);
        } finally {
            health = this::idle;
        }
    }

    private void pauseAfter(Throwable failure) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        Thread.sleep(retryState.report(Problem.of(failure)));
    }

    private WorkerHealth idle() {
        return WorkerHealth.idle(0, retryState.current());
    }
}
