package canal.e2e.verify;

import static canal.e2e.verify.Copies.findings;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.ColumnSample;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One destination with a sink in each kind of target, whose tables are damaged, compared and repaired under writes. */
@Tag("server")
class VerifyTest {
    private static final List<String> SINKS = List.of("mysql", "mariadb", "pg");
    private static final String TABLES = """
            CREATE TABLE orders (id INT PRIMARY KEY, hits INT NOT NULL, a VARCHAR(20), b VARCHAR(20), d DOUBLE, doc JSON, body TEXT);
            INSERT INTO orders WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900)
              SELECT i, 0, 'a,', 'b', -1.2345678901234567e-300, '{"n": 1, "x": [1.5]}', REPEAT('text ', 20) FROM n;
            CREATE TABLE names (name VARCHAR(20), part VARBINARY(4), v INT, PRIMARY KEY (name, part));
            INSERT INTO names VALUES ('a', x'00', 1), ('B', x'ff', 2), ('é', '', 3), ('it''s', 'z', 4);
            CREATE TABLE bag (v INT, s VARCHAR(5));
            INSERT INTO bag VALUES (1, 'x'), (1, 'x'), (1, 'x'), (2, NULL), (3, '');
            CREATE TABLE people (email VARCHAR(64) PRIMARY KEY, card VARCHAR(20), secret INT, country CHAR(2), age INT);
            INSERT INTO people VALUES ('ann@example.com', '4111-1111', 1, 'DE', 30), ('bob@example.com', '4222-2222', 2, 'DE', 40),
              ('cy@example.com', '4333-3333', 3, 'FR', 50);
            """;

    @Test
    void namesWhatDiffersAndRepairsItWhileRowsKeepChanging() {
        try (var source = MysqlServer.start(Flavor.MYSQL_8_4);
                var copies = new Copies(source, "verified")) {
            copies.inSource(TABLES + everyType());
            Worker worker = copies.into("mysql", source)
                    .into("mariadb", MysqlServer.shared(Flavor.MARIADB_10_11))
                    .intoPostgresql(Map.of("softDeletes", true))
                    .with(VerifyTest::withRules)
                    .start();
            try (var _ = new Writer(copies.source, copies.schema, Duration.ofMillis(5), VerifyTest::turn)) {
                assertThat(copies.assertEqual()).contains("Equal: 15 tables");

                damage(copies);
                Cli.Result found = copies.verify();
                assertThat(found.code()).as(found::toString).isEqualTo(1);
                assertThat(found.out() + found.err()).doesNotContain("example.com", "4111", "4222");
                for (String sink : SINKS) {
                    assertThat(findings(found.out(), sink).stream()
                                    .filter(line -> !line.startsWith("DIFFERS"))
                                    .map(line -> line.replaceAll("'\\p{XDigit}{64}'", "HASH")))
                            .as(found::toString)
                            .containsExactlyInAnyOrder(
                                    "missing bag v=1 s='x', 2 times",
                                    "extra bag v=9 s=NULL",
                                    "missing names name='B' part=x'ff'",
                                    "extra names name='b' part=x'ff'",
                                    "changed orders id=1, in body",
                                    "changed orders id=10, in a, b",
                                    "changed orders id=11, in a",
                                    "changed orders id=12, in a",
                                    "changed orders id=13, in b",
                                    "changed orders id=400, in d",
                                    "changed orders id=401, in doc",
                                    "missing orders id=402",
                                    "extra orders id=-5",
                                    "extra orders id=2000000",
                                    "changed people email=HASH, in age");
                }

                assertThat(copies.assertEqual("--repair")).contains("Repaired: 12 tables");
            }
            copies.inTarget("mariadb", "UPDATE people SET age = 32 WHERE age = 30");
            worker.restart(copies.manifest().with("operations", List.of(Map.of("name", "audit", "verify", Map.of()))));
            WorkerReport.Operation audit = Copies.awaitDone(worker);
            assertThat(audit.verify().result()).as(audit::toString).isEqualTo(WorkerReport.Verdict.DIFFERENT);
            assertThat(audit.verify().differentRows()).as(audit::toString).isEqualTo(1);
            assertThat(audit.message())
                    .contains("mariadb: Not equal: 1 of 5 tables")
                    .doesNotContain("email");
            assertThat(worker.log()).contains("Verify: changed verified.people").doesNotContain("example.com");
            assertThat(worker.log()).doesNotContain("ChangeNotApplied");
            assertThat(
                            copies.postgresql()
                                    .query(
                                            "SELECT id FROM verified.orders WHERE _deleted_at IS NOT NULL AND id NOT BETWEEN 1 AND 1999999"))
                    .containsExactlyInAnyOrder("-5", "2000000");
            for (String query : List.of(
                    "SELECT id, hits, a, b, body FROM %s.orders ORDER BY id",
                    "SELECT v, s FROM %s.bag ORDER BY v, s")) {
                assertThat(copies.source.rows(query.formatted("copy_verified")))
                        .isEqualTo(copies.source.rows(query.formatted("verified")));
            }
            assertThat(copies.source.rows("SELECT card, age FROM copy_verified.people WHERE age < 40"))
                    .containsExactly(List.of("***", "30"));
        }
    }

    private static String everyType() {
        return "CREATE TABLE types (id INT PRIMARY KEY, %s); INSERT INTO types VALUES (1, %s); INSERT INTO types (id) VALUES (2);"
                .formatted(
                        ColumnSample.ALL.stream()
                                .map(column -> column.name() + " " + column.type())
                                .collect(joining(", ")),
                        ColumnSample.ALL.stream().map(ColumnSample::literal).collect(joining(", ")));
    }

    private static Manifest withRules(Manifest manifest) {
        return manifest.withSecret("masks", Map.of("key", "0123456789abcdef0123"))
                .with("tables/hashKeySecretRef", Map.of("name", "masks", "key", "key"))
                .with("tables/rows", List.of(Map.of("table", "verified.people", "where", "country == 'DE'")))
                .with(
                        "tables/columns",
                        List.of(Map.of(
                                "table", "verified.people",
                                "exclude", List.of("secret"),
                                "mask",
                                        List.of(
                                                Map.of("column", "email", "with", "Hash"),
                                                Map.of("column", "card", "with", "Redact")))));
    }

    /** The first row of orders is as hot as a row can be, and is one of those that are damaged. */
    private static List<String> turn(int turn) {
        return List.of(
                "BEGIN",
                "UPDATE orders SET hits = hits + 1 WHERE id IN (1, %d)".formatted(500 + turn % 400),
                "INSERT INTO orders (id, hits) VALUES (%d, 0)".formatted(1000 + turn),
                "DELETE FROM orders WHERE id = " + (turn < 10 ? 0 : 991 + turn),
                "UPDATE names SET v = v + 1 WHERE name = 'a'",
                "UPDATE people SET age = age + 1 WHERE age >= 40",
                turn % 8 == 0 ? "INSERT INTO bag VALUES (%d, 'new')".formatted(100 + turn) : "DO 0",
                "COMMIT");
    }

    private static void damage(Copies copies) {
        copies.inEachTarget("""
                UPDATE orders SET body = CONCAT('T', SUBSTRING(body, 2)) WHERE id = 1;
                UPDATE orders SET a = 'a', b = ',b' WHERE id = 10;
                UPDATE orders SET a = 'A,' WHERE id = 11;
                UPDATE orders SET a = 'a, ' WHERE id = 12;
                UPDATE orders SET b = NULL WHERE id = 13;
                UPDATE orders SET d = -1.2345678901234566e-300 WHERE id = 400;
                UPDATE orders SET doc = '{"n": 1, "x": [1.25]}' WHERE id = 401;
                DELETE FROM orders WHERE id = 402;
                INSERT INTO orders (id, hits) VALUES (-5, 0), (2000000, 0);
                UPDATE names SET name = 'b' WHERE v = 2 AND name <> 'a';
                DELETE FROM bag WHERE v = 1;
                INSERT INTO bag (v, s) VALUES (1, 'x'), (9, NULL);
                UPDATE people SET age = 31 WHERE age = 30""");
    }
}
