package canal.e2e.values;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random tables and values, first as the log gives them and then as a copy does. {@code canal.seed} varies them. */
@Tag("server")
@Tag("slow")
class CopiedValuesTest {
    private static final long SEED = Long.getLong("canal.seed", 1);
    private static final int TABLES = Integer.getInteger("canal.tables", 30);

    @ParameterizedTest
    @MethodSource("canal.e2e.values.RandomValuesTest#flavors")
    void aCopiedRowIsRenderedAsItsInsertWas(Flavor flavor) {
        MysqlServer server = MysqlServer.shared(flavor);
        server.execute("CREATE DATABASE random");
        Manifest manifest = Manifest.of("random", server)
                .including("random\\..*")
                .with("timeZone", "Asia/Kolkata")
                .startingAt(server.position());
        var dice = new Dice(SEED * 37 + flavor.label().hashCode());
        var kinds = new RandomColumns(dice, server);
        var sql = new ArrayList<>(List.of("SET sql_mode = ALLOW_INVALID_DATES, innodb_strict_mode = 0"));
        for (int n = 0; n < TABLES; n++) {
            var table = new RandomTable("t" + n, dice, kinds, server);
            sql.add(table.create());
            sql.addAll(table.inserts());
        }
        sql.addAll(oddities(flavor));
        server.execute(sql.toArray(String[]::new));

        try (Worker worker = Worker.start(Copies.initial(manifest))) {
            Copies.awaitComplete(worker);

            Map<String, String> logged = cells(worker, false);
            Map<String, String> copied = cells(worker, true);
            assertThat(logged).hasSizeGreaterThan(8 * TABLES);
            assertThat(copied.keySet()).isEqualTo(logged.keySet());
            logged.forEach((cell, text) -> assertThat(copied.get(cell)).as(cell).isEqualTo(text));
        } finally {
            server.execute("DROP DATABASE random");
        }
    }

    private static List<String> oddities(Flavor flavor) {
        var sql = new ArrayList<>(List.of("""
                CREATE TABLE random.odd (id INT PRIMARY KEY, f FLOAT(7,2), d DOUBLE, z DECIMAL(8,2) ZEROFILL, `a``b` BINARY(4),
                    g INT AS (id * 2) VIRTUAL, s CHAR(5) CHARACTER SET utf32)""", """
                INSERT INTO random.odd (id, f, d, z, `a``b`, s) VALUES (1, 1.1, -0e0, 1.5, x'0100', 'a '), (2, -99999.99, 4.9e-324, 0, '', ''),
                    (3, 0, -1.7976931348623157e308, 999999.99, x'00000000', ' '), (4, 0.07, -1.2345678901234567e-5, NULL, x'20202020', 'é')"""));
        if (flavor.isMariaDb()) {
            sql.add(
                    "CREATE TABLE random.versioned (id INT PRIMARY KEY, t TEXT, h INT INVISIBLE DEFAULT 3, UNIQUE (t)) WITH SYSTEM VERSIONING");
            sql.add("INSERT INTO random.versioned VALUES (1, 'a')");
        } else {
            sql.add("CREATE TABLE random.documents (id INT PRIMARY KEY, j JSON)");
            sql.add("""
                    INSERT INTO random.documents VALUES
                        (1, JSON_ARRAY(12345678.91, 12345678.91e0, 0.0001, 1e-4, 1.50, 5e0, 5, 1e15, 1e20, 100000000000000000000, -0e0)),
                        (2, JSON_OBJECT('a b', JSON_OBJECT('', 2.50, 'q"', TIME '00:00:00', 'r', '00:00:00.000000'))),
                        (3, CAST(2.50 AS JSON)), (4, '{"min": -9223372036854775808, "max": 18446744073709551615, "e": "\\\\u0001\\\\u007f/"}')""");
        }
        return sql;
    }

    /** Each value with its type, by table, row and column. */
    private static Map<String, String> cells(Worker worker, boolean copied) {
        var cells = new TreeMap<String, String>();
        for (String line : worker.output()) {
            JsonNode message = Recordings.parse(line);
            if (message.has("snapshot") == copied) {
                for (JsonNode row : message.path("data")) {
                    String place =
                            "%s %s %s ".formatted(message.path("table"), message.path("pkNames"), row.path("id"));
                    row.forEachEntry((column, value) ->
                            cells.put(place + column, message.path("mysqlType").path(column) + " " + value));
                }
            }
        }
        return cells;
    }
}
