package canal.e2e.sink.mysql;

import static canal.e2e.sink.mysql.Targets.awaitRows;
import static canal.e2e.sink.mysql.Targets.rows;
import static canal.testbed.Flavor.MARIADB_10_11;
import static canal.testbed.Flavor.MARIADB_11_8;
import static canal.testbed.Flavor.MYSQL_5_7;
import static canal.testbed.Flavor.MYSQL_8_0;
import static canal.testbed.Flavor.MYSQL_8_4;
import static canal.testbed.Flavor.MYSQL_9_6;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Worker;
import canal.e2e.cases.Script;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays scripts into renamed schemas of the same server, whose checksums can be compared with the originals'. */
@Tag("server")
@Tag("slow")
class ReplayTest {
    /** A MyISAM table and one with system versioning, which the sink refuses. */
    static final List<String> REFUSED = List.of("case_savepoints\\.journal", "case_maria_unseen\\.versioned");

    /** Defaults that would change values, if the sink's session took them over. */
    private static final String HOSTILE_DEFAULTS = """
            SET GLOBAL sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,TRADITIONAL,PAD_CHAR_TO_FULL_LENGTH',
                GLOBAL time_zone = '+05:30', GLOBAL sql_safe_updates = 1, GLOBAL foreign_key_checks = 0""";

    private static final String USUAL_DEFAULTS = """
            SET GLOBAL sql_mode = DEFAULT, GLOBAL time_zone = '+00:00', GLOBAL sql_safe_updates = 0,
                GLOBAL foreign_key_checks = 1""";

    static Stream<Arguments> servers() {
        Stream<Arguments> share = Stream.of(Arguments.of(MYSQL_8_4, "FULL"), Arguments.of(MARIADB_10_11, "FULL"));
        Stream<Arguments> others = Stream.of(
                Arguments.of(MYSQL_5_7, "FULL"),
                Arguments.of(MYSQL_8_0, "NOBLOB"),
                Arguments.of(MYSQL_8_4, "MINIMAL"),
                Arguments.of(MYSQL_9_6, "FULL"),
                Arguments.of(MARIADB_10_11, "MINIMAL"),
                Arguments.of(MARIADB_11_8, "FULL"));
        return Targets.WHOLE_MATRIX ? Stream.concat(share, others) : share;
    }

    @ParameterizedTest(name = "{0} with {1} images")
    @MethodSource("servers")
    void everyScriptLeavesEqualDefinitionsAndChecksums(Flavor flavor, String image) {
        MysqlOptions options = MysqlOptions.of(flavor).withFlags("--binlog-row-image=" + image);
        List<Script> scripts = scriptsFor(options)
                // Its 110,000 statements take MySQL longer than all the other scripts together.
                .filter(script -> Targets.WHOLE_MATRIX
                        || flavor.isMariaDb()
                        || !script.name().endsWith("big-transaction"))
                .toList();
        List<String> schemas = schemasOf(scripts);
        try (MysqlServer server = MysqlServer.start(options)) {
            server.execute(HOSTILE_DEFAULTS);
            try (Worker worker =
                    Worker.streaming(Targets.copying(server, server, schemas).with("tables/exclude", REFUSED))) {
                Targets.awaitThat(
                        worker,
                        "the sink to connect",
                        () -> !server.rows("SELECT 1 FROM canal_operator.bookmarks")
                                .isEmpty());
                server.execute(USUAL_DEFAULTS);
                replay(scripts, server, worker, server);
            }

            schemas.forEach(schema -> assertSameTables(server, schema));
            if (!flavor.isMariaDb()) {
                // A checksum reads JSON as text, in which these types are lost.
                String types = "SELECT JSON_TYPE(JSON_EXTRACT(doc, p)) FROM %s.doc, %1$s.path ORDER BY id, p";
                assertThat(server.rows(types.formatted("copy_sink_json")))
                        .isEqualTo(server.rows(types.formatted("sink_json")));
            }
        }
    }

    @Tag("long")
    @ParameterizedTest(name = "{0} into {1}")
    @CsvSource({"MYSQL_5_7, MYSQL_8_0", "MYSQL_8_0, MYSQL_9_6", "MYSQL_9_6, MYSQL_8_4", "MYSQL_8_4, MYSQL_5_7"})
    void anotherReleaseEndsWithTheSameValues(Flavor from, Flavor to) {
        List<Script> scripts = scriptsFor(MysqlOptions.of(from))
                .filter(script -> script.runsOn(MysqlOptions.of(to)))
                .toList();
        List<String> schemas = schemasOf(scripts);
        try (MysqlServer source = MysqlServer.start(from);
                MysqlServer target = MysqlServer.start(to);
                Worker worker = Worker.streaming(
                        Targets.copying(source, target, schemas).with("tables/exclude", REFUSED))) {
            replay(scripts, source, worker, target);

            for (String schema : schemas) {
                List<String> tables = tables(source, schema);
                assertThat(tables(target, Targets.copyOf(schema))).containsExactlyInAnyOrderElementsOf(tables);
                tables.forEach(table -> assertThat(values(target, Targets.copyOf(schema), table))
                        .as(schema + "." + table)
                        .isEqualTo(values(source, schema, table)));
            }
        }
    }

    private static Stream<Script> scriptsFor(MysqlOptions options) {
        return Stream.concat(Script.all().stream(), Script.in("/mysql-sink").stream())
                .filter(script -> script.runsOn(options));
    }

    private static List<String> schemasOf(List<Script> scripts) {
        return Stream.concat(Stream.of("finish"), scripts.stream().flatMap(script -> script.databases().stream()))
                .toList();
    }

    private static void replay(List<Script> scripts, MysqlServer source, Worker worker, MysqlServer target) {
        scripts.forEach(script -> source.runScript(script.text()));
        source.execute(
                "CREATE DATABASE finish", "CREATE TABLE finish.line (id INT)", "INSERT INTO finish.line VALUES (1)");

        assertThat(worker.log()).doesNotContain("ERROR");
        awaitRows(worker, target, "SELECT id FROM copy_finish.line", "1");
    }

    /** Each row as the digests of its cells, since a table's checksum holds only within one release. */
    private static List<String> values(MysqlServer server, String schema, String table) {
        String columns = """
                SELECT COLUMN_NAME, DATA_TYPE FROM information_schema.COLUMNS
                WHERE TABLE_SCHEMA = '%s' AND TABLE_NAME = '%s' ORDER BY ORDINAL_POSITION""";
        String cells = server.rows(columns.formatted(schema, table.replace("'", "''"))).stream()
                .map(column -> digest(quoted(column.getFirst()), column.getLast()))
                .collect(joining(", "));
        return rows(server, "SELECT %s FROM %s.%s".formatted(cells, quoted(schema), quoted(table))).stream()
                .sorted()
                .toList();
    }

    /** The double 1e0, which ends an array in one script, is printed as 1 by MySQL 5.7 and as 1.0 by later releases. */
    private static String digest(String column, String type) {
        String value = type.equals("json") ? "REPLACE(%s, ' 1.0]', ' 1]')".formatted(column) : column;
        return "IFNULL(LEFT(SHA2(CAST(%s AS BINARY), 256), 8), 'NULL')".formatted(value);
    }

    private static String quoted(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    private static void assertSameTables(MysqlServer server, String schema) {
        List<String> tables = tables(server, schema);
        assertThat(tables(server, Targets.copyOf(schema)))
                .as(schema)
                .isEqualTo(tables)
                .isNotEmpty();
        for (String table : tables) {
            assertThat(summary(server, Targets.copyOf(schema), table))
                    .as(schema + "." + table)
                    .isEqualTo(summary(server, schema, table));
        }
    }

    private static List<String> tables(MysqlServer server, String schema) {
        return rows(server, """
                SELECT TABLE_NAME FROM information_schema.TABLES
                WHERE TABLE_SCHEMA = '%s' AND ENGINE = 'InnoDB' ORDER BY 1""".formatted(schema));
    }

    private static List<String> summary(MysqlServer server, String schema, String table) {
        String name = quoted(schema) + "." + quoted(table);
        return List.of(
                server.rows("SHOW CREATE TABLE " + name)
                        .getFirst()
                        .get(1)
                        .replace("`copy_", "`")
                        .replaceAll(" AUTO_INCREMENT=\\d+", ""),
                server.value("SELECT COUNT(*) FROM " + name),
                // The checksum of MySQL 5.7 takes in where a JSON document lies in memory.
                server.flavor() == MYSQL_5_7
                        ? values(server, schema, table).toString()
                        : server.rows("CHECKSUM TABLE " + name).getFirst().get(1));
    }
}
