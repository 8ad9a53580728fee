package canal.e2e.sink.mysql;

import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.mysql.Targets.awaitStop;
import static canal.e2e.sink.mysql.Targets.rows;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Updates and deletes that share a statement must do just what one statement each would. */
@Tag("server")
class SharedStatementsTest {
    private static final String COLUMNS = """
            u BIGINT UNSIGNED, s BIGINT, d DECIMAL(65, 30), f FLOAT, g DOUBLE, y YEAR, e ENUM('2', '1', 'c'), dt DATETIME(3),
            t TIME(2), v VARCHAR(9) CHARACTER SET latin1, b VARBINARY(9), x TEXT, turn INT UNIQUE""";

    private static final String EDGES = """
            u = IF(n % 2, 18446744073709551615 - n, n), s = IF(n % 2, -9223372036854775808 + n, 9223372036854775807 - n),
            d = IF(n % 2, 99999999999999999999999999999999999 - n, n * 0.000000000000000000000000000001), f = n / 7e0, g = -n / 3e300,
            y = IF(n % 2, 0, 1901 + n), e = 1 + n % 3, dt = IF(n % 2, '0000-00-00', '2020-01-02 03:04:05.678'), t = -n * 1.01 % 60,
            v = CONCAT('é', n, ' '), b = CONCAT(X'00FF275C', n), x = IF(n % 3, CONCAT('😀', n), NULL)""";

    @Test
    void onMysql() {
        keepValuesOrderAndRefusals(Flavor.MYSQL_8_4);
    }

    @ParameterizedTest
    @Tag("long")
    @EnumSource(names = {"MYSQL_5_7", "MARIADB_10_11", "MARIADB_11_8"})
    void keepValuesOrderAndRefusals(Flavor flavor) {
        MysqlServer server = MysqlServer.shared(flavor);
        try (Worker worker = Worker.streaming(Targets.copying(server, server, List.of("runs")))) {
            server.execute(
                    "CREATE DATABASE runs CHARACTER SET utf8mb4",
                    "USE runs",
                    "CREATE TABLE one (n INT PRIMARY KEY, " + COLUMNS + ")",
                    "CREATE TABLE two (n INT, k VARCHAR(9), at DATETIME(2), " + COLUMNS + ", PRIMARY KEY (k, at))",
                    "CREATE TABLE digits (n INT)",
                    "INSERT INTO digits VALUES (0), (1), (2), (3), (4)",
                    "INSERT INTO one (n, x) SELECT a.n * 25 + b.n * 5 + c.n, '' FROM digits a, digits b, digits c",
                    "UPDATE one SET turn = n",
                    "INSERT INTO two (n, k, at, x, turn) SELECT n, n % 9, '2020-01-01' + INTERVAL n SECOND, '', n FROM one");
            awaitConfirmed(worker, server);
            server.execute(
                    "USE copy_runs",
                    "CREATE DATABASE runs_audit",
                    "CREATE TABLE runs_audit.gone (id SERIAL, n INT)",
                    "CREATE TRIGGER audit AFTER DELETE ON one FOR EACH ROW INSERT INTO runs_audit.gone (n) VALUES (OLD.n)");
            long before = updates(server);

            for (String table : List.of("runs.one", "runs.two")) {
                server.execute(
                        "SET sql_mode = ''",
                        "BEGIN",
                        "UPDATE " + table + " SET " + EDGES,
                        // Each row takes the value that the one before it has freed.
                        "UPDATE " + table + " SET turn = turn + 1 ORDER BY turn DESC",
                        "UPDATE " + table + " SET s = 1 WHERE n = 7",
                        "UPDATE " + table + " SET s = 2 WHERE n = 7",
                        "DELETE FROM " + table + " WHERE n > 121 ORDER BY n DESC",
                        "COMMIT");
            }
            awaitConfirmed(worker, server);

            assertThat(updates(server) - before)
                    .as("statements for 504 updates")
                    .isLessThan(60);
            assertSame(server);
            assertThat(rows(server, "SELECT n FROM runs_audit.gone ORDER BY id"))
                    .containsExactly("124", "123", "122");

            server.execute("DELETE FROM copy_runs.one WHERE n = 3", "UPDATE runs.one SET s = -n WHERE n < 9");
            assertThat(awaitStop(worker, "ChangeNotApplied")).contains("no such row", "row 4 of");
            server.execute("SET sql_mode = ''", "INSERT INTO copy_runs.one SELECT * FROM runs.one WHERE n = 3");
            awaitConfirmed(worker, server);
            assertSame(server);
        }
    }

    private static void assertSame(MysqlServer server) {
        for (String table : List.of("one", "two")) {
            String query =
                    "SELECT n, u, s, d, f + 0e0, g, y + 0, e, CONCAT(dt), CONCAT(t), HEX(v), HEX(b), x, turn FROM %s."
                            + table + " ORDER BY n";
            assertThat(server.rows(query.formatted("copy_runs"))).isEqualTo(server.rows(query.formatted("runs")));
        }
    }

    private static long updates(MysqlServer server) {
        return Long.parseLong(
                server.rows("SHOW GLOBAL STATUS LIKE 'Com_update'").getFirst().get(1));
    }
}
