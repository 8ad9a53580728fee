package canal.e2e.verify;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Many rows, many differences and wide rows, in the heap of a pod of 256 MiB. No worker has ever run. */
@Tag("server")
@Tag("long")
class LargeTablesTest {
    private static final MysqlOptions OPTIONS = MysqlOptions.of(Flavor.MYSQL_8_4)
            .withFlags("--innodb-buffer-pool-size=1G", "--innodb-redo-log-capacity=512M");
    private static final String THOUSAND = """
            SET sql_log_bin = 0;
            CREATE TEMPORARY TABLE low (i INT PRIMARY KEY); CREATE TEMPORARY TABLE high (i INT PRIMARY KEY);
            INSERT INTO low WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999) SELECT i FROM n;
            INSERT INTO high SELECT * FROM low;
            """;

    @Test
    void findsOneChangedByteAmongTenMillionRows() throws IOException, SQLException {
        try (var server = MysqlServer.start(OPTIONS);
                var copies = new Copies(server, "large")) {
            copies.into("mysql", server);
            String rows = THOUSAND + "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20) NOT NULL);"
                    + IntStream.range(0, 10)
                            .mapToObj(
                                    "INSERT INTO t SELECT STRAIGHT_JOIN %d000000 + 1000 * high.i + low.i, CONCAT('row ', low.i) FROM high, low WHERE low.i >= high.i - 1000;"
                                            ::formatted)
                            .collect(joining());
            copies.inSource(rows);
            // To copy the table's file is far quicker than to insert its rows again.
            try (Connection connection = server.connect();
                    Statement session = connection.createStatement()) {
                session.execute(
                        "CREATE TABLE copy_large.t LIKE large.t; ALTER TABLE copy_large.t DISCARD TABLESPACE; FLUSH TABLES large.t FOR EXPORT");
                for (String file : List.of("t.ibd", "t.cfg")) {
                    Files.copy(
                            server.dataFolder().resolve("large/" + file),
                            server.dataFolder().resolve("copy_large/" + file));
                }
                session.execute("UNLOCK TABLES; ALTER TABLE copy_large.t IMPORT TABLESPACE");
            }
            copies.inTarget("mysql", "UPDATE t SET v = 'Row 321' WHERE id = 7654321");

            assertThat(Copies.findings(copies.assertUnequal(), "mysql"))
                    .containsExactly("changed t id=7654321, in v", "DIFFERS t: 1 row of 10,000,000 differs.");
        }
    }

    @Test
    void countsAMillionDifferences() {
        try (var server = MysqlServer.start(OPTIONS);
                var copies = new Copies(server, "wrong")) {
            copies.into("mysql", server);
            String rows = THOUSAND
                    + "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t SELECT STRAIGHT_JOIN 1000 * high.i + low.i, %d FROM high, low WHERE low.i >= high.i - 1000";
            copies.inSource(rows.formatted(1));
            copies.inTarget("mysql", rows.formatted(2));

            assertThat(Copies.findings(copies.assertUnequal("--max-keys", 1), "mysql"))
                    .containsExactly(
                            "changed t id=0, in v",
                            "DIFFERS t: 1,000,000 rows of 1,000,000 differ. --max-keys names more than these 1.");
        }
    }

    @Test
    void repairsWideRowsAndTablesInWhichEveryRowDiffers() {
        try (var server = MysqlServer.start(OPTIONS);
                var copies = new Copies(server, "wide")) {
            copies.into("mysql", server);
            String tables = THOUSAND + """
                    CREATE TABLE bag (v INT); INSERT INTO bag SELECT %1$d00000 + 1000 * high.i + low.i FROM high, low WHERE high.i < 60;
                    CREATE TABLE sparse (id BIGINT PRIMARY KEY, v INT); INSERT INTO sparse SELECT IF(high.i < 3, 1000000, 1) * (1000 * high.i + low.i) - IF(high.i < 3, 4000000000, 0), %1$d FROM high, low WHERE high.i < 60;
                    CREATE TABLE wide (id INT PRIMARY KEY, b LONGBLOB); INSERT INTO wide SELECT i, REPEAT('%1$d', IF(i = 50, 12000000, 2000000)) FROM low WHERE i < 80;
                    """;
            copies.inSource(tables.formatted(1));
            copies.inTarget("mysql", tables.formatted(2));

            assertThat(copies.assertEqual("--repair", "--max-keys", 0, "--wait", 1))
                    .contains(
                            "The whole table was written again.",
                            "sparse: 60,000 rows of 60,000 differed. All repaired.",
                            "wide: 80 rows of 80 differed. All repaired.");
            for (String table : List.of("bag", "sparse", "wide")) {
                assertThat(server.rows("CHECKSUM TABLE copy_wide." + table)
                                .getFirst()
                                .getLast())
                        .isEqualTo(server.rows("CHECKSUM TABLE wide." + table)
                                .getFirst()
                                .getLast());
            }
        }
    }
}
