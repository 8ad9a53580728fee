package canal.operator.workers;

import static canal.operator.Fixtures.NEW;
import static canal.operator.Fixtures.OLD;
import static canal.operator.Fixtures.PROBLEM;
import static canal.operator.Fixtures.labelled;
import static canal.operator.Fixtures.leader;
import static canal.operator.Fixtures.leading;
import static canal.operator.Fixtures.readyPod;
import static canal.operator.Fixtures.silent;
import static canal.operator.Fixtures.standby;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.operator.Fixtures;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

class RolloutTest {
    @Test
    void standbysGoFirst() {
        assertThat(replaced(standby(0, OLD), leader(1, OLD), standby(2, OLD))).containsExactly(0, 2);
    }

    @Test
    void theLeaderStaysWhileAnOutdatedStandbyCouldSucceedIt() {
        assertThat(replaced(standby(0, NEW), leader(1, OLD), standby(2, OLD))).containsExactly(2);
    }

    @Test
    void theLeaderGoesOnceOneNewStandbyCanTakeOver() {
        assertThat(replaced(leader(0, OLD), standby(1, NEW), silent(2, NEW, "")))
                .containsExactly(0);
    }

    @Test
    void aWorkingLeaderStaysWhileNoNewStandbyCanTakeOver() {
        assertThat(replaced(leader(0, OLD), silent(1, NEW, ""))).isEmpty();
        assertThat(replaced(leader(0, OLD), new WorkerPod(readyPod(1, NEW), null)))
                .isEmpty();
        assertThat(replaced(leader(0, OLD), new WorkerPod(readyPod(1, NEW), WorkerReport.standby(PROBLEM))))
                .isEmpty();
    }

    @Test
    void aLeaderWithNoStandbyByDesignGoesAtOnce() {
        assertThat(replaced(leader(0, OLD))).containsExactly(0);
    }

    @Test
    void aBlockedLeaderWaitsForNobody() {
        var blocked = new WorkerPod(labelled(readyPod(0, OLD)), leading(1, "", PROBLEM));

        assertThat(replaced(blocked, silent(1, NEW, ""))).containsExactly(0);
        assertThat(replaced(blocked, standby(1, OLD))).containsExactly(0, 1);
    }

    @Test
    void aLeaderThatFeedsOneOfTwoSinksStaysUntilAStandbyCanTakeOver() {
        var partly = new WorkerPod(
                labelled(readyPod(0, OLD)),
                Fixtures.report(
                        "streaming: false, problem: {reason: SinkFailed, message: m}, sinks: [{name: a, streaming: false}, {name: b, streaming: true}]"));

        assertThat(replaced(partly, silent(1, NEW, ""))).isEmpty();
        assertThat(replaced(partly, standby(1, NEW))).containsExactly(0);
    }

    @Test
    void podsThatNeverWereReadyAreReplacedWhateverTheirLabel() {
        assertThat(replaced(new WorkerPod(labelled(silent(0, OLD, "").pod()), null), silent(1, OLD, "")))
                .containsExactly(0, 1);
    }

    @Test
    void theLastOldPodMayRestartWhileNoNewOneCanTakeOverButNotLoop() {
        String container = "containerStatuses: [{name: worker, state: {%s}}]";
        WorkerPod unschedulable = silent(1, NEW, "");

        assertThat(replaced(silent(0, OLD, container.formatted("terminated: {exitCode: 137}")), unschedulable))
                .isEmpty();
        assertThat(replaced(silent(0, OLD, container.formatted("running: {}")), unschedulable))
                .isEmpty();
        assertThat(replaced(standby(0, OLD), unschedulable)).isEmpty();
        assertThat(replaced(silent(0, OLD, container.formatted("waiting: {reason: CrashLoopBackOff}")), unschedulable))
                .containsExactly(0);
    }

    @Test
    void oneOldPodStaysWhenARolloutMeetsAFailover() {
        assertThat(replaced(standby(0, OLD), standby(1, OLD))).containsExactly(1);
    }

    @Test
    void theLabelProtectsALeaderThatHasNotBeenPolledYet() {
        assertThat(replaced(new WorkerPod(labelled(readyPod(0, OLD)), null), new WorkerPod(readyPod(1, OLD), null)))
                .containsExactly(1);
    }

    @Test
    void aPodThatIsStuckOnItsWayOutHoldsUpNothing() {
        WorkerPod stuck = standby(2, OLD);
        stuck.pod().getMetadata().setDeletionTimestamp("2026-01-01T00:00:00Z");

        assertThat(replaced(leader(0, OLD), standby(1, NEW), stuck)).containsExactly(0);
    }

    @Test
    void nothingGoesBeforeTheStatefulSetsControllerHasSeenTheTemplate() {
        StatefulSet set = new StatefulSetBuilder()
                .withNewMetadata()
                .withGeneration(3L)
                .endMetadata()
                .withNewStatus()
                .withObservedGeneration(2L)
                .withUpdateRevision(NEW)
                .endStatus()
                .build();

        assertThat(Rollout.toReplace(new WorkerPods(List.of(standby(0, OLD)), null).wanting(set), 1))
                .isEmpty();
    }

    private static List<Integer> replaced(WorkerPod... workers) {
        List<WorkerPod> all = List.of(workers);
        return Rollout.toReplace(new WorkerPods(all, NEW), all.size()).stream()
                .map(all::indexOf)
                .toList();
    }
}
