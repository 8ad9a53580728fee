package canal.worker.snapshot;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.worker.binlog.Cursor;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads that run side by side, and end in any order. */
@Tag("server")
@Timeout(120)
class ParallelSnapshotTest {
    private static final int ROWS = 3000;
    private static final int SMALL_TABLES = 30;

    static List<MysqlOptions> otherServers() {
        return List.of(
                MysqlOptions.of(Flavor.MYSQL_5_7).withGtids(false),
                MysqlOptions.of(Flavor.MYSQL_9_6),
                MysqlOptions.of(Flavor.MARIADB_10_11),
                MysqlOptions.of(Flavor.MARIADB_11_8));
    }

    @Test
    void everyRowComesOnceWithTheValuesOfItsPlaceInTheLog() throws SQLException {
        copyUnderWrites(MysqlServer.shared(Flavor.MYSQL_8_4));
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("otherServers")
    void soItDoesOnEveryServer(MysqlOptions options) throws SQLException {
        copyUnderWrites(MysqlServer.shared(options));
    }

    @Test
    void aCopyThatIsCutOffAgainAndAgainGoesOnFromItsCursorAndRepeatsNoRow() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        List<String> tables = fill(server, "cut_off");
        var copy = new JitteryCopy(server, "cut_off", MysqlServer.CAPTURE_USER, 4);

        int runs = 0;
        for (Cursor cursor = copy.start(); !JitteryCopy.isComplete(cursor); runs++) {
            cursor = copy.run(cursor, 1234);
        }

        assertThat(runs).isGreaterThan(5);
        copy.mustHaveEachRowOnce(tables);
    }

    @Test
    void anAccountWithFewConnectionsAndRowsLargerThanAChunkOnlySlowItDown() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        server.execute(
                "CREATE DATABASE tight",
                "CREATE USER tight IDENTIFIED BY '%s' WITH MAX_USER_CONNECTIONS 4"
                        .formatted(MysqlServer.CAPTURE_PASSWORD),
                "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO tight");
        create(server, "tight.t", "INT", ROWS, Integer::toString);
        server.execute("UPDATE tight.t SET pad = REPEAT('x', 300000) WHERE n IN (1500, 1700, 1701, 2900)");
        var copy = new JitteryCopy(server, "tight", "tight", 8);

        copy.run(copy.start(), Integer.MAX_VALUE);

        copy.mustHaveEachRowOnce(List.of("tight.t"));
    }

    @Test
    void smallTablesShareTheirRoundTripsAndOddOnesAmongThemAreCopiedToo() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        server.execute("CREATE DATABASE many");
        List<String> tables =
                IntStream.range(10, 70).mapToObj(n -> "many.t" + n).toList();
        for (String table : tables) {
            create(server, table, "INT", 5, Integer::toString);
            server.execute("ALTER TABLE %s STATS_AUTO_RECALC = 0".formatted(table));
        }
        var plain = new JitteryCopy(server, "many", MysqlServer.CAPTURE_USER, 2);
        plain.run(plain.start(), Integer.MAX_VALUE);

        plain.mustHaveEachRowOnce(tables);
        // Read one at a time, each would take two.
        assertThat(plain.roundTrips()).isLessThan(tables.size());

        server.execute(
                "ALTER TABLE many.t14 ADD doc JSON DEFAULT (JSON_ARRAY(1.50, 1e0))",
                "ALTER TABLE many.t20 DROP PRIMARY KEY",
                "DELETE FROM many.t25",
                "INSERT INTO many.t30 (k, v) SELECT 5 + a.k * 25 + b.k * 5 + c.k, 0 FROM many.t10 a, many.t10 b, many.t10 c",
                "UPDATE many.t40 SET pad = REPEAT('x', 50000)",
                "UPDATE many.t66 SET pad = REPEAT('x', 300000) WHERE k = 2");
        var odd = new JitteryCopy(server, "many", MysqlServer.CAPTURE_USER, 2);
        odd.run(odd.start(), Integer.MAX_VALUE);

        odd.mustHaveEachRowOnce(tables);
    }

    private static void copyUnderWrites(MysqlServer server) throws SQLException {
        List<String> tables = fill(server, "side_by_side");
        var copy = new JitteryCopy(server, "side_by_side", MysqlServer.CAPTURE_USER, 3);
        Cursor start = copy.start();
        var done = new AtomicBoolean();
        try (Connection connection = server.connect();
                Statement writer = connection.createStatement()) {
            // An update then brings no whole row, so a stale one from the copy would stay.
            writer.execute("SET binlog_row_image = MINIMAL");
            var writes = CompletableFuture.runAsync(() -> update(writer, tables, done));
            try {
                copy.run(start, Integer.MAX_VALUE);
            } finally {
                done.set(true);
                writes.join();
            }
        }

        copy.mustHaveEachRowOnce(tables);
        assertThat(copy.updatesBeforeTheirRows()).isGreaterThan(100);
        assertThat(copy.mostReadsAtOnce()).isBetween(2, 3);
    }

    private static void update(Statement writer, List<String> tables, AtomicBoolean done) {
        var random = new Random(Long.getLong("canal.seed", 1));
        try {
            while (!done.get()) {
                String table = tables.get(random.nextInt(random.nextBoolean() ? 3 : tables.size()));
                writer.execute("UPDATE %s SET v = v + 1 WHERE n %% 20 = %d".formatted(table, random.nextInt(20)));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Keys that can be extrapolated, keys that seem so at first, keys that must be looked up, and small tables. */
    private static List<String> fill(MysqlServer server, String schema) {
        server.execute("CREATE DATABASE " + schema);
        var tables = new ArrayList<>(List.of(schema + ".dense", schema + ".lumpy", schema + ".words"));
        create(server, tables.get(0), "INT", ROWS, n -> Integer.toString(n - ROWS / 2));
        create(server, tables.get(1), "BIGINT", ROWS, n -> Long.toString(lumpyKey(n)));
        create(server, tables.get(2), "VARCHAR(9)", ROWS, n -> "'%c%d'".formatted("aBcD".charAt(n % 4), n));
        for (int i = 0; i < SMALL_TABLES; i++) {
            tables.add(schema + ".small" + i);
            create(server, tables.getLast(), "INT", 20, Integer::toString);
        }
        return tables;
    }

    /** Evenly spread, then so much more densely that chunks end early, and then past a wide gap. */
    private static long lumpyKey(int n) {
        if (n < 1200) {
            return 1000L * n;
        }
        return n < 2700 ? 1_200_000 + 400L * (n - 1200) : 1_000_000_000_000L + n;
    }

    private static void create(MysqlServer server, String table, String keyType, int rows, IntFunction<String> key) {
        server.execute(
                "CREATE TABLE %s (k %s PRIMARY KEY, v INT, n INT, pad MEDIUMTEXT)".formatted(table, keyType),
                IntStream.range(0, rows)
                        .mapToObj(n -> "(%s, 0, %d, REPEAT('x', 500))".formatted(key.apply(n), n))
                        .collect(joining(",", "INSERT INTO " + table + " VALUES ", "")));
    }
}
