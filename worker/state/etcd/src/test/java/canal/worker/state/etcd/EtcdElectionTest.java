package canal.worker.state.etcd;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.StateSpec;
import canal.testbed.Ports;
import canal.testbed.kubernetes.Etcd;
import canal.worker.problem.Reason;
import canal.worker.state.Election;
import canal.worker.state.Term;
import canal.worker.state.file.FileElection;
import canal.worker.state.file.FileStore;
import canal.worker.state.lease.LeaseContract;
import canal.worker.state.lease.LeaseElection;
import canal.worker.state.lease.LeaseRules;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("server")
class EtcdElectionTest extends LeaseContract {
    private static Etcd etcd;

    private final String path = "test/" + UUID.randomUUID();
    private final String keys = "/canal-operator/" + path + "/";
    private List<String> endpoints = List.of(etcd.endpoint());

    @TempDir
    Path localState;

    @BeforeAll
    static void startEtcd() {
        etcd = Etcd.start();
    }

    @AfterAll
    static void stopEtcd() {
        etcd.close();
    }

    @Override
    protected LeaseElection.Backend backend(LeaseRules rules) {
        var spec = new StateSpec.Etcd(endpoints, null, null, null);
        return new EtcdBackend(spec, _ -> "", path, new FileStore(localState), rules);
    }

    @Override
    protected void deleteCheckpoint() {
        etcd.etcdctl("del", keys + "checkpoint");
    }

    @Override
    protected void deleteLease() {
        etcd.etcdctl("del", "--prefix", keys + "leader/");
    }

    @Override
    protected void signalServer(String signal) {
        etcd.signal(signal);
    }

    @Test
    void endpointsThatRefuseOrNeverAnswerArePassedOver() throws Exception {
        try (var mute = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            endpoints = List.of(
                    "http://127.0.0.1:" + Ports.free(), "http://127.0.0.1:" + mute.getLocalPort(), etcd.endpoint());

            try (Term term = lead(join(holder("a", 1), new LeaseRules(Duration.ofSeconds(10))))) {
                term.store(bytes("position"));
            }
        }
        assertThat(etcd.etcdctl("get", keys + "checkpoint")).contains("\nposition");
    }

    @Test
    void aTermOutlastsARestartOfEtcdAndAStandbyStillHearsOfItsEndAfterACompaction() throws Exception {
        Term term = lead(join("a"));
        Future<Term> standby = campaign(join("b"));
        assertStillWaits(standby);
        // The standby's watch stays at this revision, since its own keys do not change.
        etcd.etcdctl("put", "/other", "1");
        etcd.etcdctl("put", "/other", "2");
        String fields = etcd.etcdctl("put", "/other", "3", "--write-out=fields");
        etcd.etcdctl("compact", fields.replaceAll("(?s).*\"Revision\" : (\\d+).*", "$1"));

        etcd.restart();

        await().atMost(PATIENCE).ignoreExceptions().untilAsserted(() -> term.store(bytes("after the restart")));
        assertStillWaits(standby);
        term.close();
        try (Term next = standby.get(60, SECONDS)) {
            assertThat(next.inheritedCheckpoint()).contains(bytes("after the restart"));
        }
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"KILL", "STOP"})
    void aTermOutlastsTheLossOfTheMemberThatItUsesAndThatLeadsEtcd(String signal) throws Exception {
        List<Etcd> members = Etcd.startCluster(3).stream()
                .map(this::closedAfterTest)
                .sorted(Comparator.comparing(Etcd::isRaftLeader).reversed())
                .toList();
        assertThat(members.getFirst().isRaftLeader()).isTrue();
        endpoints = members.stream().map(Etcd::endpoint).toList();
        var rules = new LeaseRules(Duration.ofSeconds(10));
        Term term = lead(join(holder("a", 1), rules));
        Future<Term> standby = campaign(join(holder("b", 1), rules));
        assertStillWaits(standby);

        members.getFirst().signal(signal);

        await("the term to outlast a whole lease")
                .during(rules.duration())
                .atMost(rules.duration().multipliedBy(2))
                .until(() -> term.isLeading() && !standby.isDone());
        term.store(bytes("without that member"));
        term.close();
        try (Term next = standby.get(60, SECONDS)) {
            assertThat(next.epoch()).isEqualTo(term.epoch() + 1);
            assertThat(next.inheritedCheckpoint()).contains(bytes("without that member"));
        }
    }

    @Test
    void aWipedEtcdIsNotAFirstStart() throws Exception {
        lead(join("a")).close();
        etcd.etcdctl("del", "--prefix", keys);

        assertProblem(Reason.STATE_MISSING, () -> lead(join("a")));
    }

    @Test
    void aWorkerWithANewFolderJoinsTheStateThatEtcdHasAndDoesNotReplaceWhatItLost() throws Exception {
        try (Term term = lead(join("a"))) {
            term.store(bytes("position"));
        }
        localState = localState.resolve("second");
        try (Term term = lead(join("b"))) {
            assertThat(term.inheritedCheckpoint()).contains(bytes("position"));
        }

        deleteCheckpoint();
        localState = localState.resolve("third");
        assertProblem(Reason.STATE_MISSING, () -> lead(join("c")));
    }

    @Test
    void aChangeToEtcdIsRefused() throws Exception {
        try (Election files = new FileElection(localState)) {
            lead(files).store(bytes("position"));

            assertProblem(Reason.STATE_STORE_CHANGED, () -> lead(join("a")));
        }
    }

    @Test
    void aChangeFromEtcdIsRefused() throws Exception {
        lead(join("a")).close();

        assertThat(assertProblem(Reason.STATE_STORE_CHANGED, () -> lead(closedAfterTest(new FileElection(localState)))))
                .hasMessageContaining(keys);
    }

    @Test
    void aChangeToAnotherEtcdIsRefused() throws Exception {
        lead(join("a")).close();
        endpoints = List.of(closedAfterTest(Etcd.start()).endpoint());

        assertProblem(Reason.STATE_STORE_CHANGED, () -> lead(join("a")));
    }
}
