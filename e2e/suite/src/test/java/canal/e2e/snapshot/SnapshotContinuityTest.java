package canal.e2e.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.e2e.capture.Specs;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.ReplicatedPair;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A copy that is under way when its source fails over or its cursor is moved, and one of a group. */
@Tag("server")
@Tag("long")
class SnapshotContinuityTest {
    private static final int ROWS = RacesTest.ROWS;

    private final Replica replica = new Replica();

    @ParameterizedTest
    @MethodSource("canal.e2e.snapshot.RacesTest#servers")
    void aCopyGoesOnAtTheStandbyFromWhereItWas(MysqlOptions options) {
        try (var pair = ReplicatedPair.start(options);
                Worker worker = Worker.streaming(
                        Specs.withStandby(RacesTest.twoTables(pair.primary(), "shop"), 0, pair.replica())
                                .with("sources/0/failover/rewindSeconds", 0)
                                .with("snapshot/rowsPerSecond", ROWS / 6))) {
            try (StockClient client = StockClient.subscribed(worker);
                    var _ = new Churn(pair.primary(), "DO 0", SnapshotContinuityTest::update)) {
                Copies.consumeUntil(worker, client, replica, () -> replica.copied("shop.a") > ROWS / 3);
            }
            pair.awaitReplica();
            pair.promote();
            worker.awaitReport(
                    "fail over",
                    report -> report.streaming() && report.sources().getFirst().lastFailover() != null);
            int atThePrimary = replica.copied("shop.a");
            if (!options.gtids()) {
                replica.expectReplay();
            }
            try (StockClient client = StockClient.subscribed(worker)) {
                try (var _ = new Churn(pair.replica(), "DO 0", SnapshotContinuityTest::update)) {
                    Copies.consumeUntil(worker, client, replica, () -> replica.copied("shop.b") > 0);
                }
                Copies.consumeAll(worker, pair.replica(), client, replica);
            }

            assertThat(atThePrimary).isLessThan(ROWS);
            assertThat(replica.copied("shop.a")).as("each row, once").isEqualTo(ROWS);
            replica.mustEqual(pair.replica(), "shop.a");
            replica.mustEqual(pair.replica(), "shop.b");
        }
    }

    @Test
    void aRewindRepeatsChangesAndNoCopiedRow() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        Manifest manifest = RacesTest.twoTables(server, "rewound").with("snapshot/rowsPerSecond", ROWS / 3);
        MysqlServer.Position start = server.position();
        try (Worker worker = Worker.streaming(manifest)) {
            try (StockClient client = StockClient.subscribed(worker)) {
                server.execute("UPDATE rewound.a SET v = 1", "DELETE FROM rewound.b WHERE k % 2");
                Copies.consumeUntil(worker, client, replica, () -> replica.copied("rewound.a") > ROWS / 3);
            }
            server.execute("UPDATE rewound.a SET v = 2 WHERE k % 2");

            WorkerReport.Operation move = Specs.operate(worker, "back", "moveCursor", Specs.place(start));
            replica.expectReplay();
            worker.awaitStreaming();
            try (StockClient client = StockClient.subscribed(worker)) {
                Copies.consumeAll(worker, server, client, replica);
            }

            assertThat(move.outcome()).isEqualTo(WorkerReport.Outcome.DONE);
            assertThat(replica.copied("rewound.a")).as("each row, once").isEqualTo(ROWS);
            replica.mustEqual(server, "rewound.a");
            replica.mustEqual(server, "rewound.b");
        }
    }

    @Test
    void eachSourceOfAGroupIsCopiedWhileTheOtherIsBusyOrIdle() {
        MysqlServer busy = MysqlServer.shared(Flavor.MYSQL_8_4);
        MysqlServer idle = MysqlServer.shared(Flavor.MARIADB_10_11);
        RacesTest.twoTables(idle, "west");
        Manifest manifest = Specs.group(RacesTest.twoTables(busy, "shop"), List.of(busy, idle))
                .including("(shop|west)\\..*")
                .with("ordering", "CommitTime");
        try (Worker worker = Worker.streaming(manifest)) {
            try (var _ = new Churn(busy, "DO 0", SnapshotContinuityTest::update)) {
                try (StockClient client = StockClient.subscribed(worker)) {
                    Copies.consumeUntil(worker, client, replica, () -> replica.copied("west.a") > ROWS / 3);
                }
                worker.restart();
                worker.awaitStreaming();
                try (StockClient client = StockClient.subscribed(worker)) {
                    Copies.consumeUntil(worker, client, replica, () -> areAllComplete(worker));
                }
            }
            busy.execute("CREATE TABLE shop.done (k INT PRIMARY KEY)", "INSERT INTO shop.done VALUES (1)");
            try (StockClient client = StockClient.subscribed(worker)) {
                client.takeUntil(all ->
                                all.stream().anyMatch(entry -> entry.table().equals("shop.done")))
                        .forEach(replica);
            }

            for (String table : List.of("a", "b")) {
                replica.mustEqual(busy, "shop." + table);
                replica.mustEqual(idle, "west." + table);
                assertThat(replica.copied("shop." + table)).isEqualTo(ROWS);
                assertThat(replica.copied("west." + table)).isEqualTo(ROWS);
            }
        }
    }

    private static boolean areAllComplete(Worker worker) {
        return worker.awaitStreaming().sources().stream()
                .allMatch(source -> Objects.requireNonNull(source.snapshot()).complete());
    }

    private static String update(RandomGenerator random) {
        return "UPDATE shop.%s SET v = v + 1 WHERE k %% 20 = %d"
                .formatted(random.nextBoolean() ? "a" : "b", random.nextInt(20));
    }
}
