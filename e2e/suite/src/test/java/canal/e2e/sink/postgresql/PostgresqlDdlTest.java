package canal.e2e.sink.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import canal.testbed.SchemaTools;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class PostgresqlDdlTest {
    @Test
    void everydayDdlLeavesTheSameRowsAndTheMappedTypes() {
        try (var mirror = new Mirror("altered")) {
            mirror.start(manifest -> manifest.with("sink/postgresql/zeroDates", "SetNull"));
            mirror.apply("""
                    CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(5), b VARCHAR(50), n SMALLINT, price DECIMAL(5,2), f FLOAT,
                                    bits BIT(3), day DATE, raw BINARY(2), e ENUM('x','y'), s SET('p','q'), doc TEXT, number INT, gone INT);
                    INSERT INTO t VALUES (1, 'a  ', 'b', -5, 1.25, 0.1, 5, '2024-02-29', 'r', 'y', 'p,q', '{"b": 1,"a": 2}', 12, 0),
                                         (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
                    ALTER TABLE t CHANGE a b CHAR(10), CHANGE b a VARCHAR(3), MODIFY id BIGINT UNSIGNED, MODIFY price DECIMAL(9,4),
                        MODIFY f DOUBLE, MODIFY bits BIT(9), MODIFY day DATETIME(3), MODIFY raw BINARY(4), MODIFY e ENUM('z','y'),
                        MODIFY s SET('p','o','q'), MODIFY doc JSON, MODIFY number VARCHAR(9), DROP gone, ADD gone TEXT;
                    SET sql_mode = '', time_zone = '+08:00';
                    ALTER TABLE t MODIFY n INT NOT NULL, ADD word VARCHAR(9) DEFAULT 'it''s\\\\', ADD zero DATE NOT NULL,
                        ADD first ENUM('one','two') NOT NULL, ADD padded BINARY(2) NOT NULL, ADD flag BIT(2) DEFAULT 2,
                        ADD fixed TIMESTAMP NULL DEFAULT '2024-01-01 12:00:00',
                        ADD made DATETIME(6) DEFAULT NOW(6), ADD stamped TIMESTAMP(2) DEFAULT NOW(2), MODIFY day TIMESTAMP(3) NULL;
                    INSERT INTO t (id, n) VALUES (18446744073709551615, 70000);

                    CREATE TABLE rekeyed (a INT NOT NULL, b INT NOT NULL, UNIQUE KEY one (a));
                    INSERT INTO rekeyed VALUES (1, 1);
                    ALTER TABLE rekeyed DROP INDEX one;
                    INSERT INTO rekeyed VALUES (1, 2);
                    ALTER TABLE rekeyed ADD PRIMARY KEY (b);
                    ALTER TABLE rekeyed DROP PRIMARY KEY, MODIFY b INT NULL, RENAME TO bag;
                    INSERT INTO bag VALUES (1, NULL), (1, 2);
                    CREATE TABLE prefixed (k TEXT, PRIMARY KEY (k(9)));
                    SET group_concat_max_len = 100000;
                    INSERT INTO prefixed SELECT GROUP_CONCAT(SHA2(n, 512)) FROM %s;
                    CREATE TABLE dropped (id INT PRIMARY KEY);
                    INSERT INTO dropped VALUES (1);
                    DROP TABLE dropped;""".formatted(Copies.numbers(100)));
            mirror.assertEqual();
            assertThat(mirror.target.columns("altered.t"))
                    .contains(
                            "id numeric(20,0)",
                            "b character varying(10)",
                            "a character varying(3)",
                            "price numeric(9,4)",
                            "bits bit(9)",
                            "day timestamp with time zone",
                            "doc jsonb");
            assertThat(mirror.target.query("SELECT tablename FROM pg_tables WHERE schemaname = 'altered' ORDER BY 1"))
                    .containsExactly("bag", "prefixed", "t");

            var ghost = new SchemaTools.GhOst("altered", "bag");
            mirror.apply(ghost.begin("CHANGE a c BIGINT, ADD d INT DEFAULT 4")
                    + ghost.copy("c, b", "a, b")
                    + ghost.cutOver()
                    + ghost.cleanUp());
            mirror.assertEqual();
            mirror.apply(ghost.begin("CHANGE d e BIGINT") + "ALTER TABLE _bag_gho CHANGE e f BIGINT;"
                    + ghost.copy("c, b, f", "c, b, d") + ghost.firstOfTwoSteps() + ghost.secondOfTwoSteps()
                    + ghost.cleanUp());
            mirror.assertEqual();
            assertThat(mirror.worker().log()).doesNotContain("copied again");

            mirror.apply("""
                    ALTER TABLE t ADD twice BIGINT AS (n * 2);
                    ALTER TABLE bag ADD id INT AUTO_INCREMENT PRIMARY KEY;
                    RENAME TABLE t TO renamed;
                    UPDATE bag SET c = 9 WHERE id = 2;""");
            mirror.worker().kill();
            mirror.worker().restart();
            mirror.eventually(mirror::assertEqual);

            mirror.apply("DROP DATABASE altered;");
            assertThat(mirror.target.query("SELECT tablename FROM pg_tables WHERE schemaname = 'altered'"))
                    .isEmpty();
        }
    }

    @Test
    @Tag("long")
    void aStatementThatCannotBeFollowedStopsTheStreamUntilEitherRemedyIsTaken() {
        try (var mirror = new Mirror("stopped")) {
            mirror.start(manifest -> manifest.with("tables/exclude", List.of("stopped\\.hidden")));
            mirror.run("""
                    CREATE TABLE t (id INT PRIMARY KEY, word VARCHAR(9), price DECIMAL(5,2));
                    INSERT INTO t VALUES (1, '12 pears', 1.25);
                    SET sql_mode = '';
                    ALTER TABLE t ADD more INT, MODIFY word VARCHAR(2);""");
            String message = mirror.awaitStop("values of word");
            assertThat(mirror.target.query("SELECT * FROM stopped.t")).containsExactly("1 12 pears 1.25");
            mirror.target.execute("ALTER TABLE stopped.t ADD more int; UPDATE stopped.t SET word = '12'");
            mirror.followRemedy(message);
            mirror.awaitRecovery();
            mirror.assertEqual();

            mirror.run("ALTER TABLE t MODIFY price DECIMAL(5,1); UPDATE t SET more = 1;");
            mirror.awaitStop("values of price");
            mirror.worker().restart(Copies.backfill(mirror.worker().manifest(), "again", "stopped\\.t"));
            mirror.target.execute("TRUNCATE stopped.t");
            mirror.eventually(mirror::assertEqual);

            for (Map.Entry<String, String> stop : List.of(
                    Map.entry("SET binlog_format = STATEMENT; UPDATE t SET more = 2;", "logged as a statement"),
                    Map.entry("CREATE TABLE hidden LIKE t; RENAME TABLE hidden TO shown;", "which is not captured"),
                    Map.entry(
                            "ALTER TABLE t PARTITION BY HASH (id) PARTITIONS 2; ALTER TABLE t TRUNCATE PARTITION p1;",
                            "may have removed rows"))) {
                mirror.run(stop.getKey());
                mirror.followRemedy(mirror.awaitStop(stop.getValue()));
                mirror.awaitRecovery();
            }
        }
    }

    @Test
    @Tag("long")
    void excludedAndMaskedColumnsStayHiddenThroughDdlAndShardsKeepEachOthersRows() {
        try (var mirror = new Mirror("hidden")) {
            mirror.run("""
                    CREATE TABLE t (id INT PRIMARY KEY, secret TEXT, card VARCHAR(20));
                    CREATE TABLE one (id INT PRIMARY KEY);
                    CREATE TABLE two LIKE one;""");
            Map<String, Object> columns = Map.of(
                    "table", "hidden.t",
                    "exclude", List.of("secret"),
                    "mask", List.of(Map.of("column", "card", "with", "Redact")));
            mirror.start(manifest -> manifest.with("tables/columns", List.of(columns))
                    .with("sink/postgresql/rename", List.of(Map.of("from", "hidden.two", "to", "hidden.one"))));
            mirror.apply("""
                    INSERT INTO t VALUES (1, 'leak', 'leak');
                    ALTER TABLE t CHANGE secret other TEXT, DROP card;
                    ALTER TABLE t ADD card VARCHAR(20) DEFAULT 'leak';
                    INSERT INTO one VALUES (1);
                    INSERT INTO two VALUES (2);
                    ALTER TABLE one ADD n INT DEFAULT 5;
                    UPDATE one SET n = 6;
                    ALTER TABLE two ADD n INT DEFAULT 5;""");
            mirror.eventually(() -> assertThat(mirror.target.query("SELECT * FROM hidden.t"))
                    .singleElement()
                    .asString()
                    .matches("1 \\*+"));
            mirror.run("TRUNCATE two;");
            mirror.awaitStop("may also hold the rows of another");
            assertThat(mirror.target.query("SELECT * FROM hidden.one ORDER BY id"))
                    .containsExactly("1 6", "2 5");
            assertThat(mirror.worker().log() + mirror.target.server().log()).doesNotContain("leak");
        }
    }

    @Test
    @Tag("long")
    void aRunOfPtOnlineSchemaChangeArrivesAsOneAlter() {
        try (var mirror = new Mirror("online")) {
            mirror.start(manifest -> manifest);
            mirror.apply("CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 1), (2, 2);");
            SchemaTools.pt(Sources.MYSQL, "online", "t", "MODIFY n BIGINT, ADD made DATETIME(6) DEFAULT NOW(6)");
            mirror.apply("UPDATE t SET n = 5000000000 WHERE id = 1;");
            mirror.eventually(mirror::assertEqual);
            assertThat(mirror.target.query("SELECT tablename FROM pg_tables WHERE schemaname = 'online'"))
                    .containsExactly("t");
        }
    }
}
