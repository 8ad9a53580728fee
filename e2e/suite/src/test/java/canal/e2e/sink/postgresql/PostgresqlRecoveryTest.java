package canal.e2e.sink.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import canal.testbed.PostgresqlServer;
import canal.testbed.Scratch;
import canal.testbed.kubernetes.SelfSigned;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class PostgresqlRecoveryTest {
    private static final String SESSIONS =
            "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'canal-operator'";

    @Test
    void aFrozenLeaderNeitherBlocksItsSuccessorNorWritesAfterIt() throws SQLException {
        try (var mirror = new Mirror("fenced")) {
            Worker leader = mirror.start(manifest -> manifest);
            mirror.apply("CREATE TABLE bag (n INT); INSERT INTO bag VALUES (1);");
            try (Connection holder = mirror.target.server().connect(mirror.target.database(), PostgresqlServer.USER)) {
                holder.setAutoCommit(false);
                holder.createStatement().execute("LOCK TABLE fenced.bag");
                mirror.run("INSERT INTO bag VALUES (2);");
                mirror.eventually(() -> assertThat(mirror.target.query(SESSIONS + " AND wait_event_type = 'Lock'"))
                        .hasSize(1));
                // It is now left with a row written and nothing committed.
                leader.process().signal("STOP");
            }
            try (Worker successor = Worker.start(leader.manifest())) {
                successor.kill();
                successor.restartOnStateOf(leader);
                mirror.eventually(mirror::assertEqual);
                List<String> session = mirror.target.query(SESSIONS);

                leader.process().signal("CONT");
                mirror.awaitStop("so term 1 may not");
                mirror.run("INSERT INTO bag VALUES (3);");
                Sources.awaitConfirmed(successor);
                mirror.assertEqual();
                assertThat(mirror.target.query(SESSIONS)).containsAll(session);

                mirror.target.execute("UPDATE canal_operator.bookmarks SET epoch = 9");
                mirror.run("INSERT INTO bag VALUES (4);");
                Sources.awaitProblem(successor, "LeadershipLost");
                assertThat(mirror.target.query("SELECT n FROM fenced.bag ORDER BY n"))
                        .containsExactly("1", "2", "3");

                mirror.target.execute("DELETE FROM canal_operator.bookmarks");
                Sources.awaitProblem(successor, "TargetBehind");
            }
        }
    }

    /** Its wide rows take more than the heap, and so would its narrow ones if all were folded at once. */
    @Test
    @Tag("long")
    void aHugeTransactionAppearsWholeAndOnceInBoundedMemoryThroughAKill() {
        try (var mirror = new Mirror("huge")) {
            mirror.run(
                    "CREATE TABLE t (id INT PRIMARY KEY, n INT, pad TEXT); CREATE TABLE narrow (id INT PRIMARY KEY);");
            mirror.target.execute("CREATE SCHEMA huge; CREATE TABLE huge.t (id int PRIMARY KEY, n int, pad text)");
            try (Worker worker = Worker.start(mirror.manifest(), "-Xmx128m")) {
                worker.awaitStreaming();
                mirror.run("""
                        SET binlog_row_image = MINIMAL;
                        BEGIN;
                        INSERT INTO t SELECT n, 0, REPEAT('p', 1500) FROM %s;
                        INSERT INTO narrow SELECT n FROM %s;
                        UPDATE t SET n = 1;
                        DELETE FROM narrow WHERE id > 0;
                        COMMIT;
                        CREATE TABLE large (id INT PRIMARY KEY, body LONGBLOB);
                        INSERT INTO large VALUES (1, '');
                        UPDATE large SET body = REPEAT('0123456789abcdef', 1114112);""".formatted(Copies.numbers(100_000), Copies.numbers(500_000)));
                var seen = new HashSet<String>();
                Runnable look = () -> seen.addAll(mirror.target.query("SELECT count(*), sum(n) FROM huge.t"));
                worker.awaitReport("be halfway", _ -> {
                    look.run();
                    return mirror.target
                            .query("SELECT pg_relation_size('huge.t') > 20000000")
                            .contains("t");
                });
                worker.kill();
                worker.restart();
                worker.awaitReport("come to the end", report -> {
                    look.run();
                    return Sources.hasConfirmed(report, Sources.MYSQL.position());
                });
                look.run();
                assertThat(seen).containsExactlyInAnyOrder("0 null", "100000 100000");
                assertThat(mirror.target.query("SELECT id FROM huge.narrow")).containsExactly("0");
                assertThat(mirror.target.query("SELECT md5(body) FROM huge.large"))
                        .containsExactly(Sources.MYSQL.value("SELECT MD5(body) FROM huge.large"));
                assertThat(worker.log()).doesNotContain("OutOfMemory", "TooLarge");
            } finally {
                Sources.MYSQL.execute("DROP DATABASE huge");
            }
        }
    }

    @Test
    void checkNamesWhatIsWrongWithTheLoginTheGrantsAndTheTables() {
        try (var mirror = new Mirror("checked");
                var folder = new Scratch("stranger")) {
            PostgresqlServer server = mirror.target.server();
            mirror.run("CREATE TABLE t (id INT PRIMARY KEY, n INT); CREATE TABLE missing (id INT PRIMARY KEY);");
            SelfSigned.in(folder, "stranger");
            Manifest plain = mirror.manifest();
            Manifest verified = plain.withSecret(
                            "ca", Map.of("ca.crt", server.certificate(), "other.crt", folder.read("stranger.crt")))
                    .with(
                            "sink/postgresql/tls",
                            Map.of("mode", "VerifyIdentity", "caSecretRef", Map.of("name", "ca", "key", "ca.crt")));
            Cli.Result good = Cli.check(verified.with("sink/postgresql/username", PostgresqlServer.CERTIFICATE_USER)
                    .with("sink/postgresql/tls/clientCertificateSecretRef", Map.of("name", "client"))
                    .withSecret(
                            "client", Map.of("tls.crt", server.clientCertificate(), "tls.key", server.clientKey())));
            assertThat(good.out()).contains("has 0 of the 2 tables");
            assertThat(good.code()).isZero();

            assertThat(failure(verified.with("sink/postgresql/tls/caSecretRef/key", "other.crt")))
                    .contains("Check tls.mode");
            assertThat(failure(verified.with("sink/postgresql/host", "localhost")))
                    .contains("as the server's certificate has it");
            assertThat(failure(plain.withSecret("target", Map.of("password", "wrong-secret"))))
                    .contains("password authentication failed")
                    .doesNotContain("wrong-secret");

            String database = mirror.target.database();
            server.executeIn(
                    database,
                    "ALTER DATABASE " + database + " OWNER TO postgres",
                    "CREATE SCHEMA checked",
                    "CREATE TABLE checked.t (id int, own int NOT NULL)");
            assertThat(failure(plain))
                    .contains(
                            "GRANT CREATE ON DATABASE",
                            "GRANT USAGE, CREATE ON SCHEMA \"checked\"",
                            "GRANT SELECT, INSERT, UPDATE, DELETE ON \"checked\".\"t\"",
                            "checked.t has no column n",
                            "own of checked.t is NOT NULL",
                            "does not own checked.t");
        }
    }

    private static String failure(Manifest manifest) {
        Cli.Result result = Cli.check(manifest);
        assertThat(result.code()).as(result::toString).isOne();
        return result.out();
    }
}
