package canal.worker.schema;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.mysql.MysqlConnection;
import canal.worker.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Offers servers every odd way to write a type, and compares what they accept with what we make of it. */
@Tag("server")
class OddSpellingsTest {
    private static final int COLUMNS_PER_TABLE = 40;
    private static final String TYPES = """
            tinyint smallint mediumint int bigint serial bool decimal numeric fixed float double real float4 float8 bit
            year date time datetime timestamp char nchar varchar nvarchar binary varbinary tinytext text mediumtext
            longtext tinyblob blob mediumblob longblob json point geometry uuid inet6 vector""";
    private static final String LENGTHS = """
            (0) (2) (4.9) (2.) (.5) (0.0) (10.2) (24.9) (25.1) (63.9) (255.9) (0000000000000000000000004)
            (4.000000000000000000000000001) (4294967295) (4294967300) (99999999999999999999999) (1e1) (0x4) (+4) ('4')
            (0,0) (04,02) (4.5,2) (4,2.5) (/*!4*/)""";
    private static final List<String> LABELS = List.of(
            "0x41,x'4220',X'',b'1000011',0b01000100,B'1000101',0x9,0x275C",
            "b''",
            "_latin1 0x41",
            "_latin1'a'",
            "N'a'",
            "'a' 'b'");

    static List<Flavor> flavors() {
        return "full".equals(System.getProperty("canal.matrix"))
                ? List.of(Flavor.values())
                : List.of(Flavor.MYSQL_8_4, Flavor.MARIADB_11_8);
    }

    @ParameterizedTest
    @MethodSource("flavors")
    void everyLengthThatAServerAcceptsGivesItsType(Flavor flavor) {
        compare(flavor, words(TYPES).flatMap(type -> words(LENGTHS).map(length -> type + length)), 200);
    }

    @ParameterizedTest
    @MethodSource("flavors")
    void labelsInHexAndBitsAreReadInTheColumnsCharacterSet(Flavor flavor) {
        Stream<String> everywhere = words("latin1 cp1251 sjis utf8mb4 ucs2 utf16 utf32 binary")
                .flatMap(charset -> LABELS.stream().flatMap(labels -> labelled(labels, charset).stream()));
        Stream<String> beyondAscii = Stream.of(
                        labelled("0xE9,0b11101010", "latin1"),
                        labelled("0xE9", "cp1251"),
                        labelled("0x82A0,0x835C", "sjis"),
                        labelled("0xC3A9", "utf8mb4"),
                        labelled("0x0416,0x00410020", "utf16"),
                        labelled("0x1604", "utf16le"),
                        labelled("0x0416", "utf32"),
                        labelled("0xC3A9", "binary"),
                        // MySQL 5.7 shows such a type only up to its first byte that is not UTF-8.
                        flavor == Flavor.MYSQL_5_7
                                ? List.<String>of()
                                : List.of("enum(0xE9,0x41E942,0xF09F9880) CHARSET binary"),
                        List.of("enum(0xC3A9)", "enum(0xE9) COLLATE koi8r_bin"))
                .flatMap(List::stream);
        // MySQL 5.7 itself loses bytes that are given for a wide character set, and keeps empty labels.
        Stream<String> kept = Stream.concat(everywhere, beyondAscii)
                .filter(type -> flavor != Flavor.MYSQL_5_7 || !type.matches(".* (ucs2|utf16|utf16le|utf32)"));
        compare(flavor, kept, 25);
    }

    /** MariaDB 11 logs its default collations before the settings that we need. */
    @Test
    void aTwoPhaseAlterInLatin1IsReadOnceAndInItsCharacterSet() {
        MysqlServer server = MysqlServer.shared(Flavor.MARIADB_11_8);
        server.execute("CREATE DATABASE phases", "CREATE TABLE phases.t (id INT)");
        MysqlServer.Position start = server.position();
        server.runScript("""
                SET NAMES latin1, time_zone = '+05:00', binlog_alter_two_phase = ON;
                ALTER TABLE phases.t ADD é TEXT CHARSET utf8mb4, ADD at TIMESTAMP DEFAULT '2020-01-01 00:00:00';
                """.getBytes(ISO_8859_1));

        assertThat(LoggedStatements.since(server, start)).singleElement().satisfies(logged -> {
            assertThat(ParsedStatement.read(logged.event()).text()).contains("ADD é TEXT");
            assertThat(logged.event().session().timeZone()).isEqualTo("+05:00");
        });
    }

    private static List<String> labelled(String labels, String charset) {
        return List.of(
                "enum(%s) CHARSET %s".formatted(labels, charset), "set(%s) CHARSET %s".formatted(labels, charset));
    }

    private static void compare(Flavor flavor, Stream<String> candidates, int atLeast) {
        MysqlServer server = MysqlServer.shared(flavor);
        server.execute("DROP DATABASE IF EXISTS odd", "CREATE DATABASE odd");
        try (var admin = MysqlConnection.open(
                LoggedStatements.endpoint(server, MysqlServer.ADMIN_USER, MysqlServer.ADMIN_PASSWORD))) {
            admin.execute("SET sql_log_bin = 0");
            List<String> types = candidates.filter(type -> accepts(admin, type)).toList();
            assertThat(types).hasSizeGreaterThan(atLeast);
            var differences = new ArrayList<String>();
            for (int first = 0; first < types.size(); first += COLUMNS_PER_TABLE) {
                List<String> some = types.subList(first, Math.min(first + COLUMNS_PER_TABLE, types.size()));
                admin.execute(create("odd.t" + first, some));
                var real = (TableLookup.Known)
                        new TableDefinitionReader(admin, admin.version()).read(new TableName("odd", "t" + first));
                for (int i = 0; i < some.size(); i++) {
                    var event = Catalogs.event(admin.version(), create("t", List.of(some.get(i))));
                    String ours = Catalogs.shown(Catalogs.after(Catalogs.shop(), List.of(event)), "t");
                    ColumnDefinition column = real.definition().columns().get(i);
                    String theirs = "c0 " + column.type() + (column.charset() == null ? "" : " " + column.charset());
                    if (!ours.equals(theirs)) {
                        differences.add("%s is %s, not %s".formatted(some.get(i), theirs, ours));
                    }
                }
            }
            assertThat(differences).isEmpty();
        }
        server.execute("DROP DATABASE odd");
    }

    private static boolean accepts(MysqlConnection admin, String type) {
        try {
            admin.execute(create("odd.probe", List.of(type)).replace("CREATE", "CREATE TEMPORARY"));
        } catch (Problem _) {
            return false;
        }
        admin.execute("DROP TEMPORARY TABLE odd.probe");
        return true;
    }

    private static String create(String table, List<String> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> "c" + i + " " + types.get(i))
                .collect(joining(", ", "CREATE TABLE " + table + " (", ") ENGINE=MyISAM CHARSET=utf8mb4"));
    }

    private static Stream<String> words(String text) {
        return Stream.of(text.split("\\s+"));
    }
}
