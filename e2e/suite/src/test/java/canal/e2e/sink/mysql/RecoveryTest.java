package canal.e2e.sink.mysql;

import static canal.e2e.sink.mysql.Targets.awaitRows;
import static canal.e2e.sink.mysql.Targets.awaitStop;
import static canal.e2e.sink.mysql.Targets.awaitThat;
import static canal.e2e.sink.mysql.Targets.remedyIn;
import static canal.e2e.sink.mysql.Targets.rows;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Interrupts the MySQL sink in the middle of a transaction or of DDL, and checks how it recovers. */
@Tag("server")
class RecoveryTest {
    private final MysqlServer source = MysqlServer.shared(Flavor.MARIADB_10_11);
    private final MysqlServer target = MysqlServer.shared(Flavor.MYSQL_8_4);

    @Test
    void aFrozenLeaderIsFencedThoughItHoldsLocksAndStillBelievesThatItLeads() throws SQLException {
        Manifest manifest = manifest("fenced");
        try (Worker deposed = Worker.streaming(manifest);
                Worker successor = Worker.start(manifest)) {
            successor.kill();
            source.execute(
                    "CREATE DATABASE fenced", "CREATE TABLE fenced.t (id INT)", "INSERT INTO fenced.t VALUES (1)");
            awaitRows(deposed, target, "SELECT id FROM copy_fenced.t", "1");
            try (var _ = holding("SELECT * FROM fenced_marks.bookmarks FOR UPDATE")) {
                source.execute("INSERT INTO fenced.t VALUES (2)");
                awaitWaiting(deposed, "UPDATE `fenced_marks`%");
                deposed.process().signal("STOP");
            }

            // With a store of its own, the old leader never learns that its term is over.
            successor.restartOnStateOf(deposed);
            awaitRows(successor, target, "SELECT id FROM copy_fenced.t", "1", "2");
            deposed.process().signal("CONT");
            source.execute("INSERT INTO fenced.t VALUES (3)");

            assertThat(awaitStop(deposed, "LeadershipLost")).contains("Term 2 writes to");
            awaitRows(successor, target, "SELECT id FROM copy_fenced.t", "1", "2", "3");
        }
    }

    @Test
    void aTransactionLargerThanMemoryArrivesWholeAndOnceThroughALostConnectionAndAKill() throws SQLException {
        Manifest manifest = manifest("huge").with("bufferMiB", 1).with("changes", Map.of("transactionMarkers", false));
        try (Worker worker = Worker.start(manifest, "-Xmx48m")) {
            worker.awaitStreaming();
            source.execute(
                    "CREATE DATABASE huge",
                    "CREATE TABLE huge.t (id INT, pad TEXT)",
                    "CREATE TABLE huge.last (id INT PRIMARY KEY)",
                    "INSERT INTO huge.last VALUES (0)");
            awaitRows(worker, target, "SELECT id FROM copy_huge.last", "0");

            try (var _ = holding("SELECT * FROM copy_huge.last FOR UPDATE")) {
                source.execute(
                        "BEGIN",
                        "INSERT INTO huge.t SELECT seq, REPEAT('x', 50000) FROM huge.seq_1_to_1000",
                        "UPDATE huge.last SET id = 1",
                        "COMMIT");
                String first = awaitWaiting(worker, "UPDATE `copy_huge`.`last`%");
                assertThat(target.value("SELECT COUNT(*) FROM copy_huge.t")).isEqualTo("0");
                target.execute("KILL " + first);
                awaitThat(
                        worker,
                        "a second attempt",
                        () -> waiting("UPDATE `copy_huge`.`last`%").stream().anyMatch(id -> !id.equals(first)));
                worker.kill();
            }
            worker.restart();

            awaitRows(worker, target, "SELECT id FROM copy_huge.last", "1");
            assertThat(rows(target, "SELECT COUNT(*), COUNT(DISTINCT id) FROM copy_huge.t"))
                    .containsExactly("1000 1000");
        }
    }

    @Test
    void ddlThatIsCutOffFromItsBookmarkRunsExactlyOnceAndARestoredTargetIsNoticed() throws SQLException {
        try (Worker worker = Worker.streaming(manifest("cut"))) {
            source.execute(
                    "CREATE DATABASE cut",
                    "CREATE TABLE cut.a (id INT)",
                    "CREATE TABLE cut.b (id INT)",
                    "INSERT INTO cut.a VALUES (1)");
            awaitRows(worker, target, "SELECT id FROM copy_cut.a", "1");
            String backup = target.value("SELECT bookmark FROM cut_marks.bookmarks");

            cutBeforeItRuns(worker, "ALTER TABLE cut.a ADD early INT DEFAULT 2");
            awaitRows(worker, target, "SELECT * FROM copy_cut.a", "1 2");

            cutAfterItRuns(worker, "ALTER TABLE cut.a DROP early");
            source.execute("INSERT INTO cut.a VALUES (2)");
            awaitRows(worker, target, "SELECT * FROM copy_cut.a", "1", "2");

            cutAfterItRuns(worker, "RENAME TABLE cut.a TO cut.spare, cut.b TO cut.a, cut.spare TO cut.b");
            String doubt = awaitStop(worker, "ChangeNotApplied");
            target.execute(remedyIn(doubt.substring(0, doubt.indexOf(". If not"))));
            source.execute("INSERT INTO cut.b VALUES (3)");
            awaitRows(worker, target, "SELECT * FROM copy_cut.b", "1", "2", "3");

            worker.terminate();
            target.execute("UPDATE cut_marks.bookmarks SET bookmark = '" + backup + "'");
            source.execute("INSERT INTO cut.b VALUES (4)");
            worker.restart();
            target.execute(remedyIn(awaitStop(worker, "TargetBehind")));
            awaitRows(worker, target, "SELECT * FROM copy_cut.b", "1", "2", "3", "4");
        }
    }

    private void cutBeforeItRuns(Worker worker, String ddl) throws SQLException {
        try (var _ = holding("SELECT * FROM copy_cut.a")) {
            source.execute(ddl);
            target.execute("KILL " + awaitWaiting(worker, "%`copy_cut`.`a`%"));
        }
    }

    private void cutAfterItRuns(Worker worker, String ddl) throws SQLException {
        try (Connection tableHolder = holding("SELECT * FROM copy_cut.a")) {
            source.execute(ddl);
            awaitWaiting(worker, "%`copy_cut`.`a`%");
            try (var _ = holding("SELECT * FROM cut_marks.bookmarks FOR UPDATE")) {
                tableHolder.rollback();
                String cut = awaitWaiting(worker, "UPDATE `cut_marks`%");
                target.execute("KILL " + cut);
                awaitThat(worker, "the connection to end", () -> !waiting("%").contains(cut));
            }
        }
    }

    private Manifest manifest(String schema) {
        return Targets.copying(source, target, List.of(schema))
                .with("sink/mysql/bookmarkTable", schema + "_marks.bookmarks");
    }

    /** An open transaction in the target, with the locks that this query takes. */
    private Connection holding(String query) throws SQLException {
        Connection connection = target.connect();
        connection.setAutoCommit(false);
        connection.createStatement().execute(query);
        return connection;
    }

    /** Returns the id of the connection that is held up in such a statement. */
    private String awaitWaiting(Worker worker, String statement) {
        awaitThat(worker, statement, () -> !waiting(statement).isEmpty());
        return waiting(statement).getFirst();
    }

    private List<String> waiting(String statement) {
        return rows(target, """
                SELECT ID FROM information_schema.PROCESSLIST
                WHERE ID <> CONNECTION_ID() AND INFO NOT LIKE 'SHOW%%' AND INFO LIKE '%s'""".formatted(statement));
    }
}
