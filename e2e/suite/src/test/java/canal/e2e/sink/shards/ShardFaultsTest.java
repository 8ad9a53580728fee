package canal.e2e.sink.shards;

import static canal.e2e.sink.shards.Merger.MYSQL;
import static canal.e2e.sink.shards.Merger.SINKS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Worker;
import canal.e2e.capture.Specs;
import canal.e2e.commands.Cli;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.SchemaTools;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Merged tables through copies, restarts and the tools that alter one shard after another. */
@Tag("server")
@Tag("long")
class ShardFaultsTest {
    private static final MysqlServer MARIADB = MysqlServer.shared(Flavor.MARIADB_10_11);

    @Test
    void aCopyStopsAtAKeyThatAnotherShardHadBeforeARestartAndSoDoesABackfill() {
        try (var merger = new Merger("clash", 1, MYSQL)) {
            merger.run("""
                    CREATE TABLE bare_0 (id INT PRIMARY KEY, v INT); CREATE TABLE bare_1 LIKE bare_0;
                    INSERT INTO bare_0 VALUES (1, 0), (2, 0); INSERT INTO bare_1 VALUES (2, 1), (3, 1)""");
            Worker worker = merger.start();
            merger.awaitStop("ShardKeysCollide", "a.#_0.bare_1 has the key of a row of a.#_0.bare_0");
            worker.kill();
            worker.restart(Copies.backfill(worker.manifest(), "again", "clash_0\\.bare_1"));
            merger.awaitStop("ShardKeysCollide", "a.#_0.bare_1 has the key of a row of a.#_0.bare_0");
            merger.assertEach("SELECT * FROM #.bare ORDER BY id", "1 0", "2 0");
        }
    }

    @Test
    void theDeleteOfARowThatTheTargetNeverHadDoesNotTakeAnotherShards() {
        try (var merger = new Merger("unseen", 1, MYSQL)) {
            merger.run(
                    "CREATE TABLE bare_0 (id INT PRIMARY KEY); CREATE TABLE bare_1 LIKE bare_0; INSERT INTO bare_0 VALUES (1)");
            merger.start(merger.manifest().with("snapshot/mode", "Never"));
            merger.awaitRunning();
            merger.run("INSERT INTO bare_1 VALUES (1); DELETE FROM bare_0");
            merger.awaitStop("ShardKeysCollide", "A row of a.#_0.bare_0");
            merger.assertEach("SELECT * FROM #.bare", "1");
        }
    }

    @Test
    void aCopyStopsAtAnotherShardsUniqueValueAndAtAKeyThatOnlyTheCollationTakesForTheSame() {
        try (var merger = new Merger("uniq", 1, MYSQL)) {
            merger.run("""
                    CREATE TABLE bare_0 (id VARCHAR(9) PRIMARY KEY, mail VARCHAR(9) UNIQUE); CREATE TABLE bare_1 LIKE bare_0;
                    INSERT INTO bare_0 VALUES ('a', 'one'), ('b', 'two'); INSERT INTO bare_1 VALUES ('A', 'three'), ('c', 'two')""");
            Worker worker = merger.start();
            awaitDuplicate(worker, "PRIMARY");
            assertThat(merger.query("mysql", "SELECT * FROM #.bare ORDER BY id"))
                    .containsExactly("a one", "b two");
            merger.execute("mysql", "DELETE FROM #.bare WHERE id = 'a'");
            awaitDuplicate(worker, "mail");
            assertThat(merger.query("mysql", "SELECT * FROM #.bare ORDER BY id"))
                    .containsExactly("b two");
        }
    }

    @Test
    void aUniqueKeyOfTheUsersThatLacksTheOriginLetsNoCopyReplaceAnotherShardsRow() {
        try (var merger = new Merger("handmade", 1, MYSQL)) {
            merger.run("""
                    CREATE TABLE t_0 (id INT PRIMARY KEY, code INT UNIQUE); CREATE TABLE t_1 LIKE t_0;
                    INSERT INTO t_0 VALUES (1, 7); INSERT INTO t_1 VALUES (2, 7)""");
            for (String sink : SINKS) {
                merger.execute(sink, "CREATE SCHEMA #");
                merger.execute(
                        sink,
                        "CREATE TABLE #.t (origin VARCHAR(200), id INT, code INT UNIQUE, PRIMARY KEY (origin, id))");
            }
            assertThat(Cli.check(merger.manifest()).out().split("The key \\(code\\) of handmade.t lacks origin", -1))
                    .hasSize(3);
            merger.start();
            merger.awaitStop("ChangeNotApplied", "a copied row");
            merger.assertEach("SELECT id FROM #.t", "1");
        }
    }

    @Test
    void theCopyOfASourceThatIsAddedLaterCannotTakeTheRowsOfTheFirst() {
        try (var merger = new Merger("joined", 1, MYSQL, MARIADB)) {
            merger.run("CREATE TABLE bare_0 (id INT PRIMARY KEY, v INT); INSERT INTO bare_0 VALUES (1, 0)");
            merger.run(MARIADB, "CREATE TABLE bare_0 (id INT PRIMARY KEY, v INT); INSERT INTO bare_0 VALUES (1, 1)");
            Worker worker = merger.start(Specs.group(merger.manifest(), List.of(MYSQL)));
            merger.awaitCopied();
            worker.restart(merger.manifest());
            merger.awaitStop("ShardKeysCollide", "A row of b.#_0.bare_0");
            merger.assertEach("SELECT * FROM #.bare", "1 0");
        }
    }

    @Test
    void withNoOriginACascadeIsFollowedOnlyWhereTheParentsKeysTellTheShardsApart() {
        try (var merger = new Merger("kin", 2, MYSQL)) {
            for (int n = 0; n < 2; n++) {
                merger.run("""
                        USE #_N;
                        CREATE TABLE bareorders_N (id INT PRIMARY KEY); CREATE TABLE owners (id INT PRIMARY KEY);
                        CREATE TABLE bareitems_N (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES bareorders_N (id) ON DELETE CASCADE);
                        CREATE TABLE barepets_N (id INT PRIMARY KEY, owner INT, FOREIGN KEY (owner) REFERENCES owners (id) ON DELETE CASCADE);
                        INSERT INTO bareorders_N VALUES (ID); INSERT INTO bareitems_N VALUES (ID, ID);
                        INSERT INTO owners VALUES (1); INSERT INTO barepets_N VALUES (ID, 1)""".replace("_N", "_" + n).replace("ID", "1" + n));
            }
            merger.start();
            merger.awaitCopied();
            merger.run("DELETE FROM bareorders_0");
            merger.awaitEqual("bareorders", "bareitems");
            merger.run("DELETE FROM owners");
            merger.awaitStop("CascadesNotLogged", "needs an originColumn");
            merger.assertEach("SELECT id FROM #.barepets ORDER BY id", "10", "11");
        }
    }

    @Test
    void aKillBetweenAnAlterAndItsBookmarkNeitherRepeatsNorLosesIt() throws SQLException {
        try (var merger = new Merger("cut", 1, MYSQL)) {
            merger.run("""
                    CREATE TABLE t_0 (id INT PRIMARY KEY, a INT, b INT); CREATE TABLE t_1 LIKE t_0;
                    INSERT INTO t_0 VALUES (1, 10, 20); INSERT INTO t_1 VALUES (1, 30, 40)""");
            Worker worker = merger.start();
            merger.awaitCopied();
            String swap = "ALTER TABLE %s RENAME COLUMN a TO b, RENAME COLUMN b TO a; UPDATE %1$s SET a = a + 1";
            merger.run(swap.formatted("t_0"));
            merger.awaitApplied();
            try (Connection holder = MYSQL.connect();
                    Statement statement = holder.createStatement()) {
                statement.execute(
                        "BEGIN; SELECT * FROM cut_state.bookmarks_shards WHERE id = '%s' AND table_schema = 'cut' AND table_name = 't' FOR UPDATE"
                                .formatted(MYSQL.value("SELECT id FROM cut_state.bookmarks")));
                merger.run(swap.formatted("t_1"));
                merger.eventually(
                        () -> assertThat(merger.columnsIn("mysql", "t")).containsExactly("id", "b", "a", "origin"));
                worker.kill();
            }
            worker.restart();
            merger.awaitEqual("t");
            assertThat(merger.altersInMysql("t")).hasSize(1);
        }
    }

    @Test
    void toolsAlterOneShardAfterAnotherAndAColumnFromTheClockIsCopied() {
        try (var merger = new Merger("tools", 1, MYSQL).inPostgresql("history", true)) {
            for (String shard : List.of("t_0", "t_1", "t_2")) {
                merger.run("CREATE TABLE %s (id INT PRIMARY KEY, n INT); INSERT INTO %1$s VALUES (1, 1), (2, 2)"
                        .formatted(shard));
            }
            merger.start();
            merger.awaitCopied();
            String alter =
                    "ADD made DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP, ADD kind VARCHAR(9) DEFAULT 'new', MODIFY n BIGINT";
            SchemaTools.pt(MYSQL, "tools_0", "t_0", alter);
            merger.run("UPDATE t_0 SET n = 5000000000; INSERT INTO t_1 VALUES (3, 3)");
            var ghost = new SchemaTools.GhOst("tools_0", "t_1");
            MYSQL.runScript(ghost.begin(alter) + ghost.copy("id, n", "id, n") + ghost.cutOver() + ghost.cleanUp());
            ghost = new SchemaTools.GhOst("tools_0", "t_2");
            MYSQL.runScript(ghost.begin(alter) + ghost.copy("id, n", "id, n") + ghost.firstOfTwoSteps());
            merger.crash();
            MYSQL.runScript(ghost.secondOfTwoSteps() + ghost.cleanUp());
            merger.run("TRUNCATE t_1");
            merger.awaitEqual("t");
            assertThat(merger.query(
                            "postgresql", "SELECT DISTINCT origin FROM #.t__history WHERE _operation = 'delete'"))
                    .containsExactly("a.tools_0.t_1");
        }
    }

    @Test
    void aCopyThatBeginsInTheMiddleOfARolloutEndsEqualAndEachShardKeepsItsOwnDefaults() {
        try (var merger = new Merger("midway", 1, MYSQL)) {
            String alter =
                    "ALTER TABLE %s RENAME COLUMN note TO remark, ADD n INT NOT NULL DEFAULT 4, DROP old, ALTER kind SET DEFAULT 'b'";
            merger.run("""
                    CREATE TABLE t_0 (id INT PRIMARY KEY, note TEXT, old INT NOT NULL, kind ENUM('a', 'b') DEFAULT 'a'); CREATE TABLE t_1 LIKE t_0;
                    INSERT INTO t_0 VALUES (1, 'x', 1, 'a'); INSERT INTO t_1 VALUES (1, 'y', 2, 'b');""" + alter.formatted("t_0"));
            assertThat(Cli.check(merger.manifest()).out())
                    .contains(
                            "midway.t merges 2 tables, with their origins in origin",
                            "has the column remark, and a.midway_0.t_1 does not",
                            "Failures: 0.");
            merger.start();
            merger.awaitCopied();
            merger.run(
                    "SET binlog_row_image = MINIMAL; INSERT INTO t_0 (id) VALUES (2); INSERT INTO t_1 (id, old) VALUES (2, 2)");
            merger.awaitApplied();
            merger.assertEach("SELECT kind FROM #.t WHERE id = 2 ORDER BY origin", "b", "a");
            merger.run(alter.formatted("t_1"));
            merger.awaitEqual("t");
        }
    }

    @Test
    void aShardThatRoundsItsValuesGoesOnWhileTheOthersKeepTheirs() {
        try (var merger = new Merger("rounded", 1, MYSQL)) {
            merger.run("""
                    CREATE TABLE t_0 (id INT PRIMARY KEY, d DECIMAL(9,3)); CREATE TABLE t_1 LIKE t_0;
                    INSERT INTO t_0 VALUES (1, 1.255), (2, 2.255); INSERT INTO t_1 VALUES (1, 1.255)""");
            merger.start();
            merger.awaitCopied();
            merger.run("ALTER TABLE t_0 MODIFY d DECIMAL(9,2); UPDATE t_0 SET d = d + 2 WHERE id = 1");
            merger.eventually(
                    () -> merger.assertEach("SELECT d FROM #.t ORDER BY origin, id", "3.260", "2.260", "1.255"));
        }
    }

    @Test
    void hundredsOfShardsAreCopiedAndAlteredAndVerifyFindsThemEqual() {
        try (var merger = new Merger("many", 4, MYSQL)) {
            List<String> shards = IntStream.range(0, 256)
                    .mapToObj(n -> "#_%d.t_%d".formatted(n % 4, n))
                    .toList();
            merger.run(forEach(
                    shards, "CREATE TABLE %s (id INT PRIMARY KEY, n INT); INSERT INTO %1$s VALUES (1, 1), (2, 2)"));
            merger.start();
            merger.awaitCopied();
            merger.run(forEach(
                    shards,
                    "ALTER TABLE %s ADD k INT DEFAULT 3, RENAME COLUMN n TO m; UPDATE %1$s SET k = m WHERE id = 1"));
            merger.awaitEqual("t");
            assertThat(merger.altersInMysql("t")).hasSize(2);
            Cli.Result verified = Cli.on(List.of(merger.manifest()), "verify");
            assertThat(verified.code()).as(verified::toString).isZero();
        }
    }

    @Test
    void aNewShardStopsTheStreamIfNoRuleHidesWhatTheOthersHide() {
        try (var merger = new Merger("veiled", 1, MYSQL)) {
            merger.run("CREATE TABLE t_0 (id INT PRIMARY KEY, card TEXT); INSERT INTO t_0 VALUES (1, 'hush')");
            merger.start(merger.manifest()
                    .with("tables/columns", List.of(Map.of("table", "veiled_0.t_0", "exclude", List.of("card")))));
            merger.awaitCopied();
            merger.run("CREATE TABLE t_1 (id INT PRIMARY KEY, card TEXT); INSERT INTO t_1 VALUES (1, 'hush')");
            merger.awaitStop("ShardsDiverged", "needs the same rule for #_0.t_1");
            merger.assertEach("SELECT * FROM #.t", "1 a.veiled_0.t_0");
        }
    }

    private static String forEach(List<String> shards, String script) {
        return shards.stream().map(script::formatted).collect(joining(";"));
    }

    private static void awaitDuplicate(Worker worker, String key) {
        worker.awaitReport(
                "stop at a duplicate in " + key,
                report -> report.sinks().stream()
                        .anyMatch(sink -> sink.problem() != null
                                && sink.problem().message().matches("(?s).*1062.*" + key + ".*")));
    }
}
