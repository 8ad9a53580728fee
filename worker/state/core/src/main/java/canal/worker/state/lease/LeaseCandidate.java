package canal.worker.state.lease;

import canal.worker.state.StateRecord;
import canal.worker.state.StateStore;
import canal.worker.state.Versioned;
import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A standby's side of the election. One thread campaigns; any thread may tell it what it has seen. */
final class LeaseCandidate {
    sealed interface Outcome {
        record Won(HeldLease lease) implements Outcome {}

        record Wait(Duration atMost) implements Outcome {}
    }

    private record Sighting(Versioned<LeaseView> lease, long firstSeen, long lastSeen) {}

    private final LeaseStore leases;
    private final StateStore state;
    private final LeaseRules rules;
    private final LeaseHolder self;
    private final LongSupplier nanoClock;

    private volatile @Nullable Sighting sighting;
    private volatile @Nullable LeaseHolder provenDead;
    private volatile boolean stale;

    LeaseCandidate(LeaseStore leases, StateStore state, LeaseRules rules, LeaseHolder self, LongSupplier nanoClock) {
        this.leases = leases;
        this.state = state;
        this.rules = rules;
        this.self = self;
        this.nanoClock = nanoClock;
    }

    /** Claims the lease if the rules allow it, and otherwise says when to come back. */
    Outcome campaign() {
        Sighting seen = sighting;
        if (seen == null || stale || since(seen.lastSeen()).compareTo(rules.pollInterval()) >= 0) {
            stale = false;
            seen = record(leases.read());
        }
        LeaseView lease = seen.lease().value();
        Duration untilPoll = rules.pollInterval().minus(since(seen.lastSeen()));
        Optional<Duration> silence = rules.silenceBeforeClaim(lease, self, isProvenUnused(lease));
        if (silence.isEmpty()) {
            return new Outcome.Wait(untilPoll);
        }
        Duration untilClaim = silence.get().minus(since(seen.firstSeen()));
        return untilClaim.isPositive()
                ? new Outcome.Wait(Comparators.min(untilClaim, untilPoll))
                : claim(seen.lease().version());
    }

    private boolean isProvenUnused(LeaseView lease) {
        return lease instanceof LeaseView.Blank
                ? StateRecord.readCheckpoint(state).value().epoch() == 0
                : lease.holder().filter(holder -> holder.equals(provenDead)).isPresent();
    }

    private Outcome claim(String version) {
        stale = true;
        long sentAt = nanoClock.getAsLong();
        Optional<String> claimed = leases.claim(version, self, rules.duration());
        if (claimed.isEmpty()) {
            return new Outcome.Wait(Duration.ZERO);
        }
        record(new Versioned<>(claimed.get(), new LeaseView.Held(self, rules.duration())));
        return new Outcome.Won(new HeldLease(leases, rules, self, nanoClock, claimed.get(), sentAt));
    }

    void onLeaseSeen(Versioned<LeaseView> lease) {
        record(lease);
    }

    void missed() {
        stale = true;
    }

    void provenDead(LeaseHolder holder) {
        provenDead = holder;
    }

    Optional<LeaseHolder> holder() {
        return Optional.ofNullable(sighting)
                .flatMap(seen -> seen.lease().value().holder());
    }

    private synchronized Sighting record(Versioned<LeaseView> lease) {
        long now = nanoClock.getAsLong();
        Sighting last = sighting;
        boolean unchanged = last != null && last.lease().version().equals(lease.version());
        var seen = new Sighting(lease, last != null && unchanged ? last.firstSeen() : now, now);
        sighting = seen;
        return seen;
    }

    private Duration since(long nanos) {
        return Duration.ofNanos(nanoClock.getAsLong() - nanos);
    }
}
