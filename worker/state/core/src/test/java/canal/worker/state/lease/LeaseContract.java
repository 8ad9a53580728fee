package canal.worker.state.lease;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.worker.problem.Reason;
import canal.worker.state.Election;
import canal.worker.state.Election.Member;
import canal.worker.state.ElectionContract;
import canal.worker.state.StateStore;
import canal.worker.state.Term;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** What the stores that elect on a lease promise besides. */
public abstract class LeaseContract extends ElectionContract {
    /** So long that whatever a test sees happen was brought about by a watch, and not by a timer. */
    protected static final LeaseRules ENDLESS = new LeaseRules(Duration.ofMinutes(10));

    private static final LeaseRules SHORT = new LeaseRules(Duration.ofSeconds(3));
    protected static final Duration PATIENCE = Duration.ofSeconds(60);

    protected abstract LeaseElection.Backend backend(LeaseRules rules);

    protected abstract void deleteLease();

    protected abstract void signalServer(String signal);

    @Override
    protected final Election join(String name) {
        return join(holder(name, 1), ENDLESS);
    }

    protected final LeaseElection join(LeaseHolder self, LeaseRules rules) {
        return closedAfterTest(new LeaseElection(
                backend(rules), rules, self, Thread.ofPlatform().daemon().factory()));
    }

    public static LeaseHolder holder(String name, long startedAtMillis) {
        return new LeaseHolder(name, name + ".test", "seat-" + name, startedAtMillis);
    }

    @Override
    protected final StateStore store() {
        return closedAfterTest(backend(ENDLESS)).state();
    }

    @Test
    void aStandbyKnowsWhereTheLeaderIs() throws Exception {
        try (Term _ = lead(join("a"))) {
            Election standby = join("b");
            assertStillWaits(campaign(standby));

            await().atMost(PATIENCE).until(standby::leader, Optional.of(new Member("a", "a.test"))::equals);
        }
    }

    @Test
    void aLeaderThatHasHandedOverKnowsWhereItsSuccessorIs() throws Exception {
        Election former = join("a");
        lead(former).close();
        try (Term _ = lead(join("b"))) {
            await().atMost(PATIENCE).until(former::leader, Optional.of(new Member("b", "b.test"))::equals);
        }
    }

    @Test
    void aSilentLeaderIsReplacedOnlyOnceItsLeaseHasRunOut() throws Exception {
        Election silent = join(holder("a", 1), SHORT);
        long beforeClaim = System.nanoTime();
        lead(silent).store(bytes("position"));
        silent.close();

        try (Term successor = lead(join("b"))) {
            assertThat(Duration.ofNanos(System.nanoTime() - beforeClaim)).isGreaterThan(SHORT.duration());
            assertThat(successor.inheritedCheckpoint()).contains(bytes("position"));
        }
    }

    @Test
    void aRestartInTheSameSeatFreesTheLeaseAtOnceAndTheOldLeaderLearnsOfIt() throws Exception {
        Term old = lead(join(holder("a", 1), ENDLESS));

        try (Term restarted = campaign(join(holder("a", 2), ENDLESS)).get(60, SECONDS)) {
            assertThat(restarted.epoch()).isGreaterThan(old.epoch());
            await().atMost(PATIENCE).until(() -> !old.isLeading());
            old.close();
            assertStillWaits(campaign(join("c")));
        }
    }

    @Test
    void aDeletedLeaseIsMadeAgainByItsLeaderAndNotTakenByAStandby() throws Exception {
        try (Term term = lead(join("a"))) {
            Future<Term> standby = campaign(join("b"));
            assertStillWaits(standby);
            LeaseStore leases = closedAfterTest(backend(ENDLESS)).leases();

            deleteLease();

            await().atMost(PATIENCE).until(() -> leases.read().value().holder(), Optional.of(holder("a", 1))::equals);
            assertStillWaits(standby);
            term.store(bytes("still leading"));
        }
    }

    @Test
    void aQuietLeaderNoticesThatItsCheckpointIsGone() throws Exception {
        Election election = join(holder("a", 1), SHORT);
        try (Term term = lead(election)) {
            deleteCheckpoint();
            await().atMost(PATIENCE).until(() -> !term.isLeading());
        }
        assertProblem(Reason.STATE_MISSING, () -> lead(election));
    }

    @Test
    void aLongOutageEndsTheTermAndANewOneBeginsUnaided() throws Exception {
        Election election = join(holder("a", 1), SHORT);
        Term before = lead(election);
        before.store(bytes("position"));

        signalServer("STOP");
        try {
            await().atMost(PATIENCE).until(() -> !before.isLeading());
            assertProblem(Reason.STATE_UNREACHABLE, election::awaitTerm);
        } finally {
            signalServer("CONT");
        }
        before.close();

        try (Term after = lead(election)) {
            assertThat(before.isLeading()).isFalse();
            assertThat(after.inheritedCheckpoint()).contains(bytes("position"));
        }
    }
}
