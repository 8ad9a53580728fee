package canal.worker.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.worker.binlog.BinlogPosition;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A first start in the past, on a server that has been restarted, has run DDL, and has purged its first binlog. */
@Tag("server")
@Tag("slow")
class LongLivedServerTest {
    private static final long BACKLOG_BYTES = 32 << 20;
    private static final TableName HIDDEN = new TableName("seen", "hidden");
    private static final String FIRST_ROW = "INSERT orders id=1 a=2 b=3";
    private static final String LABELLED_ROW = "INSERT labelled id=1 a=2 b=3";

    @Test
    void digestsSayWhichDdlLiesAhead() throws SQLException {
        tryDigests(MysqlOptions.of(Flavor.MYSQL_8_0));
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_8_4", "MYSQL_9_6"})
    void soTheyDoOnLaterReleases(Flavor flavor) throws SQLException {
        tryDigests(MysqlOptions.of(flavor));
    }

    @Test
    void fileTimesVouchForTablesAcrossARestart() throws SQLException {
        tryTableTimes(MysqlOptions.of(Flavor.MARIADB_10_11));
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MARIADB_11_8"})
    void soTheyDoOnOtherReleases(Flavor flavor) throws SQLException {
        tryTableTimes(MysqlOptions.of(flavor));
    }

    @Test
    void fullMetadataChecksWhatMysqlSaysOfItsTables() throws SQLException {
        try (var server = MysqlServer.start(MysqlOptions.of(Flavor.MYSQL_8_0).withFullRowMetadata(true));
                var trial = new Trial(server)) {
            age(trial, "other (id int PRIMARY KEY, b int, a int)", "twin LIKE other");
            BinlogPosition start = backlog(trial, "INSERT INTO other VALUES (1, 2, 3)");
            trial.restartServer();
            assertStartsAtOnce(server, trial, start);
            assertReadsOnce(server, trial, FIRST_ROW, "INSERT other id=1 b=2 a=3");

            BinlogPosition minimal = trial.end();
            trial.run("USE seen; SET GLOBAL binlog_row_metadata = MINIMAL; INSERT INTO orders VALUES (2, 2, 3)");
            trial.run("SET GLOBAL binlog_row_metadata = FULL");
            fill(trial);

            // These keep their CREATE_TIME, and only a FULL table map tells them apart.
            trial.run("RENAME TABLE orders TO away, other TO orders, away TO other");
            assertStartsAtOnce(server, trial, start);
            assertStopsAfter(trial, FIRST_ROW, "INSERT other id=1 b=2 a=3");
            assertStartsAtOnce(server, trial, minimal);
            assertStopsAfter(trial);

            // The rule follows the table to its earlier name.
            trial.rules = List.of(new ColumnFilter.Rule("seen.other", List.of(), List.of("a")));
            assertStartsAtOnce(server, trial, start);
            assertStopsAfter(trial, "INSERT orders id=1 b=3", "INSERT other id=1 b=2");
        }
    }

    private static void tryDigests(MysqlOptions options) throws SQLException {
        try (var server = MysqlServer.start(options.withFlags("--performance-schema=ON"));
                var trial = new Trial(server)) {
            age(trial, "renamed LIKE orders", "hidden LIKE orders", "labelled LIKE orders");
            BinlogPosition start = backlog(trial, """
                    SET GLOBAL binlog_row_metadata = FULL; INSERT INTO labelled VALUES (1, 2, 3);
                    SET GLOBAL binlog_row_metadata = MINIMAL; INSERT INTO renamed VALUES (1, 2, 3)""");
            trial.run("""
                    DO SLEEP(1); ALTER TABLE orders ADD c int FIRST, ADD INDEX (a); DROP TEMPORARY TABLE IF EXISTS scratch;
                    ALTER TABLE labelled RENAME COLUMN a TO x;
                    ALTER TABLE unseen.filler RENAME COLUMN b TO c; INSERT INTO orders VALUES (0, 2, 2, 3)""");
            assertStartsAtOnce(server, trial, start);
            assertReadsOnce(
                    server,
                    trial,
                    FIRST_ROW,
                    LABELLED_ROW,
                    "INSERT renamed id=1 a=2 b=3",
                    "INSERT orders c=0 id=2 a=2 b=3");

            trial.run("ALTER TABLE renamed RENAME COLUMN a TO x");
            assertStartsAtOnce(server, trial, start);
            assertStopsAfter(trial, FIRST_ROW, LABELLED_ROW);

            // It would be wrong to undo this.
            assertThatThrownBy(() -> trial.run("ALTER TABLE orders ADD a int")).hasMessageContaining("Duplicate");
            trial.startAt(start);
            assertStopsAfter(trial, FIRST_ROW, LABELLED_ROW);

            // This is counted, and has no digest.
            trial.run("DO SLEEP(0.3)");
            BinlogPosition later = trial.end();
            fill(trial);
            trial.run("PREPARE p FROM 'ALTER TABLE hidden RENAME COLUMN a TO x'; EXECUTE p");
            trial.startAt(later);
            assertThat(trial.catalog().columnNames(HIDDEN)).isEmpty();

            // This has a digest and is not counted, so that the sums agree again.
            trial.run("SET GLOBAL super_read_only = ON");
            assertThatThrownBy(() -> trial.run("ALTER TABLE orders ADD INDEX (b)"))
                    .hasMessageContaining("read-only");
            trial.run("SET GLOBAL read_only = OFF");
            trial.startAt(later);
            assertThat(trial.catalog().columnNames(HIDDEN)).isEmpty();
        }
    }

    private static void tryTableTimes(MysqlOptions options) throws SQLException {
        try (var server = MysqlServer.start(options);
                var trial = new Trial(server)) {
            age(trial, "dropped LIKE orders", "other (id int PRIMARY KEY, b int, a int)");
            trial.run("ALTER DATABASE seen CHARSET latin1");
            BinlogPosition start = backlog(trial, "ALTER TABLE unseen.filler COMMENT 'kept'");
            trial.restartServer();
            trial.run("USE seen");
            assertStartsAtOnce(server, trial, start);
            assertReadsOnce(server, trial, FIRST_ROW);

            // The first DDL has the rest of the log searched, which gives this table its character set.
            trial.run("CREATE TABLE brief (t text); INSERT INTO brief VALUES ('é'); DROP TABLE brief");
            assertStartsAtOnce(server, trial, start);
            assertDelivers(trial, FIRST_ROW, "INSERT brief t=é");

            // A database's default has no time, and a table that is gone has none either.
            trial.run("""
                    CREATE TABLE notes (t text); INSERT INTO notes VALUES ('é'); ALTER DATABASE seen CHARSET greek;
                    CREATE TABLE IF NOT EXISTS dropped (id int PRIMARY KEY, x int, y int);
                    INSERT INTO dropped VALUES (1, 2, 3); DROP TABLE notes, dropped""");
            assertStartsAtOnce(server, trial, start);
            assertStopsAfter(trial, FIRST_ROW);

            // DDL that comes after the start does not take away what was vouched for.
            trial.filter = TableFilter.of(List.of("seen\\.(orders|other)"), List.of());
            assertStartsAtOnce(server, trial, start);
            trial.run("""
                    INSERT INTO orders VALUES (2, 2, 3); RENAME TABLE orders TO away, other TO orders, away TO other;
                    INSERT INTO orders VALUES (3, 2, 3); ALTER DATABASE seen CHARSET latin1""");
            assertDelivers(trial, FIRST_ROW, "INSERT orders id=2 a=2 b=3", "INSERT orders id=3 b=2 a=3");

            trial.startAt(start);
            assertStopsAfter(trial);
        }
    }

    /** Leaves the table {@code orders} and these, and a log that has not created them. */
    private static void age(Trial trial, String... tables) throws SQLException {
        trial.kinds.retainAll(Set.of(ChangeSelection.Kind.INSERTS));
        trial.verbose = true;
        trial.run("CREATE TABLE unseen.filler (b longblob); CREATE TABLE made (id int PRIMARY KEY, a int)");
        trial.restartServer();
        trial.run("USE seen; RENAME TABLE made TO orders; ALTER TABLE orders ADD b int; DROP TABLE IF EXISTS gone");
        for (String table : tables) {
            trial.run("CREATE TABLE " + table);
        }
        trial.run("FLUSH BINARY LOGS; DO SLEEP(2)");
        trial.run("PURGE BINARY LOGS TO '%s'".formatted(trial.end().file().name()));
    }

    private static BinlogPosition backlog(Trial trial, String second) throws SQLException {
        BinlogPosition start = trial.end();
        trial.run("INSERT INTO orders VALUES (1, 2, 3); " + second);
        fill(trial);
        return start;
    }

    private static void fill(Trial trial) throws SQLException {
        for (long bytes = 0; bytes < BACKLOG_BYTES; bytes += 1 << 20) {
            trial.run("INSERT INTO unseen.filler VALUES (REPEAT('x', 1 << 20))");
        }
    }

    private static void assertStartsAtOnce(MysqlServer server, Trial trial, BinlogPosition start) {
        long before = bytesSent(server);
        trial.startAt(start);
        // A server fills the socket's buffers for a dump that is closed at once.
        assertThat(bytesSent(server) - before).isLessThan(BACKLOG_BYTES / 2);
    }

    private static void assertReadsOnce(MysqlServer server, Trial trial, String... rows) {
        long before = bytesSent(server);
        assertDelivers(trial, rows);
        assertThat(bytesSent(server) - before).isLessThan(BACKLOG_BYTES * 3 / 2);
    }

    private static void assertDelivers(Trial trial, String... rows) {
        var delivered = new ArrayList<String>();
        assertThat(trial.capture(delivered)).isEmpty();
        assertThat(delivered).containsExactly(rows);
    }

    private static void assertStopsAfter(Trial trial, String... rows) {
        var delivered = new ArrayList<String>();
        assertThat(trial.capture(delivered)).map(Problem::reason).containsExactly(Reason.SCHEMA_UNKNOWN);
        assertThat(delivered).containsExactly(rows);
    }

    private static long bytesSent(MysqlServer server) {
        return Long.parseLong(
                server.rows("SHOW GLOBAL STATUS LIKE 'Bytes_sent'").getFirst().get(1));
    }
}
