package canal.e2e.sink.mysql;

import static canal.e2e.sink.mysql.Targets.awaitRows;
import static canal.e2e.sink.mysql.Targets.awaitStop;
import static canal.e2e.sink.mysql.Targets.awaitThat;
import static canal.e2e.sink.mysql.Targets.rows;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.capture.Specs;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class MaskedMirrorTest {
    @Test
    void aMirrorOfMysqlEndsAsTheFilteredAndMaskedSource() {
        mirrorUnderWrites(MysqlServer.shared(Flavor.MYSQL_8_4), "");
    }

    @Test
    @Tag("long")
    void soDoesOneOfMariaDbWithCompressedColumns() {
        mirrorUnderWrites(MysqlServer.shared(Flavor.MARIADB_10_11), "COMPRESSED");
    }

    @Test
    @Tag("long")
    void aUniqueKeyThatAMaskBlursStopsASnapshotAndDropsNoRow() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        create(server, "blurred", "t (id INT PRIMARY KEY, email VARCHAR(20) UNIQUE)");
        server.execute("INSERT INTO blurred.t VALUES (1, 'hush1'), (2, 'hush2')");
        Manifest manifest = Copies.initial(Targets.copying(server, server, List.of("blurred")))
                .with("tables/columns", List.of(masks("blurred.t", mask("email", "Redact"))));

        try (Worker worker = Worker.start(manifest)) {
            awaitStop(worker, "ChangeNotApplied");
            server.execute("SET sql_log_bin = 0", "ALTER TABLE copy_blurred.t DROP KEY email");
            worker.restart();
            awaitRows(worker, server, "SELECT * FROM copy_blurred.t ORDER BY id", "1 ***", "2 ***");
            assertThat(worker.log()).doesNotContain("hush");
        }
    }

    @Test
    @Tag("long")
    void aCascadeThatAMaskHidesStopsTheStream() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        create(
                server,
                "hidden",
                "parent (id INT PRIMARY KEY)",
                "child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE)");
        Manifest manifest = Targets.copying(server, server, List.of("hidden"))
                .startingAt(server.position())
                .with("tables/columns", List.of(masks("hidden.child", mask("parent", "Redact"))));
        server.execute(
                "INSERT INTO hidden.parent VALUES (1)",
                "INSERT INTO hidden.child VALUES (1, 1)",
                "DELETE FROM hidden.parent");

        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitStop(worker, "A mask keeps the sink from matching parent of hidden.child"))
                    .contains("skipTransaction");
        }
    }

    private static void mirrorUnderWrites(MysqlServer server, String compressed) {
        create(
                server,
                "masked",
                "users (id INT PRIMARY KEY, bio TEXT %s CHARSET gbk, mail VARCHAR(64), level INT, doc JSON)"
                        .formatted(compressed),
                "orders (id INT PRIMARY KEY, user INT, total DECIMAL(9,2), FOREIGN KEY (user) REFERENCES users (id) ON DELETE CASCADE)",
                "visits (page VARCHAR(9), n INT)",
                "kinds (id INT PRIMARY KEY, e ENUM('a') NOT NULL, s SET('a'), t TIMESTAMP(3) NULL, d DATETIME(6), m DECIMAL(20,5), b BINARY(4))");
        server.execute(
                "USE masked",
                "INSERT INTO users SELECT n + 1, CONCAT('中', n, 'hush'), CONCAT('hush', n), n % 3, '{\"n\": 0, \"pad\": \"to make an edit the shorter form\"}' FROM "
                        + Copies.numbers(100),
                "INSERT INTO orders SELECT n, n % 100 + 1, n % 7 FROM " + Copies.numbers(200),
                "INSERT INTO visits SELECT CONCAT('p', n % 3), n % 4 FROM " + Copies.numbers(40),
                "INSERT INTO kinds VALUES (1, 'a', 'a', NOW(), NOW(), 1.5, 'hush')");
        Manifest manifest = Copies.initial(Specs.withHashKey(Targets.copying(server, server, List.of("masked"))), 400)
                .with(
                        "tables/rows",
                        List.of(
                                Map.of("table", "masked.users", "where", "level > 0"),
                                Map.of("table", "masked.orders", "where", "total >= 2.00"),
                                Map.of("table", "masked.visits", "where", "n != 0")))
                .with(
                        "tables/columns",
                        List.of(
                                masks(
                                        "masked.users",
                                        mask("mail", "Hash"),
                                        Map.of("column", "bio", "with", "Truncate", "length", 2)),
                                masks("masked.visits", mask("page", "Redact")),
                                masks(
                                        "masked.kinds",
                                        Stream.of("e", "s", "t", "d", "m", "b")
                                                .map(column -> mask(column, "Redact"))
                                                .toArray())));
        var random = new Random(1);

        try (Worker worker = Worker.streaming(manifest)) {
            for (int round = 0; round < 30 || !Copies.isComplete(worker); round++) {
                assertThat(round).as(worker::log).isLessThan(3000);
                write(server, random);
            }
            server.execute("INSERT INTO masked.kinds VALUES (2, 'a', NULL, NOW(), NULL, 2, 'hush')");
            awaitThat(
                    worker,
                    "the last row",
                    () -> rows(server, "SELECT id FROM copy_masked.kinds").size() == 2);
            assertThat(worker.log()).doesNotContain("hush");
        }

        assertThat(rows(server, "SELECT id, bio, level, doc FROM copy_masked.users ORDER BY id"))
                .isNotEmpty()
                .isEqualTo(rows(
                        server, "SELECT id, LEFT(bio, 2), level, doc FROM masked.users WHERE level > 0 ORDER BY id"));
        assertThat(rows(server, "SELECT mail FROM copy_masked.users ORDER BY id"))
                .isEqualTo(rows(server, "SELECT mail FROM masked.users WHERE level > 0 ORDER BY id").stream()
                        .map(Specs::hashOf)
                        .toList());
        assertThat(rows(server, "SELECT * FROM copy_masked.orders ORDER BY id"))
                .isNotEmpty()
                .isEqualTo(rows(server, "SELECT * FROM masked.orders WHERE total >= 2 ORDER BY id"));
        assertThat(rows(server, "SELECT * FROM copy_masked.visits ORDER BY n"))
                .isNotEmpty()
                .isEqualTo(rows(server, "SELECT '***', n FROM masked.visits WHERE n != 0 ORDER BY n"));
        assertThat(
                        rows(
                                server,
                                "SELECT CONCAT_WS('|', e, s, UNIX_TIMESTAMP(t), d, m, HEX(b)) FROM copy_masked.kinds ORDER BY id"))
                .containsExactly("||1.000|1970-01-01 00:00:00.000000|0.00000|2A2A2A00", "|1.000|0.00000|2A2A2A00");
    }

    private static void write(MysqlServer server, Random random) {
        var statements = new ArrayList<>(List.of("USE masked"));
        if (!server.flavor().isMariaDb()) {
            statements.add("SET binlog_row_value_options = PARTIAL_JSON");
        }
        statements.add("UPDATE users SET level = (level + id) %% 3, doc = JSON_SET(doc, '$.n', %d) WHERE id %% 9 = %d"
                .formatted(random.nextInt(99), random.nextInt(9)));
        statements.add("UPDATE users SET bio = CONCAT('文', %d, 'hush') WHERE id = %d"
                .formatted(random.nextInt(3), random.nextInt(100)));
        statements.add("UPDATE orders SET total = (total + 3) % 7 WHERE id % 20 = " + random.nextInt(20));
        statements.add("DELETE FROM users WHERE id % 2 = 0 AND id = " + random.nextInt(100));
        if (random.nextInt(10) == 0) {
            statements.add("UPDATE visits SET n = (n + 1) % 4 LIMIT 7");
        }
        server.execute(statements.toArray(String[]::new));
    }

    private static void create(MysqlServer server, String schema, String... tables) {
        for (String name : List.of(schema, Targets.copyOf(schema))) {
            server.execute("CREATE DATABASE " + name);
            Stream.of(tables).forEach(table -> server.execute("USE " + name, "CREATE TABLE " + table));
        }
    }

    private static Map<String, ?> masks(String table, Object... masks) {
        return Map.of("table", table, "mask", List.of(masks));
    }

    private static Map<String, ?> mask(String column, String with) {
        return Map.of("column", column, "with", with);
    }
}
