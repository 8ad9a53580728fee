package canal.e2e.sink.twoway;

import static canal.e2e.sink.twoway.Sites.awaitProblem;
import static canal.e2e.sink.twoway.Sites.awaitRows;
import static canal.e2e.sink.twoway.Sites.awaitSilence;
import static canal.e2e.sink.twoway.Sites.link;
import static canal.e2e.sink.twoway.Sites.prepare;
import static canal.e2e.sink.twoway.Sites.rows;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.mysql.Targets;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.ReplicatedPair;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("server")
class LoopsTest {
    private static final String ORDERS = "CREATE TABLE orders (id INT PRIMARY KEY, n INT)";

    /** A table with no key takes any row twice, so it shows a change that comes back. */
    private static final String EVENTS = "CREATE TABLE events (what VARCHAR(20))";

    @Test
    void rowsAndDdlReachTheOtherSiteAndNeverComeBack() {
        try (var east = MysqlServer.start(Flavor.MYSQL_8_4);
                var west = MysqlServer.start(Flavor.MYSQL_8_4)) {
            bothWays(east, west);
        }
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MYSQL_9_6", "MARIADB_10_11"})
    void marksAreFoundInMinimalImagesAndUnderTheMixedFormat(Flavor flavor) {
        MysqlOptions options = MysqlOptions.of(flavor)
                .withGtids(false)
                .withFlags("--server-id=1", "--binlog-row-image=MINIMAL", "--binlog-format=MIXED")
                .withFlags(
                        switch (flavor) {
                            case MARIADB_10_11 -> new String[] {"--log-bin-compress", "--log-bin-compress-min-len=10"};
                            case MYSQL_9_6 ->
                                new String[] {
                                    "--binlog-row-value-options=PARTIAL_JSON", "--binlog-transaction-compression"
                                };
                            default -> new String[0];
                        });
        try (var east = MysqlServer.start(options);
                var west = MysqlServer.start(options)) {
            bothWays(east, west);
        }
    }

    @Tag("long")
    @Test
    void aRingOfThreeStopsWhereAChangeBegan() {
        MysqlOptions options = MysqlOptions.of(Flavor.MARIADB_10_11).withFlags("--server-id=1");
        try (var a = MysqlServer.start(options);
                var b = MysqlServer.start(options);
                var c = MysqlServer.start(options)) {
            List<MysqlServer> sites = List.of(a, b, c);
            sites.forEach(site -> prepareForDdl(site, "records", EVENTS));
            List<Manifest> links = List.of(
                    withDdl("ab", a, b, "records"), withDdl("bc", b, c, "records"), withDdl("ca", c, a, "records"));
            for (int round = 0; round < 20; round++) {
                sites.forEach(site -> site.execute("INSERT INTO shop.events VALUES ('" + site.port() + "')"));
            }
            try (Worker ab = Worker.start(links.get(0));
                    Worker bc = Worker.start(links.get(1));
                    Worker ca = Worker.start(links.get(2))) {
                List<Worker> workers = List.of(ab, bc, ca);
                b.execute(
                        "USE shop",
                        ORDERS,
                        "INSERT INTO orders VALUES (1, 1)",
                        "DROP TABLE orders",
                        ORDERS,
                        "INSERT INTO orders VALUES (2, 2)");
                awaitRows(workers, a, "SELECT * FROM shop.orders", "2 2");
                awaitSilence(workers, a, b, c);
                for (MysqlServer site : sites) {
                    assertThat(rows(site, "SELECT COUNT(*) FROM shop.events GROUP BY what"))
                            .containsExactly("20", "20", "20");
                    assertThat(rows(site, "SELECT * FROM shop.orders")).containsExactly("2 2");
                }
            }
        }
    }

    @Tag("long")
    @Test
    void anotherTableOfTheSameServerIsAnotherPlace() {
        try (var server = MysqlServer.start(Flavor.MYSQL_8_4)) {
            List.of("one", "two", "three").forEach(schema -> prepare(server, schema, "records", EVENTS));
            try (Worker first = Worker.start(within(server, "one", "two"));
                    Worker second = Worker.start(within(server, "two", "three"));
                    Worker third = Worker.start(within(server, "three", "one"))) {
                List<Worker> workers = List.of(first, second, third);
                server.execute("INSERT INTO one.events VALUES ('one')", "INSERT INTO three.events VALUES ('three')");
                awaitRows(workers, server, "SELECT * FROM three.events ORDER BY 1", "one", "three");
                awaitSilence(workers, server);
                assertThat(rows(server, "SELECT * FROM one.events UNION ALL SELECT * FROM two.events ORDER BY 1"))
                        .containsExactly("one", "one", "three", "three");
            }
        }
    }

    @Tag("long")
    @Test
    void aDropIsKnownForOursAfterARestartBetweenItAndItsMark() throws SQLException {
        try (var east = MysqlServer.start(Flavor.MYSQL_8_4);
                var west = MysqlServer.start(Flavor.MYSQL_8_4)) {
            List.of(east, west).forEach(site -> prepareForDdl(site, "records", ORDERS, EVENTS));
            try (Worker out = Worker.start(withDdl("out", east, west, "records"));
                    Worker back = Worker.start(withDdl("back", west, east, "records"))) {
                List<Worker> workers = List.of(out, back);
                awaitSilence(workers, east, west);
                try (Connection holder = west.connect()) {
                    holder.createStatement().execute("BEGIN; SELECT * FROM shop.orders");
                    east.execute("USE shop", "DROP TABLE orders", ORDERS, "INSERT INTO orders VALUES (7, 7)");
                    awaitRows(
                            workers,
                            west,
                            "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE INFO LIKE 'DROP TABLE%'",
                            "1");
                    west.execute("INSERT INTO shop.events VALUES ('between')");
                    awaitRows(workers, east, "SELECT * FROM shop.events", "between");
                    back.restart();
                    back.awaitStreaming();
                }
                awaitRows(workers, west, "SELECT * FROM shop.orders", "7 7");
                awaitSilence(workers, east, west);
                assertThat(rows(east, "SELECT * FROM shop.orders")).containsExactly("7 7");
            }
        }
    }

    @Tag("long")
    @Test
    void aSiteIsTheSameAfterItsServerHasFailedOver() {
        try (var pair = ReplicatedPair.start(MysqlOptions.of(Flavor.MYSQL_8_4));
                var west = MysqlServer.start(Flavor.MYSQL_8_4)) {
            MysqlServer old = pair.primary();
            MysqlServer next = pair.replica();
            List.of(old, west).forEach(site -> prepare(site, "shop", "records", EVENTS));
            next.execute("SET GLOBAL super_read_only = 0", "SET GLOBAL read_only = 0");
            prepare(next, "shop", "records", EVENTS);
            Manifest backward = link("back", west, old, "shop", "records");
            try (Worker out = Worker.start(link("out", next, west, "shop", "records"));
                    Worker back = Worker.start(backward)) {
                List<Worker> workers = List.of(out, back);
                old.execute("INSERT INTO shop.events VALUES ('by the replica')");
                awaitRows(workers, west, "SELECT * FROM shop.events", "by the replica");
                awaitSilence(workers, next, west);

                back.terminate();
                old.kill();
                next.execute("STOP REPLICA", "RESET REPLICA ALL", "INSERT INTO shop.events VALUES ('promoted')");
                awaitRows(List.of(out), west, "SELECT COUNT(*) FROM shop.events", "2");
                // It has never met the server under the name that this change has for it.
                next.restartWith("--datadir=" + next.dataFolder().resolve("."), "--server-id=77");
                back.restart(backward.with("sink/mysql/port", next.port()));
                west.execute("INSERT INTO shop.events VALUES ('west')");
                awaitRows(workers, next, "SELECT * FROM shop.events ORDER BY 1", "by the replica", "promoted", "west");
                awaitSilence(workers, next, west);
                assertThat(rows(next, "SELECT COUNT(*) FROM shop.events")).containsExactly("3");
            }
        }
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_8_4", "MARIADB_10_11"})
    void aTargetThatWouldNotLogTheMarksIsRefused(Flavor flavor) {
        try (var east = MysqlServer.start(flavor);
                var west = MysqlServer.start(MysqlOptions.of(flavor).withFlags("--binlog-do-db=shop"))) {
            List.of(east, west).forEach(site -> prepare(site, "shop", "records", EVENTS));
            Manifest manifest = link("out", east, west, "shop", "records");
            east.execute("INSERT INTO shop.events VALUES ('held')");
            try (Worker out = Worker.start(manifest)) {
                assertThat(awaitProblem(out, "BinlogFiltered")).contains("records.bookmarks", "binlog-do-db");
                assertThat(rows(west, "SELECT * FROM shop.events")).isEmpty();
                Cli.Result seen = Cli.check(Targets.into(west, manifest));
                assertThat(seen.out()).contains("does not log canal_operator.bookmarks");
                assertThat(seen.code()).isEqualTo(1);

                out.restart(manifest.with("sink/mysql/bookmarkTable", "shop.bookmarks"));
                awaitRows(List.of(out), west, "SELECT * FROM shop.events", "held");
            }
        }
    }

    /** Each direction captures everything, and keeps its records under a name of its own. */
    private static void bothWays(MysqlServer east, MysqlServer west) {
        prepareForDdl(east, "at_east", ORDERS, EVENTS);
        prepare(west, "shop", "at_west", ORDERS, EVENTS);
        // An account that may not drop empties a table with DELETE.
        west.execute("SET sql_log_bin = 0", "GRANT ALTER ON shop.* TO applier");
        Manifest printing =
                Manifest.of("print", west).startingAt(west.position()).including("shop\\.events");
        Manifest forward = withDdl("out", east, west, "at_west")
                .including(".*\\..*")
                .with("tables/exclude", List.of("(mysql|sys)\\..*"));
        Manifest backward = withDdl("back", west, east, "at_east").with("tables", Map.of());
        write(east, "INSERT INTO events VALUES ('early')");
        try (Worker out = Worker.start(forward);
                Worker back = Worker.start(backward, "-Xmx64m");
                Worker print = Worker.start(printing)) {
            List<Worker> workers = List.of(out, back);
            write(
                    west,
                    "INSERT INTO events VALUES ('west')",
                    "INSERT INTO orders VALUES (2, 0)",
                    "UPDATE orders SET n = n + 1");
            awaitRows(workers, east, "SELECT * FROM shop.orders", "2 1");
            write(east, "TRUNCATE orders", "INSERT INTO orders VALUES (1, 0)", "ALTER TABLE orders ADD note LONGTEXT");
            awaitRows(workers, west, "SELECT id, note FROM shop.orders", "1 null");
            write(
                    west,
                    "CREATE TABLE carts (id INT PRIMARY KEY)",
                    "DROP TABLE carts",
                    "CREATE TABLE carts (id INT PRIMARY KEY, n INT)",
                    "CREATE TABLE lines_ (cart INT, FOREIGN KEY (cart) REFERENCES carts (id) ON DELETE CASCADE)",
                    "INSERT INTO carts VALUES (1, 1), (2, 2)",
                    "INSERT INTO lines_ VALUES (1), (2)",
                    "DELETE FROM carts WHERE id = 1");
            // More than the reader of the way back holds of one transaction.
            String large = "INSERT INTO orders VALUES (%d, 0, REPEAT('x', 900000))";
            write(
                    east,
                    "BEGIN",
                    "INSERT INTO events VALUES ('large')",
                    large.formatted(3),
                    large.formatted(4),
                    large.formatted(5),
                    large.formatted(6),
                    large.formatted(7),
                    large.formatted(8),
                    "COMMIT");
            awaitRows(workers, west, "SELECT COUNT(*) FROM shop.orders", "7");
            awaitSilence(workers, east, west);

            for (MysqlServer site : List.of(east, west)) {
                assertThat(rows(site, "SELECT * FROM shop.events ORDER BY 1"))
                        .containsExactly("early", "large", "west");
                assertThat(rows(site, "SELECT COUNT(*) FROM shop.orders")).containsExactly("7");
                assertThat(rows(site, "SELECT * FROM shop.carts JOIN shop.lines_"))
                        .containsExactly("2 2 2");
                assertThat(rows(site, "SHOW DATABASES LIKE 'at\\_%'"))
                        .containsExactly(site == east ? "at_east" : "at_west");
            }
            assertThat(out.log() + back.log()).doesNotContain("ChangeNotApplied", "SinkFailed");
            assertThat(String.join(
                            "\n",
                            print.awaitOutput(
                                    "print what was applied",
                                    lines -> lines.toString().contains("large"))))
                    .contains("early", "west");
        }
    }

    private static void write(MysqlServer site, String... statements) {
        site.execute("SET binlog_format = ROW", "USE shop", String.join(";", statements));
    }

    private static void prepareForDdl(MysqlServer site, String records, String... statements) {
        prepare(site, "shop", records, statements);
        site.execute("SET sql_log_bin = 0", "GRANT ALTER, DROP, INDEX ON shop.* TO applier");
    }

    private static Manifest withDdl(String name, MysqlServer source, MysqlServer target, String records) {
        return link(name, source, target, "shop", records).with("sink/mysql/ddl", "Apply");
    }

    private static Manifest within(MysqlServer server, String from, String to) {
        return link(from, server, server, from, "records")
                .with("sink/mysql/rename", List.of(Map.of("from", from, "to", to)));
    }
}
