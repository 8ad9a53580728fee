package canal.e2e.sink.twoway;

import static canal.e2e.sink.twoway.Sites.awaitProblem;
import static canal.e2e.sink.twoway.Sites.awaitRows;
import static canal.e2e.sink.twoway.Sites.awaitSilence;
import static canal.e2e.sink.twoway.Sites.link;
import static canal.e2e.sink.twoway.Sites.prepare;
import static canal.e2e.sink.twoway.Sites.resolving;
import static canal.e2e.sink.twoway.Sites.rows;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each test writes at both sites before its workers start, so that the changes are sure to cross. */
@Tag("server")
class ConflictsTest {
    private static final AtomicInteger SCHEMAS = new AtomicInteger();
    private static final String ITEMS =
            "CREATE TABLE items (id INT PRIMARY KEY, x INT, y INT, code VARCHAR(9) UNIQUE, changed DATETIME(3) NOT NULL DEFAULT '2020-01-01' ON UPDATE NOW(3))";
    private static final String SEED =
            "INSERT INTO items (id, x, y) VALUES (1,0,0), (2,0,0), (3,0,0), (4,0,0), (5,0,0), (6,0,0), (7,0,0)";

    private static MysqlServer home;
    private static MysqlServer away;

    private final String shop = "shop" + SCHEMAS.incrementAndGet();
    private final String records = "records" + SCHEMAS.get();

    @BeforeAll
    static void start() {
        Flavor flavor = Flavor.valueOf(System.getProperty("canal.flavor", "MYSQL_8_4"));
        home = MysqlServer.start(flavor);
        away = MysqlServer.start(flavor);
    }

    @AfterAll
    static void stop() {
        home.close();
        away.close();
    }

    @Test
    void theHomeSiteWinsEachKindOfConflictAndBothVersionsAreRecorded() {
        both(
                ITEMS,
                SEED,
                "CREATE TABLE parts (id INT PRIMARY KEY, item INT, FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE)",
                "INSERT INTO parts VALUES (1, 3)");
        Manifest forward = resolving(link("out", home, away, shop, records), "PreferSource");
        Manifest backward = resolving(link("back", away, home, shop, records), "PreferTarget");
        write(
                home,
                "UPDATE items SET x = 1 WHERE id IN (1, 2, 3)",
                "DELETE FROM items WHERE id = 4",
                "INSERT INTO items (id, x, code) VALUES (10, 1, NULL), (11, 1, 'é''\\\\')",
                "UPDATE items SET code = 'taken' WHERE id = 5",
                // The other site's change finds the value that it expects.
                "UPDATE items SET x = 1, changed = changed WHERE id = 7",
                "UPDATE items SET x = 0, changed = changed WHERE id = 7");
        write(
                away,
                "UPDATE items SET x = 2, y = 2 WHERE id = 1",
                "UPDATE items SET y = 2 WHERE id IN (2, 4)",
                "DELETE FROM items WHERE id = 3",
                "INSERT INTO items (id, x, code) VALUES (10, 2, NULL), (12, 2, 'É''\\\\')",
                "UPDATE items SET code = 'taken' WHERE id = 6",
                "UPDATE items SET x = 2, changed = changed WHERE id = 7");

        try (Worker out = Worker.start(forward);
                Worker back = Worker.start(backward)) {
            settle(out, back, "items", "parts");
            assertThat(rows(away, "SELECT id, x, y, code FROM " + shop + ".items WHERE id <> 7 ORDER BY id"))
                    .containsExactly(
                            "1 1 2 null",
                            "2 1 2 null",
                            "3 1 0 null",
                            "5 0 0 taken",
                            "6 0 0 null",
                            "10 1 null null",
                            "11 1 null é'\\");
            assertThat(rows(away, "SELECT * FROM " + shop + ".parts")).containsExactly("1 3");

            String recorded =
                    "SELECT JSON_VALUE(row_key, '$.id'), kind, winner, JSON_VALUE(source_before, '$.x'), JSON_VALUE(source_row, '$.x'), JSON_VALUE(target_row, '$.x') FROM "
                            + records + ".conflicts WHERE kind <> 'Divergence' ORDER BY id";
            assertThat(rows(home, recorded))
                    .containsExactly(
                            "1 UpdateUpdate Target 0 2 1",
                            "4 UpdateDelete Target 0 0 null",
                            "3 DeleteUpdate Target 0 null 1",
                            "10 InsertInsert Target null 2 1",
                            "12 UniqueKey Target null 2 1",
                            "6 UniqueKey Target 0 0 0");
            assertThat(rows(away, recorded)).contains("1 UpdateUpdate Source 0 1 2", "4 DeleteUpdate Source 0 null 0");
            assertThat(back.metrics()).containsPattern("canal_conflicts_total\\S* 6(\\.0)?\n");

            back.kill();
            back.restart();
            back.awaitReport(
                    "count its conflicts",
                    report -> report.subscribers().stream()
                            .anyMatch(sink -> Long.valueOf(6).equals(sink.conflicts())));
        }
    }

    @Tag("long")
    @Test
    void theNewestVersionWinsAndAChangeOutlivesADelete() {
        both(ITEMS, SEED);
        Manifest forward = resolving(link("out", home, away, shop, records), "Newest");
        Manifest backward = resolving(link("back", away, home, shop, records), "Newest");
        String set = "UPDATE items SET %s, changed = '2021-01-0%d' WHERE id = %d";
        write(
                home,
                set.formatted("x = 1", 2, 1),
                set.formatted("x = 1", 1, 2),
                set.formatted("x = 1", 1, 3),
                set.formatted("x = 1", 1, 4),
                "DELETE FROM items WHERE id = 5");
        write(
                away,
                set.formatted("x = 2", 1, 1),
                set.formatted("x = 2", 2, 2),
                set.formatted("y = 2", 2, 3),
                set.formatted("x = 2", 1, 4),
                set.formatted("x = 2", 1, 5));

        try (Worker out = Worker.start(forward);
                Worker back = Worker.start(backward)) {
            settle(out, back, "items");
            assertThat(rows(
                            home,
                            "SELECT id, x, y, DAY(changed) FROM " + shop
                                    + ".items WHERE id IN (1, 2, 3, 5) ORDER BY id"))
                    .containsExactly("1 1 0 2", "2 2 0 2", "3 1 2 2", "5 2 0 1");
        }
    }

    @Tag("long")
    @Test
    void byDefaultEditsToOtherColumnsSurviveAndAConflictStopsUntilARuleIsGiven() {
        both(ITEMS, SEED, "CREATE TABLE numbered (id INT AUTO_INCREMENT PRIMARY KEY)", "CREATE TABLE keyless (n INT)");
        Manifest forward = link("out", home, away, shop, records);
        Manifest backward = link("back", away, home, shop, records);
        assertThat(Cli.check(forward).out()).doesNotContain("AUTO_INCREMENT");
        assertThat(Cli.check(forward, backward).out())
                .contains("The AUTO_INCREMENT ranges of " + shop + ".numbered collide");
        assertThat(Cli.check(resolving(forward, "Newest"), resolving(backward, "PreferTarget"))
                        .out())
                .contains("by Newest by changed, and back, which goes the other way, by PreferTarget", "Failures: 2");
        write(home, "UPDATE items SET x = 1 WHERE id = 1", "UPDATE items SET x = x + 1, code = 'secret' WHERE id = 2");
        write(away, "UPDATE items SET y = 2 WHERE id = 1", "UPDATE items SET x = x + 1, code = 'hidden' WHERE id = 2");

        try (Worker out = Worker.start(forward);
                Worker back = Worker.start(backward)) {
            for (Worker worker : List.of(out, back)) {
                assertThat(awaitProblem(worker, "ChangeNotApplied"))
                        .contains("has other values in x, code", "conflicts.resolve")
                        .doesNotContain("secret", "hidden");
            }
            assertThat(out.log()).contains("(id=2)");
            String first = "SELECT * FROM " + shop + ".items WHERE id = 1";
            assertThat(rows(home, first))
                    .isEqualTo(rows(away, first))
                    .singleElement()
                    .asString()
                    .startsWith("1 1 2");

            out.restart(resolving(forward, "PreferSource"));
            back.restart(resolving(backward, "PreferSource"));
            Sites.awaitThat(List.of(out, back), "a refusal", () -> (out.log() + back.log()).contains("CannotConverge"));
            assertThat(Cli.check(resolving(backward, "PreferSource")).out())
                    .contains(
                            "out, which goes the other way, by PreferSource",
                            "AUTO_INCREMENT",
                            shop + ".keyless has no primary key");
            back.restart(resolving(backward, "PreferTarget"));
            settle(out, back, "items");
        }
    }

    @Tag("long")
    @Test
    void aSnapshotInEachDirectionTakesNoRowBack() {
        both(ITEMS);
        write(
                home,
                SEED,
                "INSERT INTO items (id, x) SELECT 100 + a.id * 100 + b.id * 10 + c.id, 0 FROM items a, items b, items c");
        Map<String, String> initial = Map.of("mode", "Initial");
        try (Worker out = Worker.start(link("out", home, away, shop, records).with("snapshot", initial))) {
            awaitRows(List.of(out), away, "SELECT COUNT(*) FROM " + shop + ".items", "350");
            awaitSilence(List.of(out), home, away);
            out.process().signal("STOP");
            write(home, "UPDATE items SET x = 5 WHERE id = 1", "DELETE FROM items WHERE id = 2");
            write(away, "INSERT INTO items (id, x) VALUES (50, 50)");
            try (Worker back =
                    Worker.start(link("back", away, home, shop, records).with("snapshot", initial))) {
                back.awaitReport(
                        "copy",
                        report -> report.sources().stream()
                                .anyMatch(source -> source.snapshot() != null
                                        && source.snapshot().complete()));
                String some = "SELECT id, x FROM " + shop + ".items WHERE id IN (1, 2, 50) ORDER BY id";
                assertThat(rows(home, some)).containsExactly("1 5");
                out.process().signal("CONT");
                settle(out, back, "items");
                assertThat(rows(home, some)).containsExactly("1 5", "50 50");
            }
        }
    }

    @Tag("long")
    @Test
    void aRowOfEveryTypeIsComparedRecordedAndBroughtBack() {
        String values =
                "(_latin1 X'E927', '2020-02-03 04:05:06.789', 0, -1.50, 0.1, 1E300, b'101', 'b', 'a,c', '{\"a\": [1, 2.5]}', X'00FF27', REPEAT('é', 40000), POINT(1, 2), '-10:00:00', 2001, '2001-02-03 04:05:06', NULL)";
        both(
                "CREATE TABLE typed (k VARCHAR(9) CHARSET latin1, at DATETIME(3), x INT, d DECIMAL(5,2), f FLOAT, g DOUBLE, b BIT(9), e ENUM('a','b'), s SET('a','b','c'), j JSON, v VARBINARY(9), t MEDIUMTEXT, p POINT, tm TIME, yr YEAR, ts TIMESTAMP NULL, code INT UNIQUE, twice INT AS (x * 2), PRIMARY KEY (k, at))",
                "INSERT INTO typed (k, at, x, d, f, g, b, e, s, j, v, t, p, tm, yr, ts, code) VALUES " + values,
                "INSERT INTO typed (k, at) VALUES ('other', '2020-01-01')");
        Manifest forward = resolving(link("out", home, away, shop, records), "PreferSource");
        Manifest backward = resolving(link("back", away, home, shop, records), "PreferTarget");
        write(home, "UPDATE typed SET code = 1 WHERE k = 'other'");
        // The home site's change takes this row away, and only an exchange of offers brings it back.
        write(away, "UPDATE typed SET code = 1 WHERE k <> 'other'");

        try (Worker out = Worker.start(forward);
                Worker back = Worker.start(backward)) {
            settle(out, back);
            assertThat(rows(away, "SELECT COUNT(*) FROM " + shop + ".typed")).containsExactly("2");
            assertThat(Cli.on(List.of(forward), "verify").code()).isZero();
            assertThat(home.value("SELECT source_row FROM " + records + ".conflicts"))
                    .contains(
                            "\"k\":\"é'\"",
                            "\"d\":\"-1.50\"",
                            "\"e\":\"b\"",
                            "\"s\":\"a,c\"",
                            "\"v\":\"00FF27\"",
                            "é...\"");
            assertThat(away.value("SELECT target_row FROM " + records + ".conflicts WHERE kind = 'UniqueKey'"))
                    .contains(
                            "\"k\":\"é'\"",
                            "\"d\":\"-1.50\"",
                            "\"e\":\"b\"",
                            "\"s\":\"a,c\"",
                            "\"v\":\"00FF27\"",
                            "é...\"");

            write(away, "DELETE FROM typed");
            awaitRows(List.of(out, back), home, "SELECT COUNT(*) FROM " + shop + ".typed", "0");
        }
    }

    @Tag("long")
    @Test
    void aRecordHoldsNoValueThatARuleHides() {
        both(
                "CREATE TABLE users (id INT PRIMARY KEY, n INT, email VARCHAR(80), password VARCHAR(20))",
                "INSERT INTO users VALUES (1, 0, NULL, NULL)");
        Manifest forward = resolving(link("out", home, away, shop, records), "PreferSource")
                .with(
                        "tables/columns",
                        List.of(Map.of(
                                "table",
                                shop + ".users",
                                "exclude",
                                List.of("password"),
                                "mask",
                                List.of(Map.of("column", "email", "with", "Redact")))));
        write(home, "UPDATE users SET n = 1, email = 'ann@example.com', password = 'letmein'");
        write(away, "UPDATE users SET n = 2");

        try (Worker out = Worker.start(forward)) {
            awaitRows(List.of(out), away, "SELECT n FROM " + shop + ".users", "1");
            assertThat(rows(away, "SELECT * FROM " + records + ".conflicts"))
                    .singleElement()
                    .asString()
                    .contains("UpdateUpdate")
                    .doesNotContain("ann@", "letmein", "password");
        }
    }

    private void both(String... statements) {
        prepare(home, shop, records, statements);
        prepare(away, shop, records, statements);
    }

    private void write(MysqlServer site, String... statements) {
        site.execute("USE " + shop, String.join(";", statements));
    }

    private void settle(Worker out, Worker back, String... tables) {
        awaitSilence(List.of(out, back), home, away);
        for (String table : tables) {
            String all = "SELECT * FROM " + shop + "." + table + " ORDER BY 1";
            assertThat(rows(away, all)).as(() -> Sites.logs(List.of(out, back))).isEqualTo(rows(home, all));
        }
    }
}
