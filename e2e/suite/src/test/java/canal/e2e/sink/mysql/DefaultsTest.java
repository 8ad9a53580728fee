package canal.e2e.sink.mysql;

import static canal.e2e.sink.mysql.Targets.awaitStop;
import static canal.e2e.sink.mysql.Targets.remedyIn;
import static canal.e2e.sink.mysql.Targets.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One worker with default settings and the fewest grants. The target's tables are made by hand, with no foreign key. */
@Tag("server")
@Tag("slow")
class DefaultsTest {
    private static final MysqlServer SERVER = MysqlServer.shared(Flavor.MYSQL_8_4);
    private static final AtomicInteger MARKS = new AtomicInteger();

    private static Worker worker;

    @BeforeAll
    static void start() {
        SERVER.execute(
                "CREATE DATABASE usual",
                "CREATE DATABASE copy_usual",
                "CREATE DATABASE usual_audit",
                "CREATE USER usual IDENTIFIED BY 'usual-secret'",
                "GRANT SELECT, INSERT, UPDATE, DELETE ON copy_usual.* TO usual",
                "GRANT CREATE, SELECT, INSERT, UPDATE ON usual_marks.* TO usual");
        create("mark", "n INT PRIMARY KEY");
        worker = Worker.streaming(Targets.into(SERVER, Manifest.of("orders", SERVER))
                .including("usual\\..*")
                .with("tables/exclude", List.of("usual\\.other_.*"))
                .with(
                        "sink/mysql/rename",
                        List.of(
                                Map.of("from", "usual", "to", "copy_usual"),
                                Map.of("from", "usual.shard", "to", "copy_usual.merged")))
                .with("sink/mysql/username", "usual")
                .with("sink/mysql/bookmarkTable", "usual_marks.bookmarks")
                .withSecret("target", Map.of("password", "usual-secret")));
    }

    @AfterAll
    static void stop() {
        worker.close();
    }

    @Test
    void cascadesStartAtATableThatIsNotCapturedAndPassThroughOneWhoseKeyTheyCanTell() {
        run(
                "CREATE TABLE other_tenant (id INT PRIMARY KEY)",
                "CREATE TABLE other_team (tenant INT, id INT, PRIMARY KEY (tenant, id), FOREIGN KEY (tenant) REFERENCES other_tenant (id) ON DELETE CASCADE ON UPDATE CASCADE)");
        create("member", "id INT PRIMARY KEY, tenant INT, team INT");
        create("badge", "member INT, n INT");
        run(
                "ALTER TABLE member ADD FOREIGN KEY (tenant, team) REFERENCES other_team (tenant, id) ON DELETE CASCADE ON UPDATE CASCADE",
                "ALTER TABLE badge ADD FOREIGN KEY (member) REFERENCES member (id) ON DELETE SET NULL",
                "INSERT INTO other_tenant VALUES (1), (2), (3), (4)",
                "INSERT INTO other_team VALUES (1, 1), (2, 1), (3, 1), (4, 1)",
                "INSERT INTO member VALUES (1, 1, 1), (2, 1, NULL), (3, 2, 1), (4, 3, 1), (5, 4, 1)",
                "INSERT INTO badge VALUES (1, 1), (2, 2), (3, 3), (5, 5)",
                "DELETE FROM other_tenant WHERE id = 1",
                "UPDATE other_tenant SET id = 20 WHERE id = 2",
                "DELETE FROM other_team WHERE tenant = 4",
                "SET foreign_key_checks = 0",
                "DELETE FROM other_tenant WHERE id = 3");

        awaitEqual("member", "badge");
        assertThat(contents("copy_usual.member")).containsExactly("2 1 null", "3 20 1", "4 3 1");
    }

    @Test
    void aCascadeThatTheLogCannotTellStopsBeforeItsTransaction() {
        create("top", "id INT PRIMARY KEY");
        create("bottom", "id INT PRIMARY KEY, middle INT");
        run(
                "CREATE TABLE other_middle (id INT PRIMARY KEY, top INT, FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE)",
                "ALTER TABLE bottom ADD FOREIGN KEY (middle) REFERENCES other_middle (id) ON DELETE CASCADE",
                "INSERT INTO top VALUES (1)",
                "INSERT INTO other_middle VALUES (7, 1)",
                "INSERT INTO bottom VALUES (1, 7)",
                "DELETE FROM top");

        String message = awaitStop(worker, "usual.other_middle is not captured");
        assertThat(contents("copy_usual.top")).containsExactly("1");

        SERVER.execute("DELETE FROM copy_usual.bottom", remedyIn(message));
        awaitEqual("top", "bottom");
    }

    @Test
    void whatAMinimalImageLacksIsReadFromTheTargetOrStopsTheStream() {
        create("owner", "id INT PRIMARY KEY, code VARCHAR(9) UNIQUE, n INT");
        create(
                "pet",
                "id INT PRIMARY KEY, owner VARCHAR(9), vet INT, seen TIMESTAMP(6) NULL ON UPDATE CURRENT_TIMESTAMP(6)");
        run(
                "CREATE TABLE other_vet (id INT PRIMARY KEY, code INT UNIQUE)",
                "ALTER TABLE pet ADD FOREIGN KEY (owner) REFERENCES owner (code) ON DELETE CASCADE ON UPDATE SET NULL",
                "ALTER TABLE pet ADD FOREIGN KEY (vet) REFERENCES other_vet (code) ON DELETE SET NULL",
                "SET binlog_row_image = MINIMAL",
                "INSERT INTO owner VALUES (1, 'a', 0), (2, 'b', 0), (3, 'c', 0)",
                "INSERT INTO other_vet VALUES (1, 1)",
                "INSERT INTO pet VALUES (1, 'a', NULL, NULL), (2, 'b', NULL, NULL), (3, 'c', NULL, NULL)",
                "DELETE FROM owner WHERE id = 1",
                "UPDATE owner SET code = 'B' WHERE id = 2",
                "UPDATE owner SET code = 'c', n = 1 WHERE id = 3");
        awaitEqual("owner", "pet");

        run("SET binlog_row_image = MINIMAL", "DELETE FROM other_vet");
        SERVER.execute(remedyIn(awaitStop(worker, "binlog_row_image=FULL")));
        awaitEqual("pet");
    }

    @Test
    void truncateIsAppliedWithNoRightToDrop() {
        create("emptied", "id INT PRIMARY KEY");
        run("INSERT INTO emptied VALUES (1), (2)", "TRUNCATE emptied", "INSERT INTO emptied VALUES (2)");

        awaitEqual("emptied");
    }

    @Test
    void truncateStopsOnceAnotherTableFeedsTheSameTarget() {
        SERVER.execute("CREATE TABLE copy_usual.merged (id INT PRIMARY KEY)");
        run(
                "CREATE TABLE shard (id INT PRIMARY KEY)",
                "INSERT INTO shard VALUES (1)",
                "TRUNCATE shard",
                "CREATE TABLE merged LIKE shard",
                "INSERT INTO merged VALUES (2)",
                "INSERT INTO shard VALUES (3)",
                "TRUNCATE shard");

        String message = awaitStop(worker, "rows of another source table");
        assertThat(contents("copy_usual.merged")).containsExactly("2", "3");

        SERVER.execute("DELETE FROM copy_usual.merged WHERE id = 3", remedyIn(message));
        awaitEqual("merged");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cut      | ALTER TABLE cut TRUNCATE PARTITION p0
            lopped   | ALTER TABLE lopped DROP PARTITION p0
            dropped  | DROP TABLE dropped
            renamed  | RENAME TABLE renamed TO other_renamed
            stamped  | ALTER TABLE stamped ADD made DATETIME DEFAULT CURRENT_TIMESTAMP
            numbered | ALTER TABLE numbered ADD n INT AUTO_INCREMENT, ADD KEY (n)
            """)
    void skippedDdlThatChangesRowsStopsUntilNoneAreAtStake(String table, String ddl) {
        create(table, "id INT");
        run(
                "ALTER TABLE " + table
                        + " PARTITION BY RANGE (id) (PARTITION p0 VALUES LESS THAN (5), PARTITION p1 VALUES LESS THAN (9))",
                "INSERT INTO " + table + " VALUES (1)",
                ddl);

        assertThat(awaitStop(worker, table)).contains("by hand");
        assertThat(contents("copy_usual." + table)).containsExactly("1");

        SERVER.execute("DELETE FROM copy_usual." + table);
        awaitEqual();
    }

    @Test
    void labelsGoByTheirTextAlsoAfterTheTargetIsAltered() {
        create("labelled", "e ENUM('a', 'it''s', '1'), s SET('x', 'y', 'z'), word ENUM('p', 'q')");
        run("INSERT INTO labelled VALUES ('a', 'x', 'p')");
        awaitEqual("labelled");
        SERVER.execute(
                "ALTER TABLE copy_usual.labelled MODIFY e ENUM('1', 'a'), MODIFY s SET('y', 'w', 'x'), MODIFY word CHAR(1)");

        run(
                "INSERT INTO labelled VALUES ('1', 'y', 'q')",
                "UPDATE labelled SET s = '' WHERE e = 'a'",
                "INSERT INTO labelled VALUES ('it''s', 'x', 'p')");

        awaitStop(worker, "its column e lacks a label");
        SERVER.execute("ALTER TABLE copy_usual.labelled MODIFY e ENUM('it''s', '1', 'a')");
        awaitEqual("labelled");
    }

    @Test
    void aKeylessRowIsFoundByItsVeryValue() {
        create("alike", "word VARCHAR(9) COLLATE utf8mb4_general_ci, doc JSON, d DOUBLE");
        run(
                "INSERT INTO alike VALUES ('a', NULL, 1), ('A', NULL, 1), ('a ', NULL, 1), (NULL, '[1]', 1), (NULL, '[1.0]', 1), (NULL, NULL, 0), (NULL, NULL, -0e0)",
                "UPDATE alike SET d = 2 WHERE HEX(word) = '41' OR CAST(doc AS CHAR) = '[1.0]'",
                "DELETE FROM alike WHERE HEX(word) = '6120' OR ATAN2(d, -1) < 0");

        awaitEqual("alike");
        assertThat(contents("copy_usual.alike")).hasSize(5);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            cents  | DECIMAL(9, 3) | DECIMAL(9, 2) | 1.25                    | 1.255
            moment | DATETIME(3)   | DATETIME      | '2024-01-01 00:00:01'   | '2024-01-01 00:00:01.5'
            ratio  | DOUBLE        | FLOAT         | 0.5                     | 0.123456789
            spaced | VARCHAR(9)    | VARCHAR(2)    | 'a '                    | 'a   '
            """)
    void aValueThatWouldBeRoundedOrCutStopsTheStream(
            String table, String wide, String narrow, String fitting, String other) {
        create(table, "v " + wide);
        SERVER.execute("ALTER TABLE copy_usual." + table + " MODIFY v " + narrow);
        run("INSERT INTO " + table + " VALUES (" + fitting + ")", "INSERT INTO " + table + " VALUES (" + other + ")");

        assertThat(awaitStop(worker, "copy_usual." + table)).contains("would round or cut");
        assertThat(contents("copy_usual." + table)).hasSize(1);

        SERVER.execute("ALTER TABLE copy_usual." + table + " MODIFY v " + wide);
        awaitEqual(table);
    }

    @Test
    void aNullNeverBecomesTheNextId() {
        create("counted", "n INT UNIQUE");
        SERVER.execute("ALTER TABLE copy_usual.counted MODIFY n INT AUTO_INCREMENT");
        run("INSERT INTO counted VALUES (NULL)");

        awaitStop(worker, "in the place of a null");

        SERVER.execute("ALTER TABLE copy_usual.counted MODIFY n INT NULL");
        awaitEqual("counted");
    }

    @Test
    void aTriggerThatWouldRepeatRowsIsRefusedEvenIfTheAccountCannotSeeIt() {
        create("sale", "id INT PRIMARY KEY, n INT");
        create("journal", "id INT");
        String trigger =
                "CREATE TRIGGER %s.noted AFTER INSERT ON %1$s.sale FOR EACH ROW INSERT INTO journal VALUES (NEW.id)";
        SERVER.execute(trigger.formatted("usual"), trigger.formatted("copy_usual"));
        run("INSERT INTO sale VALUES (1, 1)");

        assertThat(awaitStop(worker, "hides it")).contains("copy_usual.sale");
        SERVER.execute(
                "GRANT TRIGGER ON copy_usual.sale TO usual",
                "GRANT TRIGGER ON copy_usual.journal TO usual",
                "GRANT TRIGGER ON copy_usual.mark TO usual");
        awaitStop(worker, "trigger noted on copy_usual.sale, which writes to copy_usual.journal");
        SERVER.execute(
                "CREATE TRIGGER copy_usual.raised BEFORE INSERT ON copy_usual.sale FOR EACH ROW SET NEW.n = NEW.n + 1",
                "DROP TRIGGER copy_usual.noted");
        awaitStop(worker, "sets the column n");
        assertThat(contents("copy_usual.journal")).isEmpty();

        SERVER.execute(
                "CREATE TABLE usual_audit.seen (id INT)",
                "CREATE TRIGGER copy_usual.audited AFTER INSERT ON copy_usual.sale FOR EACH ROW INSERT INTO usual_audit.seen VALUES (NEW.id)",
                "DROP TRIGGER copy_usual.raised");
        awaitEqual("sale", "journal");
        assertThat(contents("usual_audit.seen")).containsExactly("1");
    }

    @Test
    void aRowThatDoesNotApplyIsNamedWithoutItsValuesAndABackfillRepairsIt() {
        create("person", "email VARCHAR(30) PRIMARY KEY, phone VARCHAR(30) UNIQUE, n INT");
        run(
                "INSERT INTO person VALUES ('ann@private', 'one-private', 0), ('bob@private', 'two-private', 0), ('cy@private', NULL, 0)");
        awaitEqual("person");
        SERVER.execute(
                "DELETE FROM copy_usual.person WHERE phone IS NULL",
                "UPDATE copy_usual.person SET phone = 'new-private' WHERE email LIKE 'bob%'");
        run("UPDATE person SET phone = 'new-private' WHERE email LIKE 'ann%'", "UPDATE person SET n = 1");

        assertThat(awaitStop(worker, "error 1062"))
                .contains("row 1 of the event", "person.phone", "backfill of usual.person");
        assertThat(worker.report().orElseThrow().toString()).doesNotContain("private");
        assertThat(worker.log()).contains("copy_usual.person (email='ann@private')");

        worker.restart(Copies.backfill(worker.manifest(), "repair", "usual\\.person"));
        Copies.awaitComplete(worker);
        awaitEqual("person");
    }

    @Tag("long")
    @Test
    void aWaitForALockIsLogged() throws SQLException {
        create("held", "id INT");
        try (Connection holder = SERVER.connect();
                Statement statement = holder.createStatement()) {
            statement.execute("LOCK TABLES copy_usual.held READ");
            run("INSERT INTO held VALUES (1)");

            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(
                            () -> assertThat(worker.log()).contains("with changes to usual.held", "holds a lock"));
        }
        awaitEqual("held");
    }

    private static void create(String table, String columns) {
        SERVER.execute(
                "CREATE TABLE copy_usual.%s (%s)".formatted(table, columns),
                "CREATE TABLE usual.%s (%s)".formatted(table, columns));
    }

    private static void run(String... statements) {
        SERVER.execute("USE usual; " + String.join("; ", statements));
    }

    /** Waits for the stream to pass all that has been written. */
    private static void awaitEqual(String... tables) {
        int mark = MARKS.incrementAndGet();
        run("INSERT INTO mark VALUES (" + mark + ")");
        await().atMost(Duration.ofSeconds(40))
                .untilAsserted(() ->
                        assertThat(contents("copy_usual.mark")).as(worker::log).contains(Integer.toString(mark)));
        worker.awaitStreaming();
        for (String table : tables) {
            assertThat(contents("copy_usual." + table)).as(table).isEqualTo(contents("usual." + table));
        }
    }

    private static List<String> contents(String table) {
        return rows(SERVER, "SELECT * FROM " + table).stream().sorted().toList();
    }
}
