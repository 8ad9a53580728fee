package canal.e2e.verify;

import static canal.e2e.verify.Copies.findings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.Sources;
import canal.e2e.sink.mysql.Targets;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A target that is behind is neither equal nor wrong, and a repair does not race the stream. */
@Tag("server")
@Tag("long")
class LaggingTargetTest {
    private static final String ROWS =
            "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); INSERT INTO t VALUES (1, 0, 0), (2, 0, 0), (3, 0, 0), (4, 0, 0);";

    @Test
    void withNoWorkerItTellsLagFromDamageAndARepairLetsAStoppedStreamGoOn() {
        try (var source = MysqlServer.start(Flavor.MYSQL_8_4);
                var copies = new Copies(source, "stopped")) {
            copies.inSource(ROWS + "CREATE TABLE bag (v INT); INSERT INTO bag VALUES (1), (2), (2);");
            Worker worker =
                    copies.into("mysql", source).intoPostgresql(Map.of()).start();
            worker.terminate();

            // The bookmark stands before this, and no change is missing.
            source.execute(
                    "CREATE DATABASE other",
                    "CREATE TABLE other.t (id INT)",
                    "FLUSH BINARY LOGS",
                    "INSERT INTO other.t VALUES (1)");
            copies.inEachTarget("UPDATE t SET b = 9 WHERE id = 4");
            assertThat(findings(copies.assertUnequal("--wait", 600), "pg"))
                    .containsExactly("changed t id=4, in b", "DIFFERS t: 1 row of 4 differs.");

            copies.inEachTarget("DELETE FROM t WHERE id = 2; DELETE FROM bag WHERE v = 1");
            copies.inSource(
                    "UPDATE t SET a = 1 WHERE id IN (1, 2); INSERT INTO t VALUES (5, 0, 0); UPDATE bag SET v = 3 WHERE v = 2 LIMIT 1");
            String output = copies.assertUnequal("--wait", 1, "--repair");
            for (String sink : List.of("mysql", "pg")) {
                assertThat(findings(output, sink))
                        .contains(
                                "behind t id=1",
                                "behind t id=5",
                                "missing t id=2",
                                "changed t id=4, in b",
                                "missing bag v=1");
            }
            // Each row is as it was at the bookmark, and so as the stream's next change expects it.
            assertThat(copies.postgresql().query("SELECT * FROM stopped.t ORDER BY id"))
                    .containsExactly("1 0 0", "2 0 0", "3 0 0", "4 0 0");
            assertThat(copies.postgresql().query("SELECT v FROM stopped.bag ORDER BY v"))
                    .containsExactly("1", "2", "2");

            CompletableFuture<String> waiting = CompletableFuture.supplyAsync(copies::assertEqual);
            await().pollDelay(Duration.ofSeconds(3)).until(() -> true);
            worker.restart();
            waiting.join();
            assertThat(worker.log()).doesNotContain("ChangeNotApplied");

            copies.inTarget("mysql", "DELETE FROM t WHERE id = 3");
            copies.inSource("UPDATE t SET a = 7 WHERE id = 3");
            Sources.awaitProblem(worker, "ChangeNotApplied");
            assertThat(copies.assertEqual("--sink", "mysql", "--repair", "--wait", 8))
                    .contains("missing t id=3");
            assertThat(source.value("SELECT a FROM copy_stopped.t WHERE id = 3"))
                    .isEqualTo("7");
        }
    }

    @ParameterizedTest(name = "{0} with {1} images")
    @CsvSource({"MARIADB_10_11, FULL", "MYSQL_5_7, MINIMAL"})
    void hotRowsCascadesAndXaRaiseNoAlarm(Flavor flavor, String image) {
        try (var source = MysqlServer.start(
                        MysqlOptions.of(flavor).withGtids(false).withFlags("--binlog-row-image=" + image));
                var copies = new Copies(source, "hot")) {
            copies.inSource(ROWS + """
                    CREATE TABLE parent (id INT PRIMARY KEY);
                    CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON UPDATE CASCADE);
                    CREATE TABLE counter (n INT); CREATE TABLE xa (id INT PRIMARY KEY, n INT);
                    INSERT INTO parent VALUES (0); INSERT INTO child VALUES (1, 0); INSERT INTO counter VALUES (0); INSERT INTO xa VALUES (1, 0);
                    """);
            Worker worker = copies.intoPostgresql(Map.of()).start();
            try (var _ = new Writer(
                    source,
                    "hot",
                    Duration.ofMillis(2),
                    turn -> List.of(
                            "UPDATE t SET a = a + 1 WHERE id < 3",
                            "BEGIN",
                            "DELETE FROM t WHERE id = 3",
                            "INSERT INTO t VALUES (3, %d, 0)".formatted(turn),
                            "COMMIT",
                            "UPDATE parent SET id = " + turn % 3,
                            "UPDATE counter SET n = n + 1",
                            "XA START 'x'",
                            "UPDATE xa SET n = n + 1",
                            "XA END 'x'",
                            "XA PREPARE 'x'",
                            "XA COMMIT 'x'"))) {
                copies.assertEqual();
                copies.inTarget("pg", "UPDATE t SET b = 9 WHERE id = 4");
                assertThat(findings(copies.assertEqual("--repair"), "pg"))
                        .containsExactly("changed t id=4, in b", "repaired t: 1 row of 4 differed. All repaired.");
            }
            assertThat(worker.log()).doesNotContain("ChangeNotApplied");
        }
    }

    @Test
    void underTwoWaySyncTheTargetsOwnWritesAreWaitedForAndARepairDoesNotReturn() {
        try (var east = MysqlServer.start(Flavor.MYSQL_8_4);
                var west = MysqlServer.start(Flavor.MYSQL_8_4)) {
            Stream.of(east, west).forEach(site -> site.runScript("CREATE DATABASE shop; USE shop;" + ROWS));
            Manifest forth = Targets.into(west, Manifest.of("forth", east)).including("shop\\..*");
            try (var _ = Worker.streaming(forth);
                    Worker back = Worker.streaming(
                            Targets.into(east, Manifest.of("back", west)).including("shop\\..*"))) {
                try (var _ = new Writer(
                                east,
                                "shop",
                                Duration.ofMillis(2),
                                _ -> List.of("UPDATE t SET a = a + 1 WHERE id = 1"));
                        var _ = new Writer(
                                west,
                                "shop",
                                Duration.ofMillis(2),
                                turn -> List.of(
                                        "UPDATE t SET b = b + 1 WHERE id < 3",
                                        "INSERT INTO t VALUES (%d, 0, 0)".formatted(10 + turn)))) {
                    assertThat(Copies.verify(forth)).returns(0, Cli.Result::code);
                }
                Sources.awaitConfirmed(back, west);

                back.terminate();
                west.execute("UPDATE shop.t SET a = 5 WHERE id = 3");
                Cli.Result stalled = Copies.verify(forth, "--repair", "--wait", 1);
                assertThat(stalled.out()).contains("behind shop.t id=3", "NOT EQUAL");
                assertThat(west.value("SELECT a FROM shop.t WHERE id = 3")).isEqualTo("5");

                back.restart();
                west.execute(
                        "SET sql_log_bin = 0",
                        "INSERT INTO shop.t VALUES (-1, 0, 0)",
                        "UPDATE shop.t SET a = 9 WHERE id = 4");
                Cli.Result repaired = Copies.verify(forth, "--repair");
                assertThat(repaired.out())
                        .contains("extra shop.t id=-1", "changed shop.t id=4, in a", "Equal: 1 table")
                        .doesNotContain("id=3");
                MysqlServer.Position before = east.position();
                Sources.awaitConfirmed(back, west);
                assertThat(east.position()).isEqualTo(before);
                assertThat(back.log()).doesNotContain("ChangeNotApplied");
            }
        }
    }

    @Test
    void theOperationGoesOnUnderANewLeaderAndRepairs() {
        try (var source = MysqlServer.start(Flavor.MYSQL_8_4);
                var copies = new Copies(source, "audited")) {
            copies.inSource(ROWS + """
                    CREATE TABLE u (id INT PRIMARY KEY);
                    INSERT INTO u WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600) SELECT i FROM n;
                    """);
            Worker first = copies.into("mysql", source).start();
            copies.inTarget("mysql", "DELETE FROM t WHERE id = 1; DELETE FROM u WHERE id = 600");
            Manifest asked = copies.manifest()
                    .with(
                            "operations",
                            List.of(
                                    Map.of("name", "typo", "verify", Map.of("tables", List.of("audited\\.tt"))),
                                    Map.of("name", "audit", "verify", Map.of("repair", true, "rowsPerSecond", 100))));
            first.restart(asked);
            first.awaitReport(
                    "be well into the second table",
                    report -> report.operations().size() == 2
                            && report.operations().getLast().verify().rows() > 250);
            try (Worker second = first.standby(asked)) {
                first.kill();
                WorkerReport.Operation done = Copies.awaitDone(second);

                assertThat(done.verify())
                        .isEqualTo(new WorkerReport.Verification(WorkerReport.Verdict.EQUAL, null, 100, 604, 2, 2));
                assertThat(second.log()).contains("audited.u").doesNotContain("Verify: missing audited.t");
                assertThat(second.report().orElseThrow().operations().getFirst().outcome())
                        .isEqualTo(WorkerReport.Outcome.REFUSED);
            }
        }
    }
}
