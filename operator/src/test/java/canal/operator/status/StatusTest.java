package canal.operator.status;

import static canal.api.DestinationStatus.DEGRADED;
import static canal.api.DestinationStatus.PROGRESSING;
import static canal.api.DestinationStatus.READY;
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
import static org.assertj.core.api.Assertions.tuple;

import canal.api.CanalDestination;
import canal.api.DestinationStatus;
import canal.api.DestinationStatus.Phase;
import canal.api.WorkerReport;
import canal.api.WorkerReport.Notice;
import canal.operator.Fixtures;
import canal.operator.workers.WorkerPod;
import canal.operator.workers.WorkerPods;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatusTest {
    private final CanalDestination destination = Fixtures.destination("");
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    @Test
    void readyMeansThatALeaderStreams() {
        DestinationStatus status = status(standby(0, NEW), leader(1, NEW));

        assertThat(summary(status)).containsExactly("True Streaming", "False UpToDate", "False Healthy");
        assertThat(status.leader()).isEqualTo("orders-worker-1");
        assertThat(status.standbys()).containsExactly("orders-worker-0");
    }

    @Test
    void aLeadersProblemIsTheReason() {
        DestinationStatus status = status(new WorkerPod(readyPod(0, NEW), leading(1, "", PROBLEM)), standby(1, NEW));

        assertThat(status.phase()).isEqualTo(Phase.BLOCKED);
        assertThat(summary(status)).containsExactly("False LoginRefused", "False UpToDate", "True LoginRefused");
        assertThat(condition(status, READY).getMessage()).isEqualTo(PROBLEM.message());
    }

    @Test
    void aStandbysProblemBlocksOnlyWhenNobodyCanLead() {
        var troubled = new WorkerPod(readyPod(1, NEW), WorkerReport.standby(PROBLEM));

        assertThat(summary(status(leader(0, NEW), troubled)))
                .startsWith("True Streaming")
                .endsWith("True LoginRefused");
        assertThat(summary(status(standby(0, NEW), troubled))).startsWith("False NoLeader");
        assertThat(summary(status(silent(0, NEW, ""), troubled))).startsWith("False LoginRefused");
    }

    @Test
    void aLeaderThatHasStoppedReportingIsNotReady() {
        assertThat(summary(status(new WorkerPod(labelled(readyPod(0, NEW)), null), standby(1, NEW))))
                .startsWith("False LeaderNotReporting");
    }

    @Test
    void ofTwoThatClaimToLeadTheLaterTermDoes() {
        assertThat(status(leader(0, NEW), new WorkerPod(readyPod(1, NEW), leading(2, "", null)))
                        .leader())
                .isEqualTo("orders-worker-1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PodUnschedulable | conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]
            ImagePullFailed  | containerStatuses: [{name: worker, state: {waiting: {reason: ImagePullBackOff}}}]
            OutOfMemory      | containerStatuses: [{name: worker, state: {waiting: {}}, lastState: {terminated: {reason: OOMKilled}}}]
            OutOfMemory      | containerStatuses: [{name: worker, state: {terminated: {exitCode: 3}}}]
            WorkerCrashed    | containerStatuses: [{name: worker, state: {terminated: {exitCode: 1}}}]
            NoLeader         | containerStatuses: [{name: worker, state: {waiting: {reason: ContainerCreating}}}]
            """)
    void aPodThatCannotRunSaysWhy(String reason, String podStatus) {
        assertThat(summary(status(silent(0, NEW, podStatus)))).startsWith("False " + reason);
    }

    @Test
    void aWorkerThatRefusesToStartIsQuoted() {
        String ended =
                "containerStatuses: [{name: worker, state: {terminated: {exitCode: 2, message: 'canal-worker: Lower it.'}}}]";

        assertThat(condition(status(silent(0, NEW, ended)), READY).getMessage()).endsWith("code 2. Lower it.");
    }

    @Test
    void nothingIsWrittenUntilTheWorkersOfTheStoredStatusHaveHadTimeToAnswer() {
        DestinationStatus stored = status(leader(0, NEW));
        Function<WorkerPod, Boolean> isPremature =
                worker -> StatusWritePolicy.isPremature(stored, new WorkerPods(List.of(worker), NEW));

        assertThat(isPremature.apply(new WorkerPod(readyPod(0, NEW), null, true)))
                .isTrue();
        assertThat(isPremature.apply(new WorkerPod(readyPod(0, NEW), null, false)))
                .isFalse();
        assertThat(isPremature.apply(new WorkerPod(readyPod(1, NEW), null, true)))
                .isFalse();
    }

    @Test
    void aGroupIsSummedUpByItsSlowestSourceAndKeepsItsPositionsButNoLagWithoutALeader() {
        WorkerReport report = Fixtures.report("""
                sources: [{name: east, position: 'e:4', lagSeconds: 1}, {name: west, position: 'w:9', lagSeconds: 7}],
                subscribers: [{id: '1', position: 'w:8', lagSeconds: 7}, {id: '2', position: 'w:4', lagSeconds: 30}]""");
        destination.setStatus(status(new WorkerPod(readyPod(0, NEW), report)));

        assertThat(destination.getStatus().summary())
                .isEqualTo(new DestinationStatus.Summary("west=w:9", 30L, "2=w:4(30s),1=w:8(7s)", null, null, null));
        assertThat(status().sources())
                .extracting("position", "lagSeconds")
                .containsExactly(tuple("e:4", null), tuple("w:9", null));
    }

    @Test
    void withNoLeaderTheTimeBeforeThePurgeRunsDownAndItsLastQuarterIsAWarning() {
        WorkerReport report = Fixtures.report(
                "sources: [{name: a, secondsUntilPurge: 345600}, {name: b, secondsUntilPurge: 999999}]");
        destination.setStatus(status(new WorkerPod(readyPod(0, NEW), report)));
        assertThat(destination.getStatus().summary().purgeIn()).isEqualTo("4d");
        destination.setSpec(Fixtures.destination("suspend: true").getSpec());
        destination.setStatus(status());

        now = now.plus(Duration.ofHours(71));
        assertThat(status().resumeBy()).isEqualTo("2026-01-05T00:00:00Z");
        assertThat(status().summary().purgeIn()).isEqualTo("25h");
        assertThat(summary(status())).containsExactly("False Suspended", "False UpToDate", "False Healthy");
        now = now.plus(Duration.ofHours(2));
        assertThat(summary(status())).endsWith("True PurgeApproaching");
        assertThat(status(new WorkerPod(readyPod(0, NEW), report)).resumeBy()).isNull();
    }

    @Test
    void theCountdownOutlivesALeaderThatHasNotReachedItsSourceAndEndsWithTheExpiry() {
        Function<String, DestinationStatus> reporting = fields ->
                status(new WorkerPod(readyPod(0, NEW), Fixtures.report("sources: [{name: a, " + fields + "}]")));
        destination.setStatus(reporting.apply("secondsUntilPurge: 345600"));
        destination.setStatus(reporting.apply("expiryUnknown: true"));

        now = now.plus(Duration.ofHours(71));
        assertThat(reporting.apply("expiryUnknown: true").summary().purgeIn()).isEqualTo("25h");
        assertThat(status().resumeBy()).isEqualTo("2026-01-05T00:00:00Z");
        assertThat(reporting.apply("lagSeconds: 0").resumeBy()).isNull();
    }

    @Test
    void theSlowestCopyIsSummedUpAndItsProgressOutlivesTheLeader() {
        WorkerReport report = Fixtures.report("""
                sources: [{name: a, snapshot: {request: Initial, complete: true, rows: 9, percent: 100}}, \
                {name: b, snapshot: {request: Initial, complete: false, table: shop.t, rows: 7, percent: 42, secondsLeft: 200}}]""");
        destination.setStatus(status(new WorkerPod(readyPod(0, NEW), report)));

        assertThat(destination.getStatus().summary().copied()).isEqualTo("42%(3m)");
        assertThat(status().sources().getLast().snapshot())
                .isEqualTo(new WorkerReport.Snapshot("Initial", false, "shop.t", 7, 42, 200L, List.of()));
    }

    @Test
    void anObstacleDoesNotDenyThatOldPodsStream() {
        var workers = new WorkerPods(List.of(leader(0, OLD)), null);

        assertThat(summary(status(new Observation(
                        workers, Observation.CheckpointState.CREATED, new Notice("SecretMissing", "")))))
                .containsExactly("True Streaming", "False SecretMissing", "True SecretMissing");
    }

    @Test
    void readyKeepsTheOldGenerationUntilTheLeaderRunsTheNewSpec() {
        destination.setStatus(status(leader(0, NEW)));
        destination.getMetadata().setGeneration(5L);

        DestinationStatus rolling = status(leader(0, OLD), standby(1, NEW));
        assertThat(rolling.observedGeneration()).isEqualTo(5);
        assertThat(condition(rolling, READY).getObservedGeneration()).isEqualTo(1);
        assertThat(condition(rolling, PROGRESSING).getStatus()).isEqualTo("True");
        assertThat(condition(status(leader(1, NEW)), READY).getObservedGeneration())
                .isEqualTo(5);
    }

    @Test
    void newsIsWrittenAtOnceProgressAfterTenSecondsAndNoChangeNever() {
        DestinationStatus stored = status(leader(0, NEW));
        destination.setStatus(stored);
        var moved = new WorkerPod(leader(0, NEW).pod(), leading(1, "binlog.000002:4", null));

        now = now.plusSeconds(9);
        assertThat(StatusWritePolicy.isDue(stored, status(leader(0, NEW), standby(1, NEW))))
                .isTrue();
        assertThat(StatusWritePolicy.isDue(stored, status(moved))).isFalse();
        now = now.plusSeconds(1);
        assertThat(StatusWritePolicy.isDue(stored, status(moved))).isTrue();
        assertThat(StatusWritePolicy.isDue(stored, status(leader(0, NEW)))).isFalse();
    }

    private DestinationStatus status(WorkerPod... workers) {
        return status(
                new Observation(new WorkerPods(List.of(workers), NEW), Observation.CheckpointState.CREATED, null));
    }

    private DestinationStatus status(Observation observation) {
        return new StatusBuilder(destination, observation, now).build();
    }

    private static List<String> summary(DestinationStatus status) {
        return Stream.of(READY, PROGRESSING, DEGRADED)
                .map(type -> condition(status, type))
                .map(condition -> condition.getStatus() + " " + condition.getReason())
                .toList();
    }

    private static Condition condition(DestinationStatus status, String type) {
        return status.condition(type).orElseThrow();
    }
}
