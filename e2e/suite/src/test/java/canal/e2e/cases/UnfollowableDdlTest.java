package canal.e2e.cases;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport.Notice;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a user sees when the log does not say what a table looks like, and what gets the stream going again. */
@Tag("server")
@Tag("slow")
class UnfollowableDdlTest {
    private final MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
    private Manifest manifest;

    @BeforeEach
    void makeATableWhoseColumnsTheLogDoesNotList() {
        manifest = Manifest.of("unclear", server).including("unclear\\..*").startingAt(server.position());
        server.execute(
                "CREATE DATABASE unclear",
                "USE unclear",
                "CREATE TABLE plain (id INT PRIMARY KEY)",
                "CREATE TABLE odd (id INT PRIMARY KEY, a CHAR(3), b CHAR(3))",
                // It converts to a default of the connection's, which is not followed.
                "ALTER TABLE odd CONVERT TO CHARACTER SET DEFAULT, COMMENT 'secret'",
                "INSERT INTO plain VALUES (1)",
                "INSERT INTO odd VALUES (1, 'a', 'b')",
                "INSERT INTO plain VALUES (2)");
    }

    @AfterEach
    void dropIt() {
        server.execute("DROP DATABASE unclear");
    }

    @Test
    void theDefinitionIsRecoveredFromTheServerIfNothingHasChangedItSince() {
        server.execute("ALTER TABLE unclear.odd ADD c INT FIRST, ADD INDEX (a)");

        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitRows(worker, 3)).containsExactly("{id:1}", "{id:1,a:a,b:b}", "{id:2}");
        }
    }

    @Test
    void soItIsForRowsInTheTransactionThatCreatedTheirTable() {
        // In this mode the server logs the table without its character set.
        server.execute("SET sql_mode = ANSI", "CREATE TABLE unclear.copy CHARSET latin1 SELECT _latin1 x'e9' AS s");

        try (Worker worker = Worker.start(manifest.including("unclear\\.copy"))) {
            assertThat(awaitRows(worker, 1)).containsExactly("{s:é}");
        }
    }

    @Test
    void otherwiseTheStreamStopsAtTheTablesFirstRowUntilItsDefinitionIsGiven() {
        server.execute(
                "USE unclear", "ALTER TABLE odd MODIFY a CHAR(3) AFTER b", "INSERT INTO odd VALUES (2, 'b', 'a')");

        try (Worker worker = Worker.start(manifest)) {
            Notice problem = worker.awaitProblem();
            assertThat(problem.reason()).isEqualTo("SchemaUnknown");
            assertThat(problem.message())
                    .contains(
                            "unclear.odd",
                            "ALTER TABLE odd CONVERT TO CHARACTER SET DEFAULT",
                            "spec.tables.definitions")
                    .doesNotContain("secret");
            assertThat(awaitRows(worker, 1)).containsExactly("{id:1}");

            String at = Pattern.compile("at: \"(.+?)\"")
                    .matcher(problem.message())
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group(1);
            String table = "CREATE TABLE odd (id INT PRIMARY KEY, a CHAR(3), b CHAR(3))";
            worker.restart(manifest.with(
                    "tables/definitions", List.of(Map.of("table", "unclear.odd", "at", at, "createTable", table))));

            assertThat(awaitRows(worker, 4)).containsExactly("{id:1}", "{id:1,a:a,b:b}", "{id:2}", "{id:2,b:b,a:a}");
        }
    }

    @Test
    void aTableThatIsNotCapturedStopsNothing() {
        server.execute("DROP TABLE unclear.odd");

        try (Worker worker = Worker.start(manifest.with("tables/exclude", List.of("unclear\\.odd")))) {
            assertThat(awaitRows(worker, 2)).containsExactly("{id:1}", "{id:2}");
        }
    }

    @Test
    void aChangeThatWasKeptOutOfTheLogStopsTheStreamBeforeARowIsMislabelled() {
        try (Worker worker = Worker.start(manifest)) {
            awaitRows(worker, 3);
            server.execute(
                    "USE unclear",
                    "SET sql_log_bin = 0",
                    "ALTER TABLE plain ADD n INT FIRST",
                    "SET sql_log_bin = 1",
                    "INSERT INTO plain VALUES (7, 3)");

            assertThat(worker.awaitProblem().reason()).isEqualTo("SchemaMismatch");
            assertThat(awaitRows(worker, 3)).hasSize(3);
        }
    }

    private static List<String> awaitRows(Worker worker, int count) {
        return rows(worker.awaitOutput(
                "print " + count + " rows", lines -> rows(lines).size() >= count));
    }

    private static List<String> rows(List<String> lines) {
        return lines.stream()
                .flatMap(line -> Snapshot.json(line).path("data").valueStream())
                .map(row -> row.toString().replace("\"", ""))
                .toList();
    }
}
