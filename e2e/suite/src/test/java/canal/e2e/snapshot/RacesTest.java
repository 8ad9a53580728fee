package canal.e2e.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.util.List;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The ways in which a row can slip between the copy and the log. */
@Tag("server")
@Tag("slow")
class RacesTest {
    static final int ROWS = 600;

    private final Replica replica = new Replica();

    static List<MysqlOptions> servers() {
        return List.of(
                MysqlOptions.of(Flavor.MYSQL_8_4),
                MysqlOptions.of(Flavor.MYSQL_5_7).withGtids(false),
                MysqlOptions.of(Flavor.MARIADB_10_11));
    }

    /** For a second the worker has the update, while every SELECT still gives the rows from before it. */
    @ParameterizedTest
    @MethodSource("servers")
    void aTransactionThatIsLoggedAndNotYetVisibleIsNotUndoneByTheCopy(MysqlOptions options) {
        try (MysqlServer server = MysqlServer.start(options);
                Worker worker = Worker.streaming(twoTables(server, "races"));
                StockClient client = StockClient.subscribed(worker)) {
            Copies.consumeUntil(worker, client, replica, () -> replica.copied("races.a") > 0);
            server.execute(
                    server.flavor().isMariaDb()
                            ? "SET GLOBAL rpl_semi_sync_master_wait_point = AFTER_SYNC, GLOBAL rpl_semi_sync_master_timeout = 1500, GLOBAL rpl_semi_sync_master_enabled = ON"
                            : "SET GLOBAL binlog_group_commit_sync_delay = 1000000",
                    "BEGIN",
                    "UPDATE races.a SET v = v + 1",
                    "DELETE FROM races.a WHERE k % 3 = 0",
                    "UPDATE races.b SET v = v + 1",
                    "COMMIT");
            Copies.consumeAll(worker, server, client, replica);

            replica.mustEqual(server, "races.a");
            replica.mustEqual(server, "races.b");
            assertThat(replica.copied("races.b")).as("each row, once").isEqualTo(ROWS);
        }
    }

    @Test
    void aRowThatMovesBehindTheCopyUnderMinimalImagesStillArrivesWhole() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        try (Worker worker = Worker.streaming(
                        twoTables(server, "moves").including("moves\\.a").with("snapshot/rowsPerSecond", ROWS / 2));
                StockClient client = StockClient.subscribed(worker)) {
            Copies.consumeUntil(worker, client, replica, () -> replica.copied("moves.a") > 0);
            server.execute("SET binlog_row_image = MINIMAL", "UPDATE moves.a SET k = -1 WHERE k = " + (ROWS - 1));
            Copies.consumeAll(worker, server, client, replica);

            replica.mustEqual(server, "moves.a");
        }
    }

    @Test
    @Tag("long")
    void aCopyThatKeepsStartingOverSaysSoUntilItsTableIsDone() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        try (Worker worker = Worker.streaming(twoTables(server, "again").with("snapshot/rowsPerSecond", ROWS / 3));
                StockClient client = StockClient.subscribed(worker)) {
            for (int k = ROWS - 1; worker.awaitStreaming().warnings().isEmpty(); k--) {
                assertThat(k).as("the key to move").isGreaterThan(ROWS - 30);
                int before = replica.copied("again.a");
                Copies.consumeUntil(worker, client, replica, () -> replica.copied("again.a") > before);
                server.execute("SET binlog_row_image = MINIMAL", "UPDATE again.a SET k = -k WHERE k = " + k);
            }
            assertThat(worker.awaitStreaming().warnings().getFirst().message())
                    .contains("again.a starts over", "binlog_row_image=FULL");
            Copies.consumeAll(worker, server, client, replica);

            replica.mustEqual(server, "again.a");
            assertThat(worker.awaitStreaming().warnings()).isEmpty();
        }
    }

    @Test
    void aRenameThatIsTheFirstThingANewWorkerReadsHidesNoTable() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        try (Worker worker = Worker.streaming(twoTables(server, "first").with("snapshot/rowsPerSecond", 10))) {
            try (StockClient client = StockClient.subscribed(worker)) {
                Copies.consumeUntil(worker, client, replica, () -> replica.copied("first.a") > 1);
            }
            worker.terminate();
            server.execute("RENAME TABLE first.b TO first.`0 passed`");
            worker.restart(worker.manifest().with("snapshot/rowsPerSecond", 100 * ROWS));
            worker.awaitStreaming();
            try (StockClient client = StockClient.subscribed(worker)) {
                Copies.consumeAll(worker, server, client, replica);
            }

            assertThat(replica.copied("first.0 passed")).isEqualTo(ROWS);
        }
    }

    /** The rows of an XA transaction lie far before the commit that makes them visible. */
    @ParameterizedTest
    @MethodSource("servers")
    @Tag("long")
    void xaTransactionsAndRotationsLeaveNoStaleRow(MysqlOptions options) {
        MysqlServer server = MysqlServer.shared(options);
        Manifest manifest = twoTables(server, "xa");
        server.execute("XA START 'early'", "UPDATE xa.b SET v = v + 1", "XA END 'early'", "XA PREPARE 'early'");
        try (Worker worker = Worker.streaming(manifest.with("snapshot/rowsPerSecond", ROWS / 3));
                StockClient client = StockClient.subscribed(worker)) {
            try (var _ = new Churn(server, "DO 0", RacesTest::xaTransaction)) {
                Copies.consumeUntil(worker, client, replica, () -> replica.copied("xa.b") > 0);
            }
            server.execute("XA COMMIT 'early'", "FLUSH BINARY LOGS");
            Copies.consumeAll(worker, server, client, replica);

            replica.mustEqual(server, "xa.a");
            replica.mustEqual(server, "xa.b");
        }
    }

    private static String xaTransaction(RandomGenerator random) {
        return "XA START %1$s; UPDATE xa.a SET v = v + 1; XA END %1$s; XA PREPARE %1$s; DO SLEEP(0.02); XA %2$s %1$s"
                .formatted("'x" + random.nextLong() + "'", random.nextInt(4) == 0 ? "ROLLBACK" : "COMMIT");
    }

    static Manifest twoTables(MysqlServer server, String schema) {
        server.execute("CREATE DATABASE " + schema);
        for (String table : List.of(schema + ".a", schema + ".b")) {
            server.execute(
                    "CREATE TABLE " + table + " (k INT PRIMARY KEY, j INT, uid INT, v INT, body TEXT)",
                    "INSERT INTO " + table + " SELECT n, NULL, n, 0, MD5(n) FROM " + Copies.numbers(ROWS));
        }
        return Copies.initial(
                Manifest.of("orders", server).including(schema + "\\..*").withTcp(Ports.free()), ROWS);
    }
}
