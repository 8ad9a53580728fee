package canal.e2e.verify;

import static canal.e2e.verify.Copies.findings;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.Sources;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Merged tables, targets that keep deleted rows, and all that cannot be compared. */
@Tag("server")
@Tag("long")
class VerifiedLayoutsTest {

    @Test
    void shardsOfTwoSourcesAreComparedWithAndWithoutAnOriginColumn() {
        try (var east = MysqlServer.start(Flavor.MYSQL_8_4);
                var west = MysqlServer.start(Flavor.MYSQL_8_4);
                var copies = new Copies(east, "shop")) {
            String tables = """
                    CREATE TABLE o_1 (id INT PRIMARY KEY, v INT); CREATE TABLE o_2 LIKE o_1; CREATE TABLE m_1 LIKE o_1; CREATE TABLE m_2 LIKE o_1;
                    INSERT INTO o_1 VALUES (1, %1$d1); INSERT INTO o_2 VALUES (1, %1$d2); INSERT INTO m_1 VALUES (%1$d1, 0); INSERT INTO m_2 VALUES (%1$d2, 0);
                    """;
            copies.inSource(tables.formatted(1));
            west.runScript("CREATE DATABASE shop; USE shop;" + tables.formatted(2));
            copies.into("mysql", Sources.MYSQL, Map.of("rename", merging("copy_shop")))
                    .intoPostgresql(Map.of("rename", merging("shop")))
                    .with(manifest -> manifest.with(
                            "sources",
                            List.of(
                                    Manifest.of("shop", east)
                                            .with("sources/0/name", "east")
                                            .at("sources/0"),
                                    Manifest.of("shop", west)
                                            .with("sources/0/name", "west")
                                            .at("sources/0"))))
                    .start();
            assertThat(copies.assertEqual()).contains("Equal: 10 tables, 16 rows.");

            copies.inEachTarget(
                    "UPDATE o SET v = 0 WHERE v = 21; DELETE FROM o WHERE v = 12; DELETE FROM m WHERE id = 22; INSERT INTO m VALUES (5, 5)");
            String output = copies.assertEqual("--repair");
            for (String sink : List.of("mysql", "pg")) {
                assertThat(findings(output, sink))
                        .contains(
                                "changed west.o_1 id=1, in v",
                                "missing east.o_2 id=1",
                                "missing 4 tables id=22",
                                "extra 4 tables id=5");
            }
            assertThat(copies.postgresql().query("SELECT origin, v FROM shop.o ORDER BY v"))
                    .containsExactly("east.shop.o_1 11", "east.shop.o_2 12", "west.shop.o_1 21", "west.shop.o_2 22");

            copies.inEachTarget("INSERT INTO o (origin, id, v) VALUES ('north.x.o_1', 1, 1)");
            assertThat(copies.assertUnequal("--repair"))
                    .contains("1 row whose origin is no captured table: north.x.o_1", "Different: 2 tables");
        }
    }

    @Test
    void rowsThatTheTargetKeepsAreNoDifferenceAndStay() {
        try (var source = MysqlServer.start(Flavor.MYSQL_8_4);
                var copies = new Copies(source, "archive")) {
            copies.inSource(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1), (2, 2), (3, 3); CREATE TABLE s (k VARCHAR(3) PRIMARY KEY); INSERT INTO s VALUES ('a'), ('b')");
            Worker worker = copies.intoPostgresql(Map.of())
                    .with(manifest -> manifest.with("changes/deletes", false))
                    .start();
            copies.inSource("DELETE FROM t WHERE id IN (1, 3); DELETE FROM s WHERE k = 'a'");
            Sources.awaitConfirmed(worker, source);
            copies.inTarget("pg", "UPDATE t SET v = 0 WHERE id = 2; DELETE FROM s WHERE k = 'b'");

            assertThat(findings(copies.assertEqual("--repair"), "pg"))
                    .filteredOn(line -> !line.startsWith("repaired"))
                    .containsExactly("missing s k='b'", "changed t id=2, in v");
            assertThat(copies.postgresql().query("SELECT v FROM archive.t ORDER BY id"))
                    .containsExactly("1", "2", "3");
        }
    }

    @Test
    void whatCannotBeComparedIsNotEqualAndNoHiddenValueIsWritten() {
        try (var source = MysqlServer.start(Flavor.MYSQL_8_4);
                var copies = new Copies(source, "odd")) {
            copies.inSource("""
                    CREATE TABLE gone (id INT PRIMARY KEY); CREATE TABLE narrow (id INT PRIMARY KEY, v INT);
                    CREATE TABLE cut (id INT PRIMARY KEY, v DECIMAL(5,3)); INSERT INTO cut VALUES (1, 1.255), (2, 1);
                    CREATE TABLE cards (id INT PRIMARY KEY, card VARCHAR(20)); INSERT INTO cards VALUES (1, '4111');
                    """);
            Worker worker = copies.into("mysql", source, Map.of("ddl", "Apply"))
                    .with(manifest -> masking(manifest, "card"))
                    .start();
            copies.inSource("""
                    CREATE TABLE twin LIKE cards; INSERT INTO twin VALUES (1, '4222');
                    ALTER TABLE cards RENAME COLUMN card TO old_card; ALTER TABLE cards ADD card VARCHAR(20);
                    """);
            Sources.awaitConfirmed(worker, source);
            copies.inTarget(
                    "mysql",
                    "DROP TABLE gone; ALTER TABLE narrow DROP v; DELETE FROM cut; ALTER TABLE cut MODIFY v DECIMAL(5,2)");

            assertThat(copies.assertUnequal("--repair", "--wait", 2))
                    .contains(
                            "DIFFERS gone: The target lacks the table",
                            "DIFFERS narrow: The target lacks the column v.",
                            "DIFFERS cut: 2 rows of 2 differed. 1 of them repaired. Not repaired, because the target does not store a value as it is.",
                            "UNKNOWN twin: It may have inherited the rules of cards",
                            "UNKNOWN cards: Its column old_card seems to have kept a mask");
            assertThat(source.rows("SELECT card FROM copy_odd.twin UNION SELECT old_card FROM copy_odd.cards"))
                    .containsExactly(List.of("***"));

            worker.restart(copies.manifest()
                    .with(
                            "operations",
                            List.of(Map.of(
                                    "name", "audit", "verify", Map.of("tables", List.of("odd\\.(twin|cards)"))))));
            assertThat(Copies.awaitDone(worker).message()).contains("Equal: 2 tables");

            Manifest manifest = copies.manifest();
            assertRefused(manifest.including("odd\\.nothing"), "There is no table to compare");
            assertRefused(masking(manifest, "crad"), "crad");
            assertRefused(
                    Manifest.of("printed", source),
                    "Only mysql and postgresql sinks can be verified, and this one is stdout");
            assertRefused(manifest, "odd\\.crads", "--include", "odd\\.crads");
        }
    }

    private static void assertRefused(Manifest manifest, String words, Object... options) {
        Cli.Result result = Copies.verify(manifest, options);
        assertThat(result.code()).as(result::toString).isEqualTo(2);
        assertThat(result.err()).contains(words).doesNotContain("\tat ");
    }

    private static Manifest masking(Manifest manifest, String column) {
        return manifest.with(
                "tables/columns",
                List.of(Map.of("table", "odd.cards", "mask", List.of(Map.of("column", column, "with", "Redact")))));
    }

    private static List<Map<String, String>> merging(String schema) {
        return List.of(
                Map.of("pattern", "shop\\.o_\\d+", "to", schema + ".o", "originColumn", "origin"),
                Map.of("pattern", "shop\\.m_\\d+", "to", schema + ".m"));
    }
}
