package canal.worker.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.StateSpec;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.kubernetes.Etcd;
import canal.worker.engine.Gate.State;
import canal.worker.problem.Reason;
import canal.worker.state.Election;
import canal.worker.state.StateCell;
import canal.worker.state.etcd.StandaloneEtcd;
import canal.worker.state.file.FileElection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("server")
class LeaderHandoverTest {
    private final MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);

    @TempDir
    Path folder;

    @Test
    void theLeaseMovesOnlyOnceAStandbyCanReachTheSource() throws Exception {
        handOverAndBack("handover_files", this::files);
    }

    @Test
    void theLeaseMovesOnEtcdToo() throws Exception {
        try (var etcd = Etcd.start()) {
            var state =
                    new StateSpec(null, new StateSpec.Etcd(List.of(etcd.endpoint()), "/canal", null, null), 120, null);
            handOverAndBack(
                    "handover_etcd",
                    () -> StandaloneEtcd.open(
                            "shop",
                            "orders",
                            state,
                            _ -> "",
                            folder,
                            "127.0.0.1",
                            Thread.ofPlatform().daemon().factory()));
        }
    }

    private void handOverAndBack(String schema, Supplier<Election> elections) throws Exception {
        server.execute("CREATE DATABASE " + schema, "CREATE TABLE " + schema + ".t (id INT PRIMARY KEY)");
        try (var firstGate = new Gate(server.port(), State.OPEN);
                var secondGate = new Gate(server.port(), State.HANGING_UP);
                var first = new LocalWorker(spec(firstGate.port(), schema), elections.get());
                Election observer = elections.get()) {
            first.awaitHealth(WorkerHealth::streaming);
            try (var second = new LocalWorker(spec(secondGate.port(), schema), elections.get())) {
                firstGate.set(State.HANGING_UP);
                server.execute("INSERT INTO " + schema + ".t VALUES (1)");

                awaitNote(observer.handover(), HandoverRecord.Request.class);
                await().during(Duration.ofSeconds(1))
                        .until(
                                first::health,
                                health ->
                                        health.epoch() == 1 && health.problem().isPresent());

                secondGate.set(State.OPEN);
                assertThat(second.awaitHealth(WorkerHealth::streaming).epoch()).isEqualTo(2);
                assertThat(second.consumeThrough(1)).containsExactly(1);
                await().until(() -> observer.handover().read().isEmpty());

                firstGate.set(State.OPEN);
                second.breakSink(false);
                first.awaitHealth(WorkerHealth::streaming);
                server.execute("INSERT INTO " + schema + ".t VALUES (2)");
                assertThat(first.consumeThrough(2)).containsExactly(2);
            }
        }
    }

    @Test
    void aSinkThatFailsForEveryWorkerMovesNothing() {
        String spec = spec(server.port(), "handover_none");
        try (var leader = new LocalWorker(spec, files());
                Election observer = files()) {
            leader.awaitHealth(WorkerHealth::streaming);
            leader.breakSink(true);
            awaitNote(observer.handover(), HandoverRecord.Request.class);
            try (var _ = new LocalWorker(spec, files())) {
                // The leader empties the cell when it turns an offer down.
                await().atMost(Duration.ofMinutes(1))
                        .pollInterval(Duration.ofMillis(10))
                        .until(() -> observer.handover().read().isEmpty());

                assertThat(leader.health().epoch()).isEqualTo(1);
                assertThat(leader.health().problem()).isPresent();
            }
        }
    }

    @Test
    void aLeaderSaysWhichServerItIsWaitingFor() throws Exception {
        try (var gate = new Gate(server.port(), State.SILENT);
                var leader = new LocalWorker(spec(gate.port(), "handover_none"), files())) {
            assertThat(leader.awaitProblem(Reason.SOURCE_UNREACHABLE))
                    .hasMessageContaining("Still connecting to 127.0.0.1:" + gate.port());

            gate.set(State.OPEN);
            leader.awaitHealth(WorkerHealth::streaming);
        }
    }

    private Election files() {
        return new FileElection(folder);
    }

    private static String spec(int port, String schema) {
        return "sources: [%s], tables: {include: ['%s\\.t']}".formatted(LocalWorker.source(port, "name: main"), schema);
    }

    private static void awaitNote(StateCell cell, Class<? extends HandoverRecord> kind) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> cell.read()
                        .flatMap(value -> HandoverRecord.decode(value.content()))
                        .filter(kind::isInstance)
                        .isPresent());
    }
}
