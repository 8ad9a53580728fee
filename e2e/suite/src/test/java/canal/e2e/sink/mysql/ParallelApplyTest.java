package canal.e2e.sink.mysql;

import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.mysql.Targets.awaitRows;
import static canal.e2e.sink.mysql.Targets.awaitStop;
import static canal.e2e.sink.mysql.Targets.awaitThat;
import static canal.e2e.sink.mysql.Targets.rows;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.DelayingRelay;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Several connections, and rows that are regrouped and folded, must show nothing that one statement a row would not. */
@Tag("server")
class ParallelApplyTest {
    private static final long SEED = Long.getLong("canal.seed", 1);
    private static final int BACKLOG = 1500;

    /** Long enough for COMMIT to go behind guards, and short enough for several connections. */
    private static final Duration LINK = Duration.ofMillis(3);

    private static final String LOCKING =
            "SELECT COUNT(*) FROM information_schema.INNODB_TRX WHERE trx_rows_modified > 0";

    private final MysqlServer source = MysqlServer.shared(Flavor.MARIADB_10_11);

    @Test
    void aReaderSeesOnlyPrefixesOfWholeTransactionsThroughKills() {
        tangle(Flavor.MYSQL_8_4, SEED, 1);
    }

    @ParameterizedTest
    @Tag("long")
    @EnumSource(names = {"MYSQL_5_7", "MYSQL_8_4", "MARIADB_10_11"})
    void aReaderSeesOnlyPrefixesOnEachServer(Flavor flavor) {
        tangle(flavor, SEED + flavor.name().hashCode(), 2);
    }

    @Test
    void overALongLinkGroupsWaitTheirTurnStopAtARefusedRowAndAreFenced() throws IOException, SQLException {
        waitStopAndFence(Flavor.MYSQL_8_4);
    }

    @ParameterizedTest
    @Tag("long")
    @EnumSource(names = {"MYSQL_5_7", "MARIADB_10_11"})
    void waitStopAndFence(Flavor flavor) throws IOException, SQLException {
        String schema = "turns_" + flavor.name().toLowerCase(Locale.ROOT);
        try (MysqlServer target = MysqlServer.start(flavor);
                var link = new DelayingRelay(target.port(), LINK)) {
            Manifest manifest = Targets.copying(source, target, List.of(schema)).with("sink/mysql/port", link.port());
            try (Worker worker = Worker.streaming(manifest);
                    Worker successor = Worker.start(manifest)) {
                successor.kill();
                var backlog = new Backlog(schema, target, worker);

                try (var _ = backlog.holding(1)) {
                    backlog.release(1);
                    awaitThat(
                            worker,
                            "a later group to end",
                            () -> count(target, "Com_rollback") > 0
                                    || !backlog.applied(1).equals("0 0"));
                    assertThat(backlog.applied(1))
                            .as("behind a group that waits")
                            .isEqualTo("0 0");
                }
                awaitRows(worker, target, backlog.query(1), BACKLOG + " " + BACKLOG);

                int refused = BACKLOG - 100;
                target.execute("DELETE FROM copy_%s.t WHERE id = %d".formatted(schema, refused));
                backlog.release(2);
                assertThat(awaitStop(worker, "ChangeNotApplied")).contains("row 1 of");
                assertThat(backlog.applied(2)).isEqualTo((refused - 1) + " " + (refused - 1));
                target.execute("INSERT INTO copy_%s.t VALUES (%d, 1)".formatted(schema, refused));
                awaitConfirmed(worker, source);
                assertThat(backlog.applied(2)).isEqualTo(BACKLOG + " " + BACKLOG);

                try (var _ = backlog.holding(BACKLOG)) {
                    backlog.release(3);
                    awaitThat(
                            worker,
                            "all groups but the last",
                            () -> !backlog.applied(3).equals("0 0")
                                    && target.value(LOCKING + " AND trx_state = 'LOCK WAIT'")
                                            .equals("1"));
                    worker.process().signal("STOP");
                }
                successor.restartOnStateOf(worker);
                successor.awaitStreaming();
                awaitRows(successor, target, backlog.query(3), BACKLOG + " " + BACKLOG);
                assertThat(successor.log()).doesNotContain("holds a lock");
                worker.process().signal("CONT");
                awaitStop(worker, "LeadershipLost");
                assertThat(rows(target, "SELECT COUNT(*) FROM copy_" + schema + ".log"))
                        .containsExactly(Integer.toString(3 * BACKLOG + 1));
            }
        }
    }

    @Test
    @Tag("long")
    void aRefusedRowOfALaterGroupBecomesOneDeadLetterAndAnAccountWithFewConnectionsGetsOn() throws SQLException {
        try (MysqlServer target = MysqlServer.start(Flavor.MYSQL_8_4)) {
            target.execute(
                    "CREATE USER few IDENTIFIED BY '" + MysqlServer.ADMIN_PASSWORD + "' WITH MAX_USER_CONNECTIONS 2",
                    "GRANT ALL ON *.* TO few");
            try (Worker worker = Worker.streaming(Targets.copying(source, target, List.of("few"))
                    .with("sink/mysql/username", "few")
                    .with("sink/mysql/deadLetters", Map.of()))) {
                var backlog = new Backlog("few", target, worker);
                backlog.release(1);
                awaitRows(worker, target, backlog.query(1), BACKLOG + " " + BACKLOG);
                assertThat(worker.log()).contains("fewer connections").doesNotContain("SinkFailed");

                target.execute("ALTER TABLE copy_few.t ADD CHECK (id <> 1400 OR round < 2)");
                backlog.release(2);
                awaitRows(worker, target, backlog.query(2), BACKLOG - 1 + " " + BACKLOG);
                assertThat(rows(target, "SELECT COUNT(*) FROM canal_operator.dead_letters"))
                        .containsExactly("1");
            }
        }
    }

    private void tangle(Flavor flavor, long seed, int kills) {
        String schema = "tangle_" + Long.toHexString(seed);
        var writes = new TangledWrites(seed);
        try (MysqlServer target =
                        MysqlServer.start(MysqlOptions.of(flavor).withFlags("--general-log", "--log-output=TABLE"));
                Worker worker = Worker.streaming(Targets.copying(source, target, List.of(schema)))) {
            source.execute(Stream.concat(
                            Stream.of("CREATE DATABASE " + schema, "USE " + schema),
                            TangledWrites.definitions().stream())
                    .toArray(String[]::new));
            awaitConfirmed(worker, source);
            var done = new AtomicBoolean();
            var seen = new AtomicInteger();
            CompletableFuture<Void> reader =
                    CompletableFuture.runAsync(() -> watch(target, Targets.copyOf(schema), seen, done));
            try {
                whileFrozen(worker, schema, writes.calm(2 * BACKLOG));
                awaitThat(worker, "the calm ones", () -> seen.get() == writes.transactions() || reader.isDone());
                // The target's locks and the serial retry make up for a dependency that is missed, at a price.
                assertThat(count(target, "Innodb_row_lock_waits"))
                        .as("waits among our own connections")
                        .isZero();

                int calm = writes.transactions();
                whileFrozen(worker, schema, writes.next((kills + 1) * BACKLOG));
                for (int kill = 0; kill < kills; kill++) {
                    int awaited = calm + kill * BACKLOG + BACKLOG / 4;
                    awaitThat(worker, "transaction " + awaited, () -> seen.get() >= awaited || reader.isDone());
                    worker.kill();
                    worker.restart();
                }
                awaitThat(worker, "the last one", () -> seen.get() == writes.transactions() || reader.isDone());
            } finally {
                done.set(true);
            }
            reader.join();

            for (String table : TangledWrites.TABLES) {
                assertThat(rows(target, "SELECT * FROM copy_" + schema + "." + table).stream()
                                .sorted())
                        .as("%s, with the seed %d", table, seed)
                        .containsExactlyElementsOf(rows(source, "SELECT * FROM " + schema + "." + table).stream()
                                .sorted()
                                .toList());
            }
            // A wrong order that the target refuses is made good row by row, and would show only here.
            assertThat(count(target, "Com_commit")).isLessThan(writes.transactions() / 30);
            assertThat(target.rows("""
                    SELECT DISTINCT thread_id FROM mysql.general_log WHERE argument = 'COMMIT' AND thread_id IN (
                        SELECT thread_id FROM mysql.general_log WHERE argument LIKE 'INSERT INTO %journal%')"""))
                    .as("connections that have committed, in %d runs", kills + 1)
                    .hasSizeGreaterThan(kills + 1);
        }
    }

    /** Gives the worker a backlog. */
    private void whileFrozen(Worker worker, String schema, String script) {
        worker.process().signal("STOP");
        source.execute("USE " + schema, script);
        worker.process().signal("CONT");
    }

    private static void watch(MysqlServer target, String schema, AtomicInteger seen, AtomicBoolean done) {
        try (Connection connection = target.connect();
                Statement statement = connection.createStatement()) {
            while (!done.get()) {
                try (ResultSet row = statement.executeQuery(TangledWrites.PREFIX.formatted(schema))) {
                    row.next();
                    int last = row.getInt(1);
                    assertThat(row.getBoolean(2))
                            .as("whether just the first %d transactions are there", last)
                            .isTrue();
                    assertThat(last).isGreaterThanOrEqualTo(seen.getAndSet(last));
                }
                Thread.sleep(3);
            }
        } catch (SQLException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static long count(MysqlServer server, String counter) {
        return Long.parseLong(server.rows("SHOW GLOBAL STATUS LIKE '" + counter + "'")
                .getFirst()
                .get(1));
    }

    private static Connection holding(MysqlServer target, String query) throws SQLException {
        Connection connection = target.connect();
        connection.setAutoCommit(false);
        connection.createStatement().execute(query);
        return connection;
    }

    /** Rounds of transactions that depend on no other of their round, and that reach the sink as one batch. */
    private final class Backlog {
        private final String schema;
        private final MysqlServer target;
        private final Worker worker;

        Backlog(String schema, MysqlServer target, Worker worker) {
            this.schema = schema;
            this.target = target;
            this.worker = worker;
            source.execute(
                    "CREATE DATABASE " + schema,
                    "USE " + schema,
                    "CREATE TABLE t (id INT PRIMARY KEY, round INT)",
                    "CREATE TABLE log (id INT PRIMARY KEY)",
                    "CREATE TABLE gate (round INT)",
                    "INSERT INTO t SELECT seq, 0 FROM seq_1_to_" + 10 * BACKLOG,
                    "INSERT INTO log VALUES (0)",
                    "INSERT INTO gate VALUES (0)");
            awaitConfirmed(worker, source);
        }

        Connection holding(int id) throws SQLException {
            return ParallelApplyTest.holding(
                    target, "SELECT * FROM copy_%s.t WHERE id = %d FOR UPDATE".formatted(schema, id));
        }

        /** The sink waits at a gate until the worker has read the whole round. */
        void release(int round) throws SQLException {
            try (var _ = ParallelApplyTest.holding(target, "SELECT * FROM copy_%s.gate FOR UPDATE".formatted(schema))) {
                source.execute("UPDATE %s.gate SET round = %d".formatted(schema, round));
                awaitThat(
                        worker,
                        "the gate",
                        () -> !target.rows(
                                        "SELECT 1 FROM information_schema.PROCESSLIST WHERE INFO LIKE 'UPDATE %gate%'")
                                .isEmpty());
                source.execute(
                        "USE " + schema,
                        IntStream.rangeClosed(1, BACKLOG)
                                .mapToObj(id ->
                                        "BEGIN; UPDATE t SET round = %d WHERE id = %d; INSERT INTO log VALUES (%d); COMMIT"
                                                .formatted(round, id, round * BACKLOG + id))
                                .collect(joining(";")));
                String end = source.position().file() + ":" + source.position().offset();
                worker.awaitReport("read the round", report -> report.toString().contains(end));
            }
        }

        /** How many of the round's updates have been applied, and the last of them. */
        String query(int round) {
            return "SELECT COUNT(*), COALESCE(MAX(id), 0) FROM copy_%s.t WHERE round = %d".formatted(schema, round);
        }

        String applied(int round) {
            return rows(target, query(round)).getFirst();
        }
    }
}
