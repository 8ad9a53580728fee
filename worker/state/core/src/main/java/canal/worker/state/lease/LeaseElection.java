package canal.worker.state.lease;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Threads;
import canal.worker.state.Election;
import canal.worker.state.FencedTerm;
import canal.worker.state.StateCell;
import canal.worker.state.StateRecord;
import canal.worker.state.StateStore;
import canal.worker.state.Term;
import canal.worker.state.Versioned;
import canal.worker.state.lease.LeaseCandidate.Outcome;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the election: the campaign on the caller's thread, and each term's renewals on a thread of their own. */
public final class LeaseElection implements Election {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseElection.class);

    private final Backend backend;
    private final LeaseRules rules;
    private final LeaseHolder self;
    private final ThreadFactory threads;
    private final LeaseCandidate candidate;
    private final WakeUpSignal campaignWakeUp = new WakeUpSignal();
    private final AtomicReference<Optional<LeaseHolder>> announced = new AtomicReference<>(Optional.empty());

    private volatile Runnable holderListener = () -> {};
    private volatile @Nullable Renewer renewer;
    private volatile boolean claimInDoubt;

    /** The lease that this worker has won, until it campaigns again or is closed. */
    private volatile @Nullable HeldLease lastWon;

    /** A store's lease and state, and the connection that they share. */
    public interface Backend extends AutoCloseable {
        LeaseStore leases();

        StateStore state();

        /** See {@link Election#handover}. */
        StateCell handover();

        /** Called before each campaign. */
        default void prepare() {}

        @Override
        void close();
    }

    public LeaseElection(Backend backend, LeaseRules rules, LeaseHolder self, ThreadFactory threads) {
        this.backend = backend;
        this.threads = threads;
        this.rules = rules;
        this.self = self;
        this.candidate = new LeaseCandidate(backend.leases(), backend.state(), rules, self, System::nanoTime);
        backend.leases().watch(new LeaseListener());
    }

    @Override
    public Term awaitTerm() throws InterruptedException {
        lastWon = null;
        try {
            backend.prepare();
            // A worker that failed to lead stays out of the election for a while, so that the lease is not passed
            // around endlessly.
            StateRecord.readCheckpoint(backend.state());
            candidate.missed();
            HeldLease lease = win();
            lastWon = lease;
            var renewing = new Renewer(lease);
            renewer = renewing;
            Threads.start(threads, "lease-renewer", renewing);
            FencedTerm term = FencedTerm.begin(backend.state(), lease, self.signature());
            renewing.term = term;
            return term;
        } catch (Problem problem) {
            if (Thread.interrupted()) {
                claimInDoubt = true;
                throw new InterruptedException("Stopped while waiting for the store");
            }
            throw problem;
        }
    }

    private HeldLease win() throws InterruptedException {
        while (true) {
            Outcome outcome = candidate.campaign();
            announceHolder();
            switch (outcome) {
                case Outcome.Won won -> {
                    return won.lease();
                }
                case Outcome.Wait wait -> campaignWakeUp.await(wait.atMost());
            }
        }
    }

    @Override
    public Optional<Member> leader() {
        return holder().map(LeaseHolder::member);
    }

    @Override
    public StateCell handover() {
        return backend.handover();
    }

    /** The process that was last seen to hold the lease. */
    public Optional<LeaseHolder> holder() {
        return candidate.holder();
    }

    /** The listener must return quickly. */
    public void onNewHolder(Runnable listener) {
        holderListener = listener;
    }

    /**
     * Lets this worker claim the holder's lease at once. Call it only with proof that the holder has ended, or there
     * could be two leaders.
     */
    public void provenDead(LeaseHolder holder) {
        candidate.provenDead(holder);
        campaignWakeUp.signal();
    }

    private void announceHolder() {
        Optional<LeaseHolder> holder = holder();
        if (!announced.getAndSet(holder).equals(holder)) {
            holderListener.run();
        }
    }

    @Override
    public void close() {
        lastWon = null;
        Renewer last = renewer;
        if (last != null) {
            last.lease.end();
            last.wakeUp.signal();
        }
        try (backend) {
            if (claimInDoubt) {
                HeldLease.releaseIfOwn(backend.leases(), self);
            }
        } catch (Problem problem) {
            LOG.debug("A claim that may have landed is left to run out", problem);
        }
    }

    private final class LeaseListener implements LeaseStore.Listener {
        @Override
        public void onLeaseSeen(Versioned<LeaseView> lease) {
            candidate.onLeaseSeen(lease);
            announceHolder();
            wake(!lease.value().holder().equals(Optional.of(self)));
        }

        @Override
        public void missed() {
            candidate.missed();
            wake(true);
            HeldLease won = lastWon;
            if (won != null && !won.isValid()) {
                Threads.start(threads, "successor-search", this::findSuccessor);
            }
        }

        /** A leader that has handed over neither campaigns nor renews, but must know where to relay its clients. */
        private synchronized void findSuccessor() {
            try {
                candidate.onLeaseSeen(backend.leases().read());
                announceHolder();
            } catch (Problem problem) {
                LOG.debug("Clients must wait for the Service to find the next leader", problem);
            }
        }

        /**
         * A report from the watch may be older than our claim. So a leader that seems to have lost the lease renews at
         * once, to find out.
         */
        private void wake(boolean leaderInDoubt) {
            campaignWakeUp.signal();
            Renewer current = renewer;
            if (leaderInDoubt && current != null) {
                current.wakeUp.signal();
            }
        }
    }

    private final class Renewer implements Runnable {
        private final HeldLease lease;
        private final WakeUpSignal wakeUp = new WakeUpSignal();
        private volatile @Nullable FencedTerm term;
        private long auditedAt = System.nanoTime();

        Renewer(HeldLease lease) {
            this.lease = lease;
        }

        @Override
        public void run() {
            try {
                wakeUp.await(rules.renewInterval());
                while (lease.isValid()) {
                    Duration pause = lease.renew();
                    long renewedAt = System.nanoTime();
                    if (pause.compareTo(LeaseRules.RETRY_INTERVAL) > 0) {
                        auditIfDue();
                    }
                    wakeUp.await(pause.minusNanos(System.nanoTime() - renewedAt));
                }
            } catch (InterruptedException _) {
                lease.end();
            }
        }

        /** A quiet destination stores nothing, and would not otherwise learn that its checkpoint is gone. */
        private void auditIfDue() {
            FencedTerm audited = term;
            if (audited == null
                    || System.nanoTime() - auditedAt < rules.duration().toNanos()) {
                return;
            }
            auditedAt = System.nanoTime();
            try {
                audited.confirm();
            } catch (Problem problem) {
                // Nothing to report here: the renewals report an outage, and the worker reports the end of a term,
                // which may be an orderly one.
                if (problem.reason() != Reason.STATE_UNREACHABLE && problem.reason() != Reason.LEADERSHIP_LOST) {
                    LOG.warn("{}", problem.getMessage());
                }
            }
        }
    }
}
