package canal.operator.status;

import static canal.operator.Fixtures.NEW;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.CanalDestination;
import canal.api.DestinationStatus;
import canal.operator.Fixtures;
import canal.operator.workers.WorkerPod;
import canal.operator.workers.WorkerPods;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each step starts from the stored status alone, as an operator does that has just been restarted. */
class StatusEventDetectorTest {
    private static final String DONE = "operations: [{name: rewind, outcome: Done, message: Moved.}]";
    private static final String FAILED_OVER =
            "sources: [{name: main, position: 'b:4', lastFailover: {time: '%s', message: Now b.}}]";

    private final CanalDestination destination = Fixtures.destination("");
    private final List<String> keys = new ArrayList<>();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    @BeforeEach
    void start() {
        assertThat(withoutPods()).isEmpty();
        assertThat(reporting("")).containsExactly("Leading", "Streaming");
    }

    @Test
    void anOutcomeIsToldOnceThroughAHandoverAndALeaderThatIsNotUpYet() {
        assertThat(reporting(DONE)).containsExactly("OperationDone");
        assertThat(reporting(DONE)).isEmpty();
        assertThat(withoutPods()).isEmpty();
        assertThat(reporting("epoch: 2, streaming: false, sources: []")).containsExactly("Leading");
        assertThat(destination.getStatus().operations()).hasSize(1);
        assertThat(reporting("epoch: 2, " + DONE.replace("]", ", {name: b, outcome: Refused, message: Gone.}]")))
                .containsExactly("OperationRefused!", "Streaming");
    }

    @Test
    void eachSinksTroubleIsToldOnceAndTheSummaryCountsThoseThatStream() {
        String down = "{name: %s, streaming: false, problem: {reason: SinkFailed, message: m}}";
        String blocked = "problem: {reason: SinkFailed, message: 'Sink a: m'}, streaming: false, sinks: [%s, %s]";
        String fine = "{name: b, streaming: true}";

        assertThat(reporting(blocked.formatted(down.formatted("a"), fine))).containsExactly("SinkFailed!");
        assertThat(destination.getStatus().summary().sinks()).isEqualTo("1/2");
        assertThat(reporting(blocked.formatted(down.formatted("a"), down.formatted("b"))))
                .containsExactly("SinkFailed!");
        assertThat(reporting(blocked.formatted(down.formatted("a"), down.formatted("b"))))
                .isEmpty();
        assertThat(reporting(blocked.formatted(down.formatted("a"), fine))).containsExactly("Recovered");
        assertThat(keys).doesNotHaveDuplicates();
    }

    @Test
    void eachFailoverOfASourceIsToldOnce() {
        assertThat(reporting(FAILED_OVER.formatted("one"))).containsExactly("SourceFailover!");
        withoutPods();
        assertThat(reporting("epoch: 2, " + FAILED_OVER.formatted("one"))).containsExactly("Leading", "Streaming");
        assertThat(reporting("epoch: 2, " + FAILED_OVER.formatted("two"))).containsExactly("SourceFailover!");
        assertThat(keys).doesNotHaveDuplicates();
    }

    @Test
    void aTroubleIsToldWhenItBeginsAndEndsAndNotWhenItsWordsChange() {
        assertThat(reporting("warnings: [{reason: A, message: a}, {reason: B, message: b}]"))
                .containsExactly("A!", "B!");
        assertThat(reporting("warnings: [{reason: B, message: c}]")).containsExactly("Recovered");
        for (int twice = 0; twice < 2; twice++) {
            assertThat(reporting("problem: {reason: LoginRefused, message: m}")).containsExactly("LoginRefused!");
            assertThat(reporting("")).containsExactly("Streaming");
        }
        assertThat(keys).doesNotHaveDuplicates();
    }

    @Test
    void aSuspensionIsToldWhenItsPodsHaveGoneOrElseWhenItEnds() {
        destination.setSpec(Fixtures.destination("suspend: true").getSpec());
        assertThat(reporting("")).isEmpty();
        destination.setSpec(Fixtures.destination("").getSpec());
        assertThat(withoutPods()).containsExactly("Suspended", "Resumed");

        destination.setSpec(Fixtures.destination("suspend: true").getSpec());
        assertThat(withoutPods()).containsExactly("Suspended");
        assertThat(withoutPods()).isEmpty();
    }

    private List<String> reporting(String fields) {
        return step(List.of(new WorkerPod(Fixtures.readyPod(0, NEW), Fixtures.report(fields))));
    }

    private List<String> withoutPods() {
        return step(List.of());
    }

    /** The reasons, with an exclamation mark for a warning. */
    private List<String> step(List<WorkerPod> workers) {
        now = now.plusSeconds(1);
        var observation = new Observation(new WorkerPods(workers, NEW), Observation.CheckpointState.CREATED, null);
        DestinationStatus next = new StatusBuilder(destination, observation, now).build();
        List<StatusEvent> found = StatusEventDetector.between(destination.getStatus(), next);
        destination.setStatus(next);
        found.forEach(statusEvent -> keys.add(statusEvent.key()));
        return found.stream()
                .map(each -> each.reason() + (each.warning() ? "!" : ""))
                .toList();
    }
}
