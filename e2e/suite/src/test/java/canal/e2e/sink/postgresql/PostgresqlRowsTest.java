package canal.e2e.sink.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Worker;
import canal.e2e.cases.Comparison;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("server")
@Tag("slow")
class PostgresqlRowsTest {
    @Test
    void whatPostgresqlCannotHoldFollowsItsRuleAndIsReported() {
        String longName = "订单".repeat(11);
        try (var mirror = new Mirror("pg_odd")) {
            mirror.run("CREATE TABLE still_empty (id INT PRIMARY KEY);");
            Worker worker = mirror.start(Copies::initial);
            Copies.awaitComplete(worker);
            WorkerReport report = mirror.apply("""
                    SET sql_mode = '';
                    CREATE TABLE t (id INT PRIMARY KEY, d DATE, ts TIMESTAMP NULL, note TEXT, doc JSON, xmin INT,
                                    `%1$s甲` INT, `%1$s乙` INT, `?"; --` INT);
                    INSERT INTO t VALUES (1, '0000-00-00', 0, '\\\\N', '["\\\\\\\\u0000"]', 1, 2, 3, 4),
                                         (2, '0000-03-01', NULL, '\\\\A\\t\\\\.', NULL, 1, 2, 3, 4);
                    """.formatted(longName));
            String schema = mirror.target
                    .query("SELECT nspname FROM pg_namespace WHERE nspname LIKE '%odd%'")
                    .getFirst();
            assertThat(schema).matches("_pg_odd_[0-9a-f]{8}");
            assertThat(mirror.target.columns(schema + ".still_empty")).containsExactly("id integer");
            assertThat(mirror.target.query("SELECT * FROM " + schema + ".t ORDER BY id"))
                    .containsExactly(
                            "1 -infinity -infinity \\N [\"\\\\u0000\"] 1 2 3 4",
                            "2 0001-03-01 BC null \\A\t\\. null 1 2 3 4");
            assertThat(report.warnings().toString())
                    .contains("NameChanged", "xmin", longName + "乙", "ValueChanged", schema + ".t.ts");

            mirror.run(
                    "SET sql_mode = ''; INSERT INTO t (id, d, note, doc) VALUES (3, '2024-00-00', 'se\\0cret', '\"\\\\u0000\"');");
            assertThat(mirror.awaitStop("a date that no calendar has")).doesNotContain("2024-00");
            mirror.target.execute("ALTER TABLE " + schema + ".t ALTER d TYPE text");
            assertThat(mirror.awaitStop("its column note would get a NUL character"))
                    .doesNotContain("cret");
            mirror.target.execute("ALTER TABLE " + schema
                    + ".t ALTER note TYPE bytea USING convert_to(note, 'UTF8'), ALTER doc TYPE json");
            mirror.awaitRecovery();
            assertThat(mirror.target.query("SELECT d, note, doc FROM " + schema + ".t WHERE id = 3"))
                    .containsExactly("2024-00-00 \\x73650063726574 \"\\u0000\"");
        }
    }

    /** All of it waits in the log, so that many changes of each key meet in one batch. */
    @Test
    void changesThatAreFoldedLeaveWhatTheyWouldOneByOne() {
        var random = new Random(1);
        String script = IntStream.range(0, 1500)
                .mapToObj(n -> {
                    String table = List.of("keyed", "bag", "words").get(random.nextInt(3));
                    String id = table.equals("words")
                            ? List.of("'a'", "'A'", "'b'", "'ä'").get(random.nextInt(4))
                            : Integer.toString(random.nextInt(6));
                    int value = random.nextInt(3);
                    return switch (random.nextInt(6)) {
                        case 0, 1 -> "INSERT IGNORE INTO %s VALUES (%s, %d, NULL);".formatted(table, id, value);
                        case 2 -> "UPDATE %s SET a = %d WHERE id = %s LIMIT 1;".formatted(table, value, id);
                        case 3 -> "UPDATE %s SET b = NULLIF('%d', '0') WHERE id <= %s;".formatted(table, value, id);
                        case 4 -> "UPDATE IGNORE %s SET id = %s WHERE a = %d LIMIT 1;".formatted(table, id, value);
                        default -> "DELETE FROM %s WHERE id = %s LIMIT 2;".formatted(table, id);
                    };
                })
                .collect(Collectors.joining("\n"));
        try (var mirror = new Mirror("folded")) {
            mirror.start(manifest -> manifest);
            mirror.apply("""
                    CREATE TABLE keyed (id INT PRIMARY KEY, a INT, b TEXT);
                    CREATE TABLE bag (id INT, a INT, b TEXT);
                    CREATE TABLE words (id VARCHAR(5) PRIMARY KEY, a INT, b TEXT);""");
            for (String image : List.of("FULL", "MINIMAL", "NOBLOB")) {
                mirror.apply("SET binlog_row_image = %s; BEGIN;\n%s\nCOMMIT;".formatted(image, script));
                mirror.assertEqual();
            }
            assertThat(mirror.target.server().log())
                    .as("a batch that had to go row by row")
                    .doesNotContain("folded");

            mirror.apply("""
                    CREATE TABLE docs (id INT PRIMARY KEY, doc JSON, state VARCHAR(9) NOT NULL DEFAULT 'new', n BIT(4) DEFAULT 5);
                    SET binlog_row_image = MINIMAL, binlog_row_value_options = PARTIAL_JSON;
                    INSERT INTO docs (id, doc) VALUES (1, JSON_OBJECT('it''s', 1, 'list', JSON_ARRAY(1, 2, 3), 'pad', REPEAT('p', 300)));
                    UPDATE docs SET doc = JSON_SET(doc, '$."it''s"', 2);
                    UPDATE docs SET doc = JSON_REPLACE(JSON_REMOVE(doc, '$.list[0]'), '$.list[last]', 9);
                    UPDATE docs SET doc = JSON_REMOVE(doc, '$."it''s"');""");
            mirror.assertEqual();

            mirror.target.execute("DELETE FROM folded.docs");
            mirror.run("UPDATE docs SET state = 'paid';");
            assertThat(mirror.awaitStop("it has no such row")).contains("backfill of folded.docs");
            mirror.worker().restart(Copies.backfill(mirror.worker().manifest(), "mend", "folded\\..*"));
            Copies.awaitComplete(mirror.worker());
            mirror.assertEqual();
        }
    }

    @Test
    void softDeletesAndTheHistoryKeepEveryVersion() {
        try (var mirror = new Mirror("kept")) {
            mirror.start(manifest ->
                    manifest.with("sink/postgresql/softDeletes", true).with("sink/postgresql/history", true));
            mirror.apply("""
                    CREATE TABLE orders (id INT PRIMARY KEY, state VARCHAR(9), old INT);
                    CREATE TABLE line (n INT, orders INT, FOREIGN KEY (orders) REFERENCES orders (id) ON DELETE CASCADE);
                    SET timestamp = 1700000000, binlog_row_image = MINIMAL;
                    BEGIN;
                    INSERT INTO orders VALUES (1, 'new', 7), (2, 'new', 7);
                    INSERT INTO line VALUES (5, 1), (5, 1);
                    UPDATE orders SET state = 'paid' WHERE id = 1;
                    UPDATE orders SET state = 'sent' WHERE id = 1;
                    UPDATE orders SET id = 3 WHERE id = 2;
                    DELETE FROM orders WHERE id = 1;
                    INSERT INTO orders VALUES (1, 'again', 8);
                    COMMIT;
                    ALTER TABLE orders CHANGE state status VARCHAR(20), DROP old, ADD old TEXT;
                    UPDATE orders SET status = 'longer than nine', old = 'x' WHERE id = 3;""");
            String versions =
                    "SELECT id, _operation, status, old__1, old FROM kept.orders__history ORDER BY id, _version";
            List<String> expected = List.of(
                    "1 insert new 7 null",
                    "1 update paid 7 null",
                    "1 update sent 7 null",
                    "1 delete sent 7 null",
                    "1 insert again 8 null",
                    "2 insert new 7 null",
                    "2 delete new 7 null",
                    "3 insert new 7 null",
                    "3 update longer than nine null x");
            assertThat(mirror.target.query(versions)).isEqualTo(expected);
            assertThat(mirror.target.query(
                            "SELECT id, status, _deleted_at > now() - interval '1 hour' FROM kept.orders ORDER BY id"))
                    .containsExactly("1 again null", "2 new t", "3 longer than nine null");
            assertThat(mirror.target.query("SELECT n, _deleted_at IS NOT NULL FROM kept.line"))
                    .containsExactly("5 t", "5 t");
            assertThat(mirror.target.query("SELECT _operation FROM kept.line__history ORDER BY _version"))
                    .containsExactly("insert", "insert", "delete", "delete");

            mirror.worker().restart(Copies.backfill(mirror.worker().manifest(), "again", "kept\\.orders"));
            Copies.awaitComplete(mirror.worker());
            assertThat(mirror.target.query(versions)).isEqualTo(expected);

            mirror.apply("DROP TABLE line; TRUNCATE orders;");
            assertThat(mirror.target.query("SELECT count(*), count(_deleted_at) FROM kept.orders"))
                    .containsExactly("3 3");
            assertThat(mirror.target.query("SELECT count(*) FROM kept.orders__history"))
                    .containsExactly("11");

            mirror.apply("""
                    CREATE TABLE line (id INT PRIMARY KEY);
                    INSERT INTO line VALUES (1);
                    DROP TABLE orders;
                    RENAME TABLE line TO orders;""");
            mirror.assertEqual();
            assertThat(mirror.target.query("SELECT tablename FROM pg_tables WHERE schemaname = 'kept'"))
                    .containsExactlyInAnyOrder(
                            "line__1", "orders", "orders__1", "orders__history", "orders__history__1");
        }
    }

    @Test
    void aTableThatTheUserHasMadeGetsExactValuesOrStopsTheStream() {
        try (var mirror = new Mirror("made")) {
            mirror.target.execute("""
                    CREATE TABLE public.customers (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, email text UNIQUE);
                    CREATE TABLE public.orders (
                        order_id bigint PRIMARY KEY, customerid int REFERENCES public.customers ON UPDATE CASCADE,
                        paid boolean, flags int, token uuid, total numeric(9,2), at timestamp(0), note varchar(3),
                        twice bigint GENERATED ALWAYS AS (order_id * 2) STORED, own text DEFAULT 'own')""");
            Map<String, Object> orders = Map.of(
                    "from", "made.orders",
                    "to", "public.orders",
                    "columns", List.of(Map.of("from", "ID", "to", "order_id")));
            mirror.start(manifest ->
                    manifest.with("sink/postgresql/rename", List.of(Map.of("from", "made", "to", "public"), orders)));
            mirror.apply("""
                    CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(20) UNIQUE);
                    CREATE TABLE orders (id INT PRIMARY KEY, CustomerId INT, paid BOOL, flags BIT(8), token BINARY(16),
                                         total DECIMAL(9,3), at DATETIME(3), note VARCHAR(9), twice INT AS (id * 2));
                    BEGIN;
                    INSERT INTO orders (id) VALUES (9);
                    INSERT INTO customers VALUES (1, 'a'), (2, 'b');
                    INSERT INTO orders VALUES (1, 2, TRUE, 5, X'123e4567e89b12d3a456426614174000', 1.250, '2024-01-01', 'abc', DEFAULT);
                    UPDATE customers SET email = 'c' WHERE id = 1;
                    UPDATE customers SET email = 'a' WHERE id = 2;
                    UPDATE customers SET email = 'b' WHERE id = 1;
                    DELETE FROM orders WHERE id = 9;
                    COMMIT;
                    ALTER TABLE orders MODIFY paid BOOL COMMENT 'the same type';""");
            mirror.target.execute("UPDATE public.orders SET own = 'edited'");
            mirror.apply("UPDATE orders SET id = 2;");
            assertThat(mirror.target.query("SELECT * FROM public.orders"))
                    .containsExactly(
                            "2 2 t 5 123e4567-e89b-12d3-a456-426614174000 1.25 2024-01-01 00:00:00 abc 4 edited");
            assertThat(mirror.target.server().log()).doesNotContain("customers_email_key", "orders_customerid_fkey");

            mirror.run("UPDATE orders SET total = 1.255, at = '2024-01-01 00:00:00.5', note = 'abc ';");
            assertThat(mirror.awaitStop("numeric(9,2) would round")).doesNotContain("1.255");
            mirror.target.execute("ALTER TABLE public.orders ALTER total TYPE numeric");
            mirror.awaitStop("timestamp(0) without time zone would round");
            mirror.target.execute("ALTER TABLE public.orders ALTER at TYPE timestamp");
            mirror.awaitStop("character varying(3) would round or cut");
            mirror.target.execute("ALTER TABLE public.orders ALTER note TYPE text");
            mirror.awaitRecovery();
            assertThat(mirror.target.query("SELECT total, at, length(note) FROM public.orders"))
                    .containsExactly("1.255 2024-01-01 00:00:00.5 4");
        }
    }

    @Test
    void aRefusedRowBecomesADeadLetterAndARetryBringsIt() {
        try (var mirror = new Mirror("lettered")) {
            mirror.target.execute("""
                    CREATE SCHEMA lettered;
                    CREATE TABLE lettered.t (id int PRIMARY KEY, state text CONSTRAINT known CHECK (state <> 'odd'), parent int)""");
            Worker worker = mirror.start(manifest -> manifest.with("sink/postgresql/deadLetters", Map.of()));
            WorkerReport report = mirror.apply("""
                    CREATE TABLE top (id INT PRIMARY KEY);
                    CREATE TABLE parent (id INT PRIMARY KEY, note TEXT, top INT, FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE);
                    CREATE TABLE t (id INT PRIMARY KEY, state TEXT, parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
                    INSERT INTO top VALUES (1);
                    INSERT INTO parent VALUES (1, '', NULL), (2, '', NULL), (3, 'n\\0l', 1);
                    INSERT INTO t VALUES (1, 'new', 1), (2, 'odd', 1), (3, 'new', 1), (4, 'new', 1), (5, 'odd', 1), (6, 'new', 1), (7, 'new', 3);
                    UPDATE t SET state = 'odd' WHERE id = 3;
                    UPDATE t SET state = 'odd', id = 40 WHERE id = 4;
                    UPDATE t SET state = 'mended' WHERE id = 5;
                    UPDATE t SET state = 'odd', parent = 2 WHERE id = 6;
                    DELETE FROM parent WHERE id = 2;
                    DELETE FROM top;""");
            assertThat(mirror.target.query("SELECT id, state FROM lettered.t WHERE id < 7 ORDER BY id"))
                    .containsExactly("1 new", "3 new", "5 mended");
            assertThat(
                            mirror.target.query(
                                    "SELECT letter::json #>> '{key,id}', operation FROM canal_operator.dead_letters WHERE reason LIKE '%known%' ORDER BY 1"))
                    .containsExactly("2 INSERT", "3 UPDATE", "40 UPDATE", "5 INSERT", "6 UPDATE");
            assertThat(report.subscribers().getFirst().deadLetters()).isEqualTo(6);

            mirror.target.execute("ALTER TABLE lettered.t DROP CONSTRAINT known");
            worker.restart(worker.manifest()
                    .with("operations", List.of(Map.of("name", "retry", "retryDeadLetters", Map.of()))));
            mirror.eventually(() -> assertThat(mirror.target.query("SELECT id FROM canal_operator.dead_letters"))
                    .isEmpty());
            mirror.assertEqual();
        }
    }

    /** The scripts of the MySQL sink have a child that spells its parent's key in another case, cycles, and a sequence. */
    @Tag("long")
    @ParameterizedTest(name = "{0} with {1} images")
    @CsvSource({"MYSQL_8_4, FULL", "MYSQL_8_4, MINIMAL", "MARIADB_10_11, NOBLOB", "MYSQL_9_6, FULL", "MYSQL_5_7, FULL"})
    void cascadesLeaveTheTargetEqualToTheSource(Flavor flavor, String image) {
        try (var source = MysqlServer.start(MysqlOptions.of(flavor).withFlags("--binlog-row-image=" + image));
                var mirror = new Mirror(source, "sink_unused")) {
            mirror.start(manifest -> manifest.including("sink_.*"));
            mirror.apply(Sources.resource("/mysql-sink/02-foreign-keys.sql"));
            mirror.apply(Sources.resource("/mysql-sink/08-cascades.sql").replace("0.1234567", "0.5"));
            mirror.apply("""
                    CREATE TABLE exact (code VARCHAR(5) COLLATE utf8mb4_bin PRIMARY KEY);
                    CREATE TABLE below (code VARCHAR(5) COLLATE utf8mb4_bin, FOREIGN KEY (code) REFERENCES exact (code) ON DELETE CASCADE);
                    INSERT INTO exact VALUES ('a'), ('A');
                    INSERT INTO below VALUES ('a'), ('A'), ('a ');
                    DELETE FROM exact WHERE code = 'a';""");
            for (String schema : List.of("sink_parents", "sink_children", "sink_cascades", "sink_unused")) {
                Comparison.assertEqual(source, schema, mirror.target);
            }
            if (flavor == Flavor.MYSQL_9_6) {
                mirror.apply("CREATE TABLE near (v VECTOR(2)); INSERT INTO near VALUES (TO_VECTOR('[0.1,-3e20]'));");
                assertThat(mirror.target.query("SELECT v FROM sink_unused.near"))
                        .containsExactly("{0.1,-3e+20}");
            }
            if (flavor.isMariaDb()) {
                mirror.apply(Sources.resource("/mysql-sink/04-sequences.sql"));
                Comparison.assertEqual(source, "sink_sequences", mirror.target);
            }
        }
    }
}
