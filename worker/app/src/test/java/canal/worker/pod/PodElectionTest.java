package canal.worker.pod;

import static canal.worker.state.ElectionContract.assertProblem;
import static canal.worker.state.ElectionContract.assertStillWaits;
import static canal.worker.state.ElectionContract.bytes;
import static canal.worker.state.ElectionContract.lead;
import static canal.worker.state.kubernetes.TestNamespace.NAMES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.Names;
import canal.api.StateSpec;
import canal.testbed.kubernetes.ApiServer;
import canal.testbed.kubernetes.Etcd;
import canal.worker.problem.Reason;
import canal.worker.state.Election;
import canal.worker.state.Term;
import canal.worker.state.kubernetes.TestNamespace;
import canal.worker.state.lease.LeaseHolder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** There is no kubelet here, so the tests write the pods' status. */
@Tag("server")
@Timeout(180)
class PodElectionTest {
    private static final Instant STARTED = Instant.parse("2026-01-01T12:00:00.500Z");
    private static final StateSpec KUBERNETES = new StateSpec(null, null, 600, null);

    private final TestNamespace namespace = new TestNamespace();
    private final ExecutorService standbys = Executors.newCachedThreadPool();
    private final List<Election> elections = new ArrayList<>();

    @AfterEach
    void stopWorkers() {
        standbys.shutdownNow();
        elections.forEach(Election::close);
    }

    @Test
    void theLabelFollowsTheLeaderEvenWhenTheLastOneCannotGiveItUp() throws Exception {
        Election first = startPod(0, KUBERNETES);
        Term term = lead(first);
        awaitLabelOnlyOn(0);
        term.close();
        first.close();

        lead(startPod(1, KUBERNETES));

        awaitLabelOnlyOn(1);
    }

    @Test
    void aLabelThatIsRemovedOrAddedByHandIsPutRight() throws Exception {
        lead(startPod(0, KUBERNETES));
        assertStillWaits(campaign(startPod(1, KUBERNETES)));
        awaitLabelOnlyOn(0);

        setRole(0, "null");
        awaitLabelOnlyOn(0);

        setRole(1, "\"leader\"");
        awaitLabelOnlyOn(0);
    }

    @Test
    void theKubeletsReportOfTheLeadersExitFreesTheLeaseButOtherReportsDoNot() throws Exception {
        lead(startPod(0, KUBERNETES));
        Future<Term> standby = campaign(startPod(1, KUBERNETES));

        reportExit(0, "Error", "2026-01-01T12:00:00Z");
        assertStillWaits(standby);
        reportExit(0, "ContainerStatusUnknown", "2026-01-01T12:05:00Z");
        assertStillWaits(standby);
        reportExit(0, "OOMKilled", "2026-01-01T12:05:00Z");

        assertThat(standby.get(60, SECONDS).isLeading()).isTrue();
    }

    @Test
    void neitherADeletedPodNorTheExitOfItsNamesakeProvesAnything() throws Exception {
        Term term = lead(startPod(0, KUBERNETES));
        Future<Term> standby = campaign(startPod(1, KUBERNETES));
        assertStillWaits(standby);

        namespace.kubectl("delete", "pod", NAMES.pod(0), "--grace-period=0", "--force");
        Future<Term> namesake = campaign(startPod(0, KUBERNETES));
        reportExit(0, "Error", "2026-01-01T12:05:00Z");

        assertStillWaits(standby);
        assertStillWaits(namesake);
        term.store(bytes("still leading"));
    }

    @Test
    void onEtcdTheLabelAndTheExitWorkAlikeAndTheStoreCannotBeChangedBack() throws Exception {
        try (Etcd etcd = Etcd.start()) {
            var onEtcd = new StateSpec(null, new StateSpec.Etcd(List.of(etcd.endpoint()), null, null, null), 600, null);
            lead(startPod(0, onEtcd)).store(bytes("position"));
            Future<Term> standby = campaign(startPod(1, onEtcd));
            awaitLabelOnlyOn(0);

            reportExit(0, "Error", "2026-01-01T12:05:00Z");

            assertThat(standby.get(60, SECONDS).inheritedCheckpoint()).contains(bytes("position"));
            awaitLabelOnlyOn(1);
            assertProblem(Reason.STATE_STORE_CHANGED, () -> lead(startPod(2, KUBERNETES)));
        }
    }

    private Election startPod(int ordinal, StateSpec state) {
        String pod = NAMES.pod(ordinal);
        ApiServer.shared().apply("""
                apiVersion: v1
                kind: Pod
                metadata: {name: %s, namespace: %s}
                spec: {containers: [{name: %s, image: worker}]}
                """.formatted(pod, namespace.name(), Names.CONTAINER));
        String uid = namespace.get("pod/" + pod).at("/metadata/uid").asText();
        var self = new LeaseHolder(pod, "127.0.0.1", uid, STARTED.toEpochMilli());
        var election = new PodElection(
                namespace.workerConfig(),
                namespace.name(),
                NAMES,
                state,
                _ -> "",
                self,
                Thread.ofPlatform().daemon().factory());
        elections.add(election);
        return election;
    }

    private Future<Term> campaign(Election election) {
        return standbys.submit(() -> lead(election));
    }

    private void reportExit(int ordinal, String reason, String finishedAt) {
        String patch = """
                {"status": {"containerStatuses": [{"name": "worker", "state": {"running": {}},
                  "lastState": {"terminated": {"exitCode": 137, "reason": "%s", "finishedAt": "%s"}}}]}}
                """.formatted(reason, finishedAt);
        namespace.kubectl(
                "patch", "pod", NAMES.pod(ordinal), "--subresource=status", "--type=merge", "--patch=" + patch);
    }

    private void setRole(int ordinal, String json) {
        String patch = "{\"metadata\": {\"labels\": {\"%s\": %s}}}".formatted(Names.ROLE_LABEL, json);
        namespace.kubectl("patch", "pod", NAMES.pod(ordinal), "--type=merge", "--patch=" + patch);
    }

    private void awaitLabelOnlyOn(int ordinal) {
        String selector = "--selector=" + Names.ROLE_LABEL + "=" + Names.LEADER;
        await().atMost(Duration.ofSeconds(60))
                .untilAsserted(() -> assertThat(namespace
                                .kubectl("get", "pods", selector, "--output=name")
                                .lines())
                        .containsExactly("pod/" + NAMES.pod(ordinal)));
    }
}
