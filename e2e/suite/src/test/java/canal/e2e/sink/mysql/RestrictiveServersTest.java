package canal.e2e.sink.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Worker;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Restrictive global variables must not affect the sink. Two servers each replicate to the other. */
@Tag("server")
class RestrictiveServersTest {
    private static final int ROWS = 2000;
    private static final String LIMITS = """
            SET GLOBAL max_join_size = 1000, GLOBAL sql_select_limit = 1, GLOBAL sql_safe_updates = 1,
                GLOBAL group_concat_max_len = 4, GLOBAL max_error_count = 0, GLOBAL sql_quote_show_create = 0,
                GLOBAL sql_auto_is_null = 1, GLOBAL unique_checks = 0, GLOBAL max_sort_length = 64,
                GLOBAL tmp_table_size = 1024, GLOBAL completion_type = 1, GLOBAL sql_buffer_result = 1,
                GLOBAL sql_mode = 'ANSI,TRADITIONAL,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH'""";

    @Test
    void rowsAreCopiedAndAppliedWhateverTheGlobals() {
        try (var mysql = MysqlServer.start(Flavor.MYSQL_8_4);
                var mariaDb = MysqlServer.start(Flavor.MARIADB_11_8)) {
            fill(mysql, mariaDb, "east");
            fill(mariaDb, mysql, "west");
            mysql.execute(LIMITS);
            mariaDb.execute(LIMITS);

            try (Worker east = Worker.start(Copies.initial(Targets.copying(mysql, mariaDb, List.of("east"))));
                    Worker west = Worker.start(Copies.initial(Targets.copying(mariaDb, mysql, List.of("west"))))) {
                // Each worker writes to the other's source, so both must finish before either log stops growing.
                Copies.awaitComplete(east);
                Copies.awaitComplete(west);
                changeAndCompare(east, mysql, mariaDb, "east");
                changeAndCompare(west, mariaDb, mysql, "west");
            }
        }
    }

    private static void fill(MysqlServer source, MysqlServer target, String schema) {
        create(source, schema);
        create(target, Targets.copyOf(schema));
        source.execute("INSERT INTO %s.keyed SELECT n, 'a' FROM %s".formatted(schema, Copies.numbers(ROWS)));
    }

    private static void create(MysqlServer server, String schema) {
        server.execute(
                "CREATE DATABASE " + schema,
                "CREATE TABLE %s.keyed (id INT PRIMARY KEY, c CHAR(9))".formatted(schema),
                "CREATE TABLE %s.loose LIKE %1$s.keyed".formatted(schema),
                "ALTER TABLE %s.loose DROP PRIMARY KEY".formatted(schema));
    }

    private static void changeAndCompare(Worker worker, MysqlServer source, MysqlServer target, String schema) {
        source.execute(
                "SET sql_big_selects = 1, sql_safe_updates = 0, sql_mode = 0",
                "USE " + schema,
                "INSERT INTO loose SELECT * FROM keyed",
                "UPDATE loose SET c = '' WHERE id < 5",
                "DELETE FROM loose WHERE id = 5",
                "UPDATE keyed SET c = 'b\\\\' WHERE id < 7");
        Sources.awaitConfirmed(worker, source);

        String totals = "SET sql_big_selects = 1; SELECT COUNT(*), SUM(LENGTH(TRIM(c))) FROM " + Targets.copyOf(schema);
        assertThat(target.runScript(totals + ".keyed")).contains("2000\t2007");
        assertThat(target.runScript(totals + ".loose")).contains("1999\t1994");
    }
}
