package canal.e2e.sink.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What somebody may do to the target, and no error of the server's would reveal. */
@Tag("server")
class PostgresqlLossTest {
    @Test
    void aTableThatHasHeldRowsIsNotCreatedAgainEmpty() {
        try (var mirror = new Mirror("vanished")) {
            Worker worker = mirror.start(manifest -> manifest);
            mirror.apply("""
                    CREATE TABLE old (id INT PRIMARY KEY);
                    CREATE TABLE unused LIKE old;
                    CREATE TABLE emptied LIKE old;
                    CREATE TABLE remade LIKE old;
                    INSERT INTO old VALUES (1);
                    INSERT INTO emptied VALUES (1);
                    INSERT INTO remade VALUES (1);
                    RENAME TABLE old TO t;""");
            mirror.target.execute("DROP TABLE vanished.t, vanished.unused, vanished.emptied, vanished.remade");
            mirror.run("""
                    INSERT INTO unused VALUES (1);
                    TRUNCATE emptied;
                    INSERT INTO emptied VALUES (2);
                    DROP TABLE remade;
                    CREATE TABLE remade LIKE t;
                    CREATE TABLE old LIKE t;
                    INSERT INTO old VALUES (3);
                    INSERT INTO t VALUES (2);""");
            String message = mirror.awaitStop("It has held rows");
            assertThat(message).contains("no table vanished.t.", "add a backfill");
            assertThat(mirror.target.query("SELECT tablename FROM pg_tables WHERE schemaname = 'vanished'"))
                    .containsExactlyInAnyOrder("unused", "emptied", "remade", "old");

            mirror.followRemedy(message);
            worker.restart(Copies.backfill(worker.manifest(), "again", "vanished\\.t"));
            Copies.awaitComplete(worker);
            mirror.assertEqual();
        }
    }

    @Test
    @Tag("long")
    void aTableThatWasFilledBeforeTheRecordBeganStopsACascadeAndAnAlter() {
        try (var mirror = new Mirror("unrecorded")) {
            Worker worker = mirror.start(manifest -> manifest);
            mirror.apply("""
                    CREATE TABLE parent (id INT PRIMARY KEY);
                    CREATE TABLE child (parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
                    INSERT INTO parent VALUES (1), (2);
                    INSERT INTO child VALUES (1), (2);""");
            worker.kill();
            mirror.target.execute("DROP TABLE canal_operator.bookmarks_filled");
            worker.restart();
            mirror.apply("INSERT INTO parent VALUES (3);");
            for (String statement : new String[] {"DELETE FROM parent WHERE id = 1;", "ALTER TABLE child ADD n INT;"}) {
                mirror.target.execute("ALTER TABLE unrecorded.child RENAME TO away");
                mirror.run(statement);
                mirror.awaitStop("no table unrecorded.child");
                if (statement.startsWith("ALTER")) {
                    assertThat(Cli.check(worker.manifest()).out()).contains("unrecorded.child is missing");
                }
                mirror.target.execute("ALTER TABLE unrecorded.away RENAME TO child");
                mirror.awaitRecovery();
            }
            mirror.assertEqual();
        }
    }

    @Test
    @Tag("long")
    void aTableThatWouldLoseOrChangeARowWithoutAnErrorStopsTheStream() {
        try (var mirror = new Mirror("quietly")) {
            mirror.target.execute("""
                    CREATE SCHEMA quietly;
                    CREATE UNLOGGED TABLE quietly.t (id int PRIMARY KEY, total numeric(9,3), label name,
                                                     durable text DEFAULT current_setting('synchronous_commit'));
                    ALTER DATABASE %s SET synchronous_commit = off""".formatted(mirror.target.database()));
            Worker worker = mirror.start(manifest -> manifest);
            mirror.run("CREATE TABLE t (id INT PRIMARY KEY, total DECIMAL(9,3), label TEXT);");
            mirror.awaitStop("it is UNLOGGED");
            mirror.target.execute("ALTER TABLE quietly.t SET LOGGED");
            mirror.awaitRecovery();
            mirror.apply("INSERT INTO t VALUES (1, 1.250, 'one');");
            assertThat(mirror.target.query("SELECT durable FROM quietly.t")).containsExactly("local");
            assertThat(mirror.target.query("SELECT b.xmin = t.xmin FROM canal_operator.bookmarks b, quietly.t"))
                    .as("whether the row and the bookmark have one transaction")
                    .containsExactly("t");
            String early = mirror.target
                    .query("SELECT bookmark FROM canal_operator.bookmarks")
                    .getFirst();

            mirror.target.execute("ALTER TABLE quietly.t ALTER total TYPE numeric(9,2)");
            mirror.run("INSERT INTO t VALUES (2, 1.255, '');");
            mirror.awaitStop("numeric(9,2) would round");
            mirror.target.execute("ALTER TABLE quietly.t ALTER total TYPE numeric(9,3)");
            mirror.run("UPDATE t SET label = REPEAT('n', 64);");
            mirror.awaitStop("name would round or cut");
            mirror.target.execute("ALTER TABLE quietly.t ALTER label TYPE text");
            mirror.awaitRecovery();
            mirror.assertEqual();

            mirror.target.execute("UPDATE canal_operator.bookmarks SET bookmark = $$" + early + "$$");
            mirror.run("INSERT INTO t VALUES (3, 0, '');");
            Sources.awaitProblem(worker, "TargetBehind");
        }
    }

    @Test
    @Tag("long")
    void aCopyDoesNotMergeRowsThatOnlyTheTargetTakesForEqual() {
        try (var mirror = new Mirror("cased")) {
            mirror.target.execute(Ledger.IN_TARGET.formatted("cased") + "; INSERT INTO cased.words VALUES ('a', 1)");
            mirror.run("""
                    CREATE TABLE words (word VARCHAR(9) COLLATE utf8mb4_bin PRIMARY KEY, v INT);
                    INSERT INTO words VALUES ('a', 1), ('A', 2);""");
            try (Worker worker = Worker.start(Copies.initial(mirror.manifest()))) {
                assertThat(Sources.awaitProblem(worker, "ChangeNotApplied")).contains("another row has the same key");
                assertThat(mirror.target.query("SELECT * FROM cased.words")).containsExactly("a 1");
            }
        }
    }
}
