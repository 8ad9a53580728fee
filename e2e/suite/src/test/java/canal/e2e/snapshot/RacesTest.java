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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The ways in which a row can slip between the copy and the log. */
@Tag("server")
class RacesTest {
    private static final int ROWS = 600;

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

    private static Manifest twoTables(MysqlServer server, String schema) {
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
