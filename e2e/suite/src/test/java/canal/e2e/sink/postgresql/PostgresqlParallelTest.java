package canal.e2e.sink.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.Sources;
import canal.testbed.DelayingRelay;
import canal.testbed.PostgresqlServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A far target gets all its connections at once, and a small buffer makes many groups of few rows. */
@Tag("server")
class PostgresqlParallelTest {
    private static final long SEED = Long.getLong("canal.seed", 1);
    private static final Duration ROUND_TRIP = Duration.ofMillis(8);
    private static final String WRITERS =
            " FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'canal-operator' AND backend_xid IS NOT NULL";

    @Test
    void aReaderSeesOnlyPrefixesOfWholeTransactionsThroughKillsAndARefusedRow() throws IOException, SQLException {
        var ledger = new Ledger(SEED, 1500, true);
        try (var mirror = new Mirror("prefixes");
                var link = link(mirror)) {
            mirror.target.execute(Ledger.IN_TARGET.formatted("prefixes"));
            Worker worker = mirror.start(manifest -> over(link, manifest));
            mirror.apply(Ledger.TABLES);
            mirror.target.execute("ALTER TABLE prefixes.ledger ADD CONSTRAINT unlucky CHECK (n <> 1300)");
            int logged = mirror.target.server().log().length();
            worker.kill();
            mirror.run(ledger.script());
            worker.restart();
            try (var reader = new Reader(mirror, "prefixes", ledger)) {
                reader.watchUntil(300);
                worker.kill();
                worker.restart();
                reader.watchUntil(700);
                mirror.target.query("SELECT pg_terminate_backend(max(pid))" + WRITERS);
                reader.watchUntil(1299);
                mirror.awaitStop("unlucky");
                assertThat(reader.look()).isEqualTo(1299);
                mirror.target.execute("ALTER TABLE prefixes.ledger DROP CONSTRAINT unlucky");
                reader.watchUntil(1500);
                assertThat(reader.seen).as("the prefixes seen").hasSizeGreaterThan(5);
                assertThat(reader.mostWriters)
                        .as("connections that wrote at once")
                        .isGreaterThan(1);
            }
            mirror.awaitRecovery();
            mirror.assertEqual();
            assertThat(mirror.target.server().log().substring(logged))
                    .as("a change or a commit that came before its turn")
                    .doesNotContain("words_pkey", "seats_seat_key", "tickets_holder_fkey", "accounts_pkey");
            assertThat(worker.log()).doesNotContain("Cannot move the bookmark");
        }
    }

    /** With no deletes, an update may find no row. So nothing but their keys keeps these changes in order. */
    @Test
    @Tag("long")
    void changesWhoseCountsAreNotCheckedKeepTheirOrderToo() throws IOException, SQLException {
        var ledger = new Ledger(SEED, 1500, false);
        try (var mirror = new Mirror("lenient");
                var link = link(mirror)) {
            Worker worker = mirror.start(manifest -> over(link, manifest).with("changes/deletes", false));
            mirror.apply(Ledger.TABLES);
            worker.kill();
            mirror.run(ledger.script());
            worker.restart();
            try (var reader = new Reader(mirror, "lenient", ledger)) {
                reader.watchUntil(1500);
                assertThat(reader.mostWriters).isGreaterThan(1);
            }
            mirror.assertEqual();
        }
    }

    @Test
    @Tag("long")
    void aGroupThatWaitsForItsTurnGivesUpItsLocks() throws IOException, SQLException {
        try (var mirror = new Mirror("patient");
                var link = link(mirror);
                Connection holder = connect(mirror);
                Connection user = connect(mirror)) {
            blockBehindAnEarlierGroup(mirror, "patient", link, holder);
            user.createStatement().execute("SET lock_timeout = '20s'; ALTER TABLE patient.free ADD own int");
            assertThat(mirror.target.query("SELECT id FROM patient.free")).containsExactly("0");
            holder.rollback();
            mirror.awaitRecovery();
            mirror.assertEqual();
        }
    }

    @Test
    @Tag("long")
    void aSuccessorEndsEveryConnectionOfAFrozenLeader() throws IOException, SQLException {
        try (var mirror = new Mirror("frozen");
                var link = link(mirror);
                Connection holder = connect(mirror)) {
            Worker leader = blockBehindAnEarlierGroup(mirror, "frozen", link, holder);
            leader.process().signal("STOP");
            holder.rollback();
            try (Worker successor = Worker.start(leader.manifest())) {
                successor.kill();
                successor.restartOnStateOf(leader);
                mirror.eventually(mirror::assertEqual);

                leader.process().signal("CONT");
                mirror.awaitStop("so term 1 may not");
                mirror.run("INSERT INTO free VALUES (-1, '');");
                Sources.awaitConfirmed(successor);
                mirror.assertEqual();
            }
        }
    }

    /** One group waits for the holder's lock, and a later one has written its rows over another connection. */
    private static Worker blockBehindAnEarlierGroup(Mirror mirror, String schema, DelayingRelay link, Connection holder)
            throws SQLException {
        Worker worker = mirror.start(manifest -> over(link, manifest));
        mirror.apply("""
                CREATE TABLE held (id INT PRIMARY KEY, pad MEDIUMTEXT);
                CREATE TABLE free LIKE held;
                INSERT INTO held VALUES (0, '');
                INSERT INTO free VALUES (0, '');""");
        holder.setAutoCommit(false);
        holder.createStatement().execute("LOCK TABLE " + schema + ".held");
        mirror.run("""
                INSERT INTO held VALUES (1, REPEAT('h', 250000));
                INSERT INTO free VALUES (1, REPEAT('f', 250000));""");
        await("a group that has written ahead")
                .atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> !mirror.target
                        .query("SELECT pid" + WRITERS + " AND state = 'idle in transaction' AND query ~ 'known'")
                        .isEmpty());
        return worker;
    }

    private static DelayingRelay link(Mirror mirror) throws IOException {
        return new DelayingRelay(mirror.target.server().port(), ROUND_TRIP);
    }

    private static Manifest over(DelayingRelay link, Manifest manifest) {
        return manifest.with("sink/postgresql/port", link.port()).with("bufferMiB", 1);
    }

    private static Connection connect(Mirror mirror) throws SQLException {
        return mirror.target.server().connect(mirror.target.database(), PostgresqlServer.USER);
    }

    private static final class Reader implements AutoCloseable {
        final TreeSet<Integer> seen = new TreeSet<>();
        int mostWriters;

        private final Mirror mirror;
        private final Ledger ledger;
        private final Connection connection;
        private final String query;

        Reader(Mirror mirror, String schema, Ledger ledger) throws SQLException {
            this.mirror = mirror;
            this.ledger = ledger;
            this.connection = connect(mirror);
            this.query = Ledger.STATE.formatted(schema) + ", (SELECT count(*)" + WRITERS + ")";
        }

        void watchUntil(int transactions) {
            await("transaction %d, with seed %d".formatted(transactions, SEED))
                    .atMost(Duration.ofSeconds(60))
                    .pollInterval(Duration.ofMillis(15))
                    .failFast(() -> assertThat(mirror.worker().log()).doesNotContain("InternalError"))
                    .until(() -> look() >= transactions);
        }

        /** Returns how many transactions it has seen. */
        int look() throws SQLException {
            try (Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery(query)) {
                row.next();
                int last = Integer.parseInt(row.getString(1).split(" ", 2)[0]);
                assertThat(row.getString(1)).as("with seed %d", SEED).isEqualTo(ledger.after(last));
                seen.add(last);
                assertThat(last).isEqualTo(seen.last());
                mostWriters = Math.max(mostWriters, row.getInt(2));
                return last;
            }
        }

        @Override
        public void close() throws SQLException {
            connection.close();
        }
    }
}
