package canal.worker.state.lease;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.state.FencedTerm;
import canal.worker.state.Term;
import canal.worker.state.Versioned;
import canal.worker.state.lease.LeaseCandidate.Outcome;
import canal.worker.state.lease.SimulatedServer.Progress;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** One process, which runs the real election and checkpoint code on a clock and a network of its own. */
final class SimulatedWorker implements SimulatedLink.Network {
    private static final LeaseRules RULES = Simulation.RULES;
    private static final Duration GLANCE = Duration.ofMillis(700);

    private final Simulation simulation;
    private final Timeline timeline;
    private final Random random;
    private final LeaseHolder self;
    private final SimulatedLink link;
    private final LeaseCandidate candidate;
    private final long clockOffset;
    private final double clockRate;

    private Term term;
    private long frozenUntil;
    private long suspendedUntil;
    private long timeMissed;
    private long cutOffUntil;
    private boolean dead;
    private boolean handingOver;

    SimulatedWorker(Simulation simulation, LeaseHolder self) {
        this.simulation = simulation;
        this.timeline = simulation.timeline;
        this.random = simulation.random;
        this.self = self;
        this.link = new SimulatedLink(simulation.server, this);
        this.clockOffset = random.nextLong();
        this.clockRate = random.nextDouble(0.9, 1.1);
        this.candidate = new LeaseCandidate(link, link, RULES, self, this::nanoTime);
        timeline.spawn(this::run);
    }

    private long nanoTime() {
        return clockOffset + (long) ((Math.max(timeline.now(), suspendedUntil) - timeMissed) * clockRate);
    }

    private void run() {
        while (true) {
            despiteFaults(() -> {
                switch (candidate.campaign()) {
                    case Outcome.Won won -> lead(won.lease());
                    case Outcome.Wait wait -> sleep(wait.atMost().compareTo(GLANCE) < 0 ? wait.atMost() : GLANCE);
                }
            });
        }
    }

    private void lead(HeldLease lease) {
        timeline.spawn(() -> {
            sleep(RULES.renewInterval());
            while (lease.isValid()) {
                sleep(lease.renew());
            }
        });
        long confirmedBefore = simulation.confirmedCursor;
        try (Term started = FencedTerm.begin(link, lease, self.signature())) {
            term = started;
            simulation.checkLeaders();
            long cursor = started.inheritedCheckpoint()
                    .map(bytes -> Progress.parse(new String(bytes, UTF_8)).cursor())
                    .orElse(0L);
            Simulation.check(cursor >= confirmedBefore, "a leader inherited less than had been stored");
            while (started.isLeading() && !handingOver) {
                long next = ++cursor;
                despiteFaults(() -> save(started, next));
                sleep(Duration.ofMillis(random.nextInt(1500)));
            }
        }
        if (handingOver) {
            handingOver = false;
            sleep(Duration.ofSeconds(2));
        }
    }

    /** There are few schemas, so that slots are often refilled with what they held before. */
    private void save(Term leading, long cursor) {
        String schema = "schema" + random.nextInt(3);
        String chunk = leading.chunks().put(schema.getBytes(UTF_8));
        leading.store(new Progress(cursor, chunk, schema).encode());
        simulation.confirmedCursor = Math.max(simulation.confirmedCursor, cursor);
        leading.chunks().retainOnly(Set.of(chunk));
    }

    private void despiteFaults(Runnable step) {
        try {
            step.run();
        } catch (Problem problem) {
            if (problem.reason() != Reason.STATE_UNREACHABLE && problem.reason() != Reason.LEADERSHIP_LOST) {
                throw problem;
            }
            sleep(LeaseRules.RETRY_INTERVAL);
        }
    }

    @Override
    public <T> T call(Supplier<T> request) {
        awaitThaw();
        var answer = new AtomicReference<T>();
        Duration there = simulation.latency();
        Duration roundTrip = there.plus(simulation.latency());
        boolean arrives = !isCutOff() && !simulation.loses();
        if (arrives) {
            timeline.after(there, () -> answer.set(request.get()));
        }
        if (!arrives || simulation.loses() || roundTrip.compareTo(RULES.requestTimeout()) > 0) {
            pass(RULES.requestTimeout());
            throw new Problem(Reason.STATE_UNREACHABLE, "No answer.");
        }
        pass(roundTrip);
        return answer.get();
    }

    private void sleep(Duration byOwnClock) {
        if (byOwnClock.isPositive()) {
            pass(Duration.ofNanos((long) (byOwnClock.toNanos() / clockRate) + 2));
        }
        awaitThaw();
    }

    private void pass(Duration realTime) {
        timeline.sleep(realTime);
        awaitThaw();
    }

    private void awaitThaw() {
        while (!dead && timeline.now() < frozenUntil) {
            timeline.sleep(Duration.ofNanos(frozenUntil - timeline.now()));
        }
        if (dead || timeline.isOver()) {
            throw new Timeline.Halt();
        }
    }

    /** Reports come late, out of order or not at all. */
    void report(Versioned<LeaseView> lease) {
        if (!isCutOff() && !simulation.loses()) {
            timeline.after(simulation.latency(), () -> candidate.onLeaseSeen(lease));
        }
    }

    private boolean isCutOff() {
        return timeline.now() < cutOffUntil;
    }

    boolean isLeading() {
        return !dead && term != null && term.isLeading();
    }

    LeaseHolder holder() {
        return self;
    }

    void freeze(Duration length) {
        frozenUntil = Math.max(frozenUntil, timeline.now() + length.toNanos());
    }

    /** Freezes its clock too, as a suspended virtual machine may. Only fencing stops such a leader. */
    void suspend(Duration length) {
        if (timeline.now() >= suspendedUntil) {
            freeze(length);
            suspendedUntil = timeline.now() + length.toNanos();
            timeMissed += length.toNanos();
        }
    }

    boolean hasSoundClock() {
        return timeMissed == 0;
    }

    void cutOff(Duration length) {
        cutOffUntil = timeline.now() + length.toNanos();
    }

    void handOver() {
        handingOver = true;
    }

    void kill() {
        dead = true;
    }

    void hearOfDeath(LeaseHolder holder) {
        candidate.provenDead(holder);
    }
}
