package canal.e2e.verify;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.values.RandomRows;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values of every type raise no false alarm, and a repair writes them as the sink does. */
@Tag("server")
@Tag("long")
class VerifiedValuesTest {
    private static final long SEED = Long.getLong("canal.seed", 1);
    private static final int TABLES = 25;

    @ParameterizedTest(name = "{0} into {1}")
    @CsvSource({"MYSQL_8_4, MYSQL_8_4", "MARIADB_10_11, MARIADB_11_8", "MYSQL_5_7, MYSQL_9_6"})
    void randomTablesAreEqualAndAreRepairedToWhatTheSinkWrote(Flavor from, Flavor to) {
        try (var source = MysqlServer.start(MysqlOptions.of(from).withFlags("--default-time-zone=+05:30"));
                var target = MysqlServer.start(MysqlOptions.of(to).withFlags("--default-time-zone=-08:00"));
                var copies = new Copies(source, "random")) {
            source.execute(RandomRows.statements(SEED + from.label().hashCode(), TABLES, source).stream()
                    .filter(sql -> !sql.startsWith("DELETE") && !sql.startsWith("CREATE DATABASE"))
                    .toArray(String[]::new));
            copies.into("mysql", target).intoPostgresql(Map.of()).start();
            copies.assertEqual();
            List<Object> written = contents(target, copies);

            // Rows 0 and 1 change places, so that their values are wrong ones of the right types.
            copies.inEachTarget(IntStream.range(0, TABLES)
                    .mapToObj(
                            "UPDATE t%1$d SET id = 99 WHERE id = 0; UPDATE t%1$d SET id = 0 WHERE id = 1; UPDATE t%1$d SET id = 1 WHERE id = 99; UPDATE t%1$d SET id = 98 WHERE id = 2;"
                                    ::formatted)
                    .collect(joining("\n")));
            String output = copies.assertEqual("--repair");

            assertThat(output).contains("Repaired: " + 2 * TABLES + " tables").doesNotContainPattern("id=[3-7]\\b");
            assertThat(contents(target, copies)).isEqualTo(written);
        }
    }

    @Test
    void columnsOfOtherTypesAreComparedByValue() {
        try (var source = MysqlServer.start(Flavor.MYSQL_8_4);
                var copies = new Copies(source, "converted")) {
            copies.into("mysql", source).intoPostgresql(Map.of("zeroDates", "NegativeInfinity", "history", true));
            copies.inSource("""
                    CREATE TABLE t (id INT PRIMARY KEY, n DECIMAL(6,2), f FLOAT, day DATE, moment DATETIME, e ENUM('a','b'), s SET('x','y'),
                      c VARCHAR(9) CHARACTER SET latin1, flag BOOLEAN, u BINARY(16), j JSON, bits BIT(3), z DOUBLE, empty_text VARCHAR(3));
                    INSERT INTO t VALUES
                      (1, 1.50, 1.1, '2024-02-29', '2024-01-01 00:00:00', 'b', 'x,y', 'é€', 1, x'000102030405060708090a0b0c0d0e0f', '{"b": 1.0, "a": []}', 5, -0e0, ''),
                      (2, 0, 0, '0000-00-00', '0000-00-00', 'a', '', 'a\\0b', 0, NULL, '"\\\\u0000"', 0, 1, NULL);
                    CREATE TABLE k (a VARCHAR(9), day DATE, e ENUM('z','a'), v INT, PRIMARY KEY (a, day, e));
                    INSERT INTO k VALUES ('n\\0l', '0000-00-00', 'z', 1), ('B', '2020-01-01', 'a', 2), ('a', '2020-01-01', 'z', 3);
                    CREATE TABLE d (day DATETIME(3) PRIMARY KEY, v INT);
                    INSERT INTO d VALUES ('0000-00-00', 1), ('2020-01-01', 2), ('2020-01-01 00:00:00.5', 3);
                    """);
            copies.inTarget("mysql", """
                    CREATE TABLE t (id BIGINT PRIMARY KEY, n DECIMAL(12,4), f DOUBLE, day DATETIME(3), moment DATE, e ENUM('b','c','a'), s SET('y','x'),
                      c TEXT CHARACTER SET utf16, flag INT, u BLOB, j LONGTEXT, bits INT, z DOUBLE, empty_text TEXT, own INT DEFAULT 7);
                    CREATE TABLE k (a VARCHAR(9) COLLATE utf8mb4_bin, day DATE, e VARCHAR(3), v INT, PRIMARY KEY (e, day, a));
                    """);
            copies.inTarget("pg", """
                    CREATE TABLE t (id bigint PRIMARY KEY, n numeric, f float8, day timestamp, moment timestamptz, e text, s text,
                      c char(9), flag boolean, u uuid, j jsonb, bits int, z float8, empty_text text, own int DEFAULT 7)""");
            copies.start();
            copies.assertEqual();

            copies.inEachTarget("""
                    UPDATE t SET n = 1.5001, e = 'a', z = 0, empty_text = NULL, own = 8 WHERE id = 1;
                    UPDATE t SET empty_text = '', day = NULL WHERE id = 2;
                    UPDATE k SET v = 9 WHERE v = 1; DELETE FROM d WHERE v = 1; UPDATE d SET v = 9 WHERE v = 3""");
            String output = copies.assertEqual("--repair");

            for (String sink : List.of("mysql", "pg")) {
                assertThat(Copies.findings(output, sink))
                        .contains(
                                "changed t id=1, in n, e, z, empty_text",
                                "changed t id=2, in day, empty_text",
                                "changed d day='2020-01-01 00:00:00.5', in v",
                                "repaired d: 2 rows of 3 differed. All repaired.",
                                "repaired k: 1 row of 3 differed. All repaired.");
            }
            assertThat(source.rows("SELECT n, e, own FROM copy_converted.t WHERE id = 1"))
                    .containsExactly(List.of("1.5000", "b", "8"));
            assertThat(
                            copies.postgresql()
                                    .query(
                                            "SELECT _operation, n, own FROM converted.t__history WHERE id = 1 ORDER BY _version"))
                    .containsExactly("insert 1.50 7", "update 1.50 8");
        }
    }

    /** Each row as a digest of what its server prints. */
    private static List<Object> contents(MysqlServer target, Copies copies) {
        var all = new ArrayList<Object>();
        for (int i = 0; i < TABLES; i++) {
            String columns = target.value(
                    "SELECT GROUP_CONCAT(IF(DATA_TYPE = 'float', CONCAT(COLUMN_NAME, ' * 1e0'), CONCAT('SHA2(CAST(', COLUMN_NAME, ' AS BINARY), 224)'))) FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = 'copy_random' AND TABLE_NAME = 't%d'"
                            .formatted(i));
            all.add(target.rows("SELECT %s FROM copy_random.t%d ORDER BY id".formatted(columns, i)));
            all.add(copies.postgresql().query("SELECT md5(t::text) FROM random.t%d t ORDER BY id".formatted(i)));
        }
        return all;
    }
}
