package canal.e2e.sink.mysql;

import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.mysql.Targets.awaitRows;
import static canal.e2e.sink.mysql.Targets.awaitStop;
import static canal.e2e.sink.mysql.Targets.remedyIn;
import static canal.e2e.sink.mysql.Targets.rows;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.capture.Specs;
import canal.e2e.commands.Cli;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The target has nothing of the schema when each test begins. */
@Tag("server")
@Tag("slow")
class MissingTablesTest {
    private static final MysqlServer MYSQL = MysqlServer.shared(Flavor.MYSQL_8_4);
    private static final List<String> TABLES = List.of("a_child", "bag", "empty", "`od``d é`", "parent", "types");

    @Test
    void aCopyCreatesEachTableAsTheSourceHasItAndNoneThatHasVanished() {
        Manifest manifest = shop(MYSQL, MYSQL, "made_same");
        assertThat(Cli.check(manifest).out()).contains("lacks 6 of the 6 tables", "Failures: 0.");
        try (Worker worker = Worker.start(manifest)) {
            awaitCopy(worker, MYSQL);
            TABLES.forEach(table -> assertThat(definition(MYSQL, "copy_made_same." + table))
                    .isEqualTo(definition(MYSQL, "made_same." + table)));
            assertSameRows(MYSQL, MYSQL, "made_same", TABLES);
            assertThat(MYSQL.value("SELECT DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA"
                            + " WHERE SCHEMA_NAME = 'copy_made_same'"))
                    .isEqualTo("latin1_german2_ci");

            MYSQL.execute("DROP TABLE copy_made_same.bag, copy_made_same.empty");
            run(MYSQL, "made_same", "INSERT INTO `empty` VALUES (1)", "INSERT INTO bag VALUES (3)");
            String stop = awaitStop(worker, "copy_made_same.bag, or hides it from this account. It has held rows");
            assertThat(rows(MYSQL, "SELECT * FROM copy_made_same.empty")).containsExactly("1");
            assertThat(Cli.check(manifest).out()).contains("copy_made_same.bag has held rows");
            worker.restart(manifest.with(
                    "operations",
                    List.of(Map.of("name", "refill", "backfill", Map.of("tables", List.of("made_same\\.bag"))))));
            MYSQL.execute(remedyIn(stop));
            worker.awaitStreaming();
            awaitRows(worker, MYSQL, "SELECT COUNT(*) FROM copy_made_same.bag", "3");
        }
    }

    @Test
    void aStreamThatIsBehindCreatesATableAsItWasThenAndHidesWhatTheRulesHide() {
        MYSQL.execute("CREATE DATABASE made_late");
        run(
                MYSQL,
                "made_late",
                "CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9) COLLATE utf8mb4_bin DEFAULT 'then', b INT, gone INT, KEY early (b), KEY old (a))",
                "CREATE TABLE idle (id INT PRIMARY KEY)",
                "CREATE TABLE brief (id INT PRIMARY KEY)",
                "CREATE TABLE kid (id INT PRIMARY KEY, t INT, FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE)",
                """
                CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(9) COMMENT 'hush', pin INT NOT NULL DEFAULT 4711,
                    mail VARCHAR(20) NOT NULL DEFAULT 'hush' UNIQUE, login CHAR(64) UNIQUE, loud VARCHAR(20) AS (CONCAT(mail, 'hush')),
                    KEY (name, pin), CHECK (mail <> 'hush2'), CHECK (pin <> 4712)) COMMENT 'hush'""");
        Manifest manifest = Specs.withHashKey(Targets.copying(MYSQL, MYSQL, List.of("made_late")))
                .with(
                        "tables/columns",
                        List.of(Map.of(
                                "table", "made_late.users",
                                "exclude", List.of("pin"),
                                "mask",
                                        List.of(
                                                Map.of("column", "mail", "with", "Redact"),
                                                Map.of("column", "loud", "with", "Redact"),
                                                Map.of("column", "login", "with", "Hash")))));
        try (Worker worker = Worker.streaming(manifest)) {
            worker.terminate();
            run(
                    MYSQL,
                    "made_late",
                    "INSERT INTO users (id, mail, login) VALUES (1, 'a', 'a'), (2, 'b', 'b')",
                    "SET SESSION binlog_row_image = MINIMAL",
                    "INSERT INTO t (id, b) VALUES (1, 5), (2, 5), (3, 6)",
                    "DELETE FROM t WHERE id = 2",
                    "ALTER TABLE t ADD UNIQUE (b), DROP INDEX early, RENAME INDEX old TO new, ADD c INT AS (b + 1), DROP gone",
                    "ALTER TABLE t RENAME COLUMN a TO z, ADD CONSTRAINT positive CHECK (id > 0)",
                    "ALTER TABLE t ALTER z SET DEFAULT 'now'",
                    "CREATE INDEX late ON t (z, b)",
                    "ALTER TABLE idle ADD n INT",
                    "TRUNCATE idle",
                    "RENAME TABLE idle TO busy, t TO u",
                    "INSERT INTO busy VALUES (1, 2)",
                    "INSERT INTO brief VALUES (1)",
                    "DROP TABLE brief",
                    "CREATE TABLE twin LIKE kid",
                    "INSERT INTO twin VALUES (1, 1)");
            worker.restart();
            awaitRows(worker, MYSQL, "SELECT id FROM copy_made_late.twin", "1");

            assertThat(rows(MYSQL, "SHOW TABLES FROM copy_made_late")).containsExactly("busy", "twin", "u", "users");
            assertSameRows(MYSQL, MYSQL, "made_late", List.of("u", "busy"));
            assertThat(definition(MYSQL, "copy_made_late.u")).isEqualTo(definition(MYSQL, "made_late.u"));
            assertThat(definition(MYSQL, "copy_made_late.users"))
                    .doesNotContain("hush", "pin", "471", "GENERATED", "UNIQUE KEY `mail`")
                    .contains("UNIQUE KEY `login`");
            assertThat(rows(MYSQL, "SELECT mail FROM copy_made_late.users")).containsExactly("***", "***");
        }
    }

    @ParameterizedTest
    @Tag("long")
    @CsvSource({
        "MYSQL_8_4, MARIADB_10_11",
        "MARIADB_11_8, MYSQL_8_4",
        "MARIADB_11_8, MARIADB_11_8",
        "MARIADB_10_11, MYSQL_5_7",
        "MYSQL_5_7, MYSQL_8_4",
        "MYSQL_8_4, MYSQL_5_7"
    })
    void tablesAreTranslatedForAnotherServer(Flavor from, Flavor to) {
        MysqlServer source = MysqlServer.shared(from);
        MysqlServer target = MysqlServer.shared(to);
        String schema = ("made_" + from + "_" + to).toLowerCase(Locale.ROOT);
        Manifest manifest = shop(source, target, schema).with("sink/mysql/ddl", "Apply");
        boolean mariaDb = from.name().startsWith("MARIA");
        run(
                source,
                schema,
                mariaDb
                        ? "CREATE TABLE own (id UUID PRIMARY KEY DEFAULT UUID(), a INET6, t TEXT DEFAULT 'x' UNIQUE)"
                        : "CREATE TABLE own (id INT PRIMARY KEY, a JSON, t TEXT)",
                mariaDb ? "INSERT INTO own (a) VALUES ('::1')" : "INSERT INTO own VALUES (1, '[1, 2]', 'x')");
        try (Worker worker = Worker.start(manifest)) {
            awaitCopy(worker, source);
            run(
                    source,
                    schema,
                    "CREATE TABLE later (id VARCHAR(9) COLLATE %s PRIMARY KEY)"
                            .formatted(
                                    mariaDb
                                            ? "utf8mb4_nopad_bin"
                                            : from == Flavor.MYSQL_5_7 || to == Flavor.MYSQL_5_7
                                                    ? "utf8mb4_bin"
                                                    : "utf8mb4_0900_as_cs"),
                    "INSERT INTO later VALUES ('a'), ('A')",
                    "UPDATE parent SET price = 7",
                    "DELETE FROM parent WHERE id = 2");
            awaitRows(worker, target, "SELECT COUNT(*) FROM copy_" + schema + ".parent", "1");

            assertSameRows(source, target, schema, TABLES);
            assertSameRows(source, target, schema, List.of("own", "later"));
            // MySQL 5.7 has no expressions as defaults.
            assertThat(worker.log().lines().filter(line -> line.contains("the whole definition was refused")))
                    .hasSize(mariaDb && to == Flavor.MYSQL_5_7 ? 1 : 0)
                    .allMatch(line -> line.contains(".own on"));
            assertThat(definition(target, "copy_" + schema + ".parent"))
                    .contains("GENERATED ALWAYS", "UNIQUE KEY `code`", "DEFAULT 'it''s'", "latin1_bin")
                    .containsIgnoringCase("ON UPDATE CURRENT_TIMESTAMP(3)");
            assertThat(definition(target, "copy_" + schema + ".a_child")).contains("ON DELETE CASCADE");
            assertThat(rows(target, "SELECT id FROM copy_" + schema + ".parent WHERE name = 'ÄB'"))
                    .containsExactly("1");
        }
    }

    @Test
    @Tag("long")
    void killsAndLargeTransactionsLeaveNoTableOutOrHalfFilled() {
        List<String> tables =
                Stream.iterate(0, n -> n + 1).limit(40).map(n -> "t" + n).toList();
        MYSQL.execute("CREATE DATABASE made_many");
        tables.forEach(table -> run(MYSQL, "made_many", "CREATE TABLE " + table + " (id INT PRIMARY KEY, v LONGTEXT)"));
        Manifest manifest = Targets.copying(MYSQL, MYSQL, List.of("made_many")).with("sink/mysql/ddl", "Skip");
        try (Worker worker = Worker.streaming(manifest)) {
            worker.terminate();
            run(
                    MYSQL,
                    "made_many",
                    "BEGIN",
                    "INSERT INTO t0 VALUES (2, REPEAT('a', 2000000))",
                    "INSERT INTO t1 VALUES (2, 'in the next batch')",
                    "COMMIT");
            tables.forEach(table -> run(MYSQL, "made_many", "INSERT INTO " + table + " VALUES (1, 'x')"));
            for (String table : List.of("t5", "t20")) {
                worker.restart();
                worker.awaitReport(table, _ -> worker.log().contains("Created copy_made_many." + table + " "));
                worker.kill();
            }
            worker.restart();
            awaitConfirmed(worker, MYSQL);
            assertSameRows(MYSQL, MYSQL, "made_many", tables);
        }
    }

    @Test
    @Tag("long")
    void anAccountThatMayNotCreateIsToldSoAndItsDdlPassesNoHiddenTableBy() {
        MYSQL.execute(
                "CREATE DATABASE made_denied",
                "CREATE DATABASE copy_made_denied",
                "CREATE TABLE made_denied.t (id INT PRIMARY KEY)",
                "CREATE TABLE made_denied.hidden (id INT PRIMARY KEY)",
                "CREATE USER modest IDENTIFIED BY '" + MysqlServer.ADMIN_PASSWORD + "'",
                "GRANT CREATE, SELECT, INSERT, UPDATE ON canal_operator.* TO modest");
        Manifest manifest = Targets.copying(MYSQL, MYSQL, List.of("made_denied"))
                .with("sink/mysql/ddl", "Skip")
                .with("sink/mysql/username", "modest");
        assertThat(Cli.check(manifest).out())
                .contains("Grant it CREATE, SELECT, INSERT, UPDATE, DELETE ON `copy_made_denied`.*");
        try (Worker worker = Worker.streaming(manifest)) {
            MYSQL.execute(
                    "CREATE TABLE copy_made_denied.hidden (id INT PRIMARY KEY) SELECT 1 AS id",
                    "TRUNCATE made_denied.hidden",
                    "INSERT INTO made_denied.t VALUES (1)");
            awaitStop(worker, "copy_made_denied.hidden");
            MYSQL.execute("GRANT SELECT, INSERT, UPDATE, DELETE ON copy_made_denied.* TO modest");
            awaitStop(worker, "Grant the account CREATE");
            MYSQL.execute("GRANT CREATE ON copy_made_denied.* TO modest");
            worker.awaitStreaming();
            awaitRows(worker, MYSQL, "SELECT id FROM copy_made_denied.t", "1");
            assertThat(rows(MYSQL, "SELECT id FROM copy_made_denied.hidden")).isEmpty();
        }
    }

    /** The child's name comes before its parent's, so it is copied first. */
    private static Manifest shop(MysqlServer source, MysqlServer target, String schema) {
        source.execute("CREATE DATABASE " + schema + " COLLATE latin1_german2_ci");
        run(
                source,
                schema,
                """
                CREATE TABLE parent (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, code CHAR(3) COLLATE latin1_bin NOT NULL UNIQUE,
                    name VARCHAR(20) CHARACTER SET utf8mb4 DEFAULT 'it''s' COMMENT 'a, (b', price DECIMAL(9, 2) NOT NULL DEFAULT -1.5,
                    twice DECIMAL(10, 2) AS (price * 2) STORED, loud VARCHAR(21) CHARACTER SET utf8mb4 AS (CONCAT(name, ')')),
                    changed TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
                    KEY by_name (name(5), price), CONSTRAINT dear CHECK (price > -9)) COMMENT 'who buys'""",
                """
                CREATE TABLE a_child (n INT, parent BIGINT UNSIGNED, note TEXT, PRIMARY KEY (parent, n), FULLTEXT KEY (note),
                    CONSTRAINT owner FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE)""",
                """
                CREATE TABLE types (k VARBINARY(300), e ENUM('a', 'b''c') DEFAULT 'b''c', s SET('x', 'y'), b BIT(3) DEFAULT b'101',
                    f DOUBLE DEFAULT 1e-3, y YEAR, d DATETIME(6) DEFAULT '2020-01-02 03:04:05.5', g POINT, z INT(5) ZEROFILL,
                    PRIMARY KEY (k(20))) CHARACTER SET utf8mb4""",
                "CREATE TABLE bag (n INT)",
                "CREATE TABLE `empty` (id INT PRIMARY KEY)",
                "CREATE TABLE `od``d é` (`a``b, c` INT PRIMARY KEY, `DEFAULT` INT DEFAULT 3)",
                "INSERT INTO parent (code, name) VALUES ('a', 'äb'), ('A', DEFAULT)",
                "INSERT INTO a_child VALUES (1, 1, 'x'), (1, 2, 'y')",
                "INSERT INTO types (k, s, y, z) VALUES ('k', 'x,y', 2020, 7)",
                "INSERT INTO bag VALUES (1), (1)",
                "INSERT INTO `od``d é` VALUES (1, 2)");
        return Targets.copying(source, target, List.of(schema))
                .with("sink/mysql/ddl", "Skip")
                .with("snapshot/mode", "Initial");
    }

    private static void awaitCopy(Worker worker, MysqlServer source) {
        Targets.awaitThat(
                worker,
                "the copy",
                () -> worker.report().stream()
                        .flatMap(report -> report.sources().stream())
                        .anyMatch(each ->
                                each.snapshot() != null && each.snapshot().complete()));
        awaitConfirmed(worker, source);
    }

    private static void assertSameRows(MysqlServer source, MysqlServer target, String schema, List<String> tables) {
        for (String table : tables) {
            assertThat(target.rows("SELECT * FROM " + Targets.copyOf(schema) + "." + table))
                    .as(table)
                    .containsExactlyInAnyOrderElementsOf(source.rows("SELECT * FROM " + schema + "." + table));
        }
    }

    /** A server spells out a column's character set and collation only if its CREATE did, so those are listed apart. */
    private static String definition(MysqlServer server, String table) {
        String text = server.rows("SHOW CREATE TABLE " + table).getFirst().get(1);
        return text.replaceAll(" AUTO_INCREMENT=\\d+| CHARACTER SET \\w+| COLLATE \\w+", "")
                + server.rows("SHOW FULL COLUMNS FROM " + table).stream()
                        .map(column -> column.get(2))
                        .toList();
    }

    private static void run(MysqlServer server, String schema, String... statements) {
        server.execute(
                Stream.concat(Stream.of("USE " + schema), Stream.of(statements)).toArray(String[]::new));
    }
}
