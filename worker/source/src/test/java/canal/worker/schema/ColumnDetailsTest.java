package canal.worker.schema;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.mysql.MysqlConnection;
import canal.worker.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Nullability, defaults and key order, as real servers show them and as they follow from the logged DDL. */
@Tag("server")
class ColumnDetailsTest {
    private static final TableName TABLE = new TableName("details", "t");

    /** A column's definition, and what both ways must make of it. */
    private static final String USUAL = """
            INT                                          | 0 NULLABLE NONE
            INT NOT NULL                                 | 0 NOT_NULL NONE
            INT NULL DEFAULT NULL                        | 0 NULLABLE NONE
            INT(5) ZEROFILL DEFAULT '007'                | 0 NULLABLE LITERAL 7
            BIGINT UNSIGNED DEFAULT 18446744073709551615 | 0 NULLABLE LITERAL 18446744073709551615
            BOOL NOT NULL DEFAULT TRUE                   | 0 NOT_NULL LITERAL 1
            DECIMAL(5,2) DEFAULT -.5                     | 0 NULLABLE LITERAL -0.50
            DOUBLE DEFAULT 1.5e-3                        | 0 NULLABLE LITERAL 0.0015
            FLOAT(5,2) DEFAULT 2                         | 0 NULLABLE LITERAL 2
            BIT(4) DEFAULT b'101'                        | 0 NULLABLE LITERAL 5
            YEAR DEFAULT 2024                            | 0 NULLABLE LITERAL 2024
            DATE DEFAULT '2024-02-29'                    | 0 NULLABLE LITERAL 2024-02-29
            TIME(2) DEFAULT '-100:00:01.5'               | 0 NULLABLE LITERAL -100:00:01.50
            DATETIME(3) DEFAULT '2024-02-29'             | 0 NULLABLE LITERAL 2024-02-29 00:00:00.000
            DATETIME(3) NOT NULL DEFAULT NOW(3)          | 0 NOT_NULL CURRENT_TIMESTAMP
            TIMESTAMP NULL DEFAULT CURRENT_TIMESTAMP     | 0 NULLABLE CURRENT_TIMESTAMP
            VARCHAR(20) DEFAULT 'NULL'                   | 0 NULLABLE LITERAL NULL
            VARCHAR(20) DEFAULT 'CURRENT_TIMESTAMP'      | 0 NULLABLE LITERAL CURRENT_TIMESTAMP
            VARCHAR(20) DEFAULT 'it''s' ' a\\\\b 数'     | 0 NULLABLE LITERAL it's a\\b 数
            CHAR(3) NOT NULL DEFAULT ''                  | 0 NOT_NULL LITERAL
            ENUM('a','b''c') DEFAULT 'b''c'              | 0 NULLABLE LITERAL b'c
            SET('a','b','c') DEFAULT 'a,c'               | 0 NULLABLE LITERAL a,c
            INT AS (1 + 1) STORED                        | 0 NULLABLE GENERATED
            SERIAL                                       | 0 NOT_NULL AUTO_INCREMENT""";

    private static final String ODD_TYPES = """
            INT;DECIMAL(6,2);FLOAT;DOUBLE(8,1);BIT(16);YEAR;DATE;TIME;DATETIME(1);TIMESTAMP;TIMESTAMP NOT NULL;CHAR(30)
            VARCHAR(30) CHARSET utf16;TEXT;BINARY(4);ENUM('2','1','a','');SET('b','a')""";

    private static final String ODD_DEFAULTS = """
            0;1;-0;007;1.256;1e2;+2;'1';' 1';'';'a ';'A';'a,b';0x31;b'1';FALSE;N'a';(1);(1 + 1);(NOW());NOW();(NULL)
            20240229;'2024-02-29';'2024-02-29 01:02:03.45';'01:02:03';'0000-00-00';'é';'a\\nb'""";

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MYSQL_8_4", "MARIADB_10_11"})
    void theUsualColumnsAreKnownBothWays(Flavor flavor) {
        List<String[]> cases =
                USUAL.lines().map(line -> line.split(" *\\| ", -1)).toList();
        var columns = new ArrayList<String>();
        cases.forEach(each -> columns.add("c" + columns.size() + " " + each[0]));
        try (var session = new Session(flavor)) {
            session.run("CREATE TABLE t (" + String.join(", ", columns) + ") CHARSET utf8mb4");

            session.assertBothWays(cases.stream().map(each -> each[1]).toArray(String[]::new));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MYSQL_8_4", "MARIADB_10_11"})
    void detailsFollowAlters(Flavor flavor) {
        try (var session = new Session(flavor)) {
            session.run("CREATE TABLE t (a INT, b INT DEFAULT 2, c CHAR(2) DEFAULT 'x', PRIMARY KEY (c, a, b))");
            session.assertBothWays("2 NOT_NULL NONE", "3 NOT_NULL LITERAL 2", "1 NOT_NULL LITERAL x");
            session.run("ALTER TABLE t ALTER a SET DEFAULT 1, ALTER COLUMN b DROP DEFAULT");
            session.assertBothWays("2 NOT_NULL LITERAL 1", "3 NOT_NULL NONE", "1 NOT_NULL LITERAL x");
            session.run("ALTER TABLE t CHANGE a z BIGINT AFTER c, CONVERT TO CHARACTER SET ascii");
            session.assertBothWays("3 NOT_NULL NONE", "1 NOT_NULL LITERAL x", "2 NOT_NULL NONE");
            session.run("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (z, b), ALTER c SET DEFAULT 'y'");
            session.assertBothWays("2 NOT_NULL NONE", "0 NOT_NULL LITERAL y", "1 NOT_NULL NONE");
            session.run("ALTER TABLE t MODIFY z BIGINT AUTO_INCREMENT");
            session.run("ALTER TABLE t ALTER z SET DEFAULT 1");
            session.assertBothWays("2 NOT_NULL NONE", "0 NOT_NULL LITERAL y", "1 NOT_NULL AUTO_INCREMENT");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MYSQL_8_4", "MARIADB_10_11"})
    void aDefaultThatTheServerReinterpretsIsUnknownAndNeverWrong(Flavor flavor) {
        try (var session = new Session(flavor)) {
            var differences = new ArrayList<String>();
            int accepted = 0;
            for (String type : ODD_TYPES.split("[;\n]", -1)) {
                var columns = new ArrayList<String>();
                for (String value : ODD_DEFAULTS.split("[;\n]", -1)) {
                    String column =
                            "`%d %s` %s DEFAULT %s".formatted(columns.size(), value.replace('\\', '/'), type, value);
                    if (session.accepts(column)) {
                        columns.add(column);
                    }
                }
                accepted += columns.size();
                session.run("DROP TABLE IF EXISTS t");
                session.run("CREATE TABLE t (" + String.join(", ", columns) + ") ENGINE MyISAM CHARSET utf8mb4");
                differences.addAll(new DetailComparison().differences(session.tracked(), session.shown()));
            }

            assertThat(differences).isEmpty();
            assertThat(accepted).isGreaterThan(150);
        }
    }

    private static final class Session implements AutoCloseable {
        private final MysqlServer server;
        private final MysqlConnection admin;
        private SchemaCatalog catalog;
        private MysqlServer.Position followed;

        Session(Flavor flavor) {
            server = MysqlServer.shared(flavor);
            admin = MysqlConnection.open(
                    LoggedStatements.endpoint(server, MysqlServer.ADMIN_USER, MysqlServer.ADMIN_PASSWORD));
            catalog = new SchemaCatalog(CatalogSettingsReader.read(admin, admin.version()), CatalogEntries.NONE);
            followed = server.position();
            run("CREATE DATABASE details");
            run("USE details");
            run("SET sql_mode = ''");
        }

        void run(String sql) {
            admin.execute(sql);
        }

        boolean accepts(String column) {
            try {
                run("CREATE TEMPORARY TABLE probe (" + column + ") ENGINE MyISAM CHARSET utf8mb4");
            } catch (Problem _) {
                return false;
            }
            run("DROP TEMPORARY TABLE probe");
            return true;
        }

        TableDefinition tracked() {
            for (LoggedStatements.At logged : LoggedStatements.since(server, followed)) {
                catalog = catalog.after(logged.event());
            }
            followed = server.position();
            return ((TableLookup.Known) catalog.lookup(TABLE)).definition();
        }

        TableDefinition shown() {
            return ((TableLookup.Known) new TableDefinitionReader(admin, admin.version()).read(TABLE)).definition();
        }

        void assertBothWays(String... expected) {
            assertThat(shown().columns())
                    .as("read")
                    .map(DetailComparison::shown)
                    .containsExactly(expected);
            assertThat(tracked().columns())
                    .as("tracked")
                    .map(DetailComparison::shown)
                    .containsExactly(expected);
        }

        @Override
        public void close() {
            try (admin) {
                run("DROP DATABASE details");
            }
        }
    }
}
