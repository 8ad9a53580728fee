package canal.e2e.sink.mysql;

import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.mysql.Targets.awaitRows;
import static canal.e2e.sink.mysql.Targets.awaitStop;
import static canal.e2e.sink.mysql.Targets.rows;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each test copies a schema within one server, into tables whose column {@code word} holds only three characters. */
@Tag("server")
class DeadLettersTest {
    private MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
    private String schema = "";

    @Test
    void refusedRowsAreSetAsideAndCountedAndARetryBringsWhatTheSourceHasByThen() throws Exception {
        refuseAndRetry();
    }

    private void refuseAndRetry() throws Exception {
        Manifest manifest = prepare(
                        "letters_rows",
                        "t (id INT PRIMARY KEY, word VARCHAR(20), n INT, card VARCHAR(20), pin INT)",
                        "bag (word VARCHAR(20), n INT)",
                        "uniq (id INT NOT NULL UNIQUE, word VARCHAR(20))",
                        "named (a VARCHAR(9) CHARACTER SET latin1, b DATE, word VARCHAR(20), PRIMARY KEY (b, a))")
                .with(
                        "tables/columns",
                        List.of(Map.of(
                                "table", "letters_rows.t",
                                "exclude", List.of("pin"),
                                "mask", List.of(Map.of("column", "card", "with", "Redact")))));
        try (Worker worker = Worker.streaming(manifest)) {
            run(
                    "INSERT INTO t VALUES (1, 'ok', 0, 'hush', 4711), (2, 'l\"ong\\'é', 0, 'hush', 4711), (3, 'ok', 0, NULL, 0)",
                    "INSERT INTO t (id, word, n) VALUES (4, 'deleted', 0), (5, 'healed', 0), (6, 'ok', 0), (7, 'ok', 0), (8, 'ok', 0)",
                    "UPDATE t SET word = 'stale' WHERE id IN (3, 8)",
                    "UPDATE t SET n = 9 WHERE id = 3",
                    "DELETE FROM t WHERE id IN (4, 8)",
                    "UPDATE t SET word = 'new' WHERE id = 5",
                    "UPDATE t SET id = 60, word = 'moved' WHERE id = 6",
                    "INSERT INTO bag VALUES ('ok', 1), ('ok', 1), ('twice', 2), ('twice', 2)",
                    "DELETE FROM bag WHERE n = 2 LIMIT 1",
                    "INSERT INTO uniq VALUES (1, 'ok')",
                    "UPDATE uniq SET word = 'stale'",
                    "DELETE FROM uniq",
                    "INSERT INTO named VALUES ('é\\'', '2020-01-02', 'long'), ('b', '2020-01-02', 'ok')");
            awaitConfirmed(worker, server);

            assertThat(rows(server, "SELECT id, word, n FROM copy_letters_rows.t"))
                    .containsExactly("1 ok 0", "3 ok 0", "5 new 0", "7 ok 0");
            assertThat(rows(server, "SELECT * FROM copy_letters_rows.uniq")).isEmpty();
            assertThat(letters("COUNT(*)")).containsExactly("11");
            JsonNode letter = new ObjectMapper()
                    .readTree(letters("letter").stream()
                            .filter(text -> text.contains("{\"id\":\"2\"}"))
                            .findFirst()
                            .orElseThrow());
            assertThat(letter.get("row"))
                    .hasToString("{\"id\":\"2\",\"word\":\"l\\\"ong'é\",\"n\":\"0\",\"card\":\"***\"}");
            assertThat(letter.get("table").asText() + " "
                            + letter.get("operation").asText())
                    .isEqualTo("t INSERT");
            assertThat(letter.get("reason").asText()).contains("1406", "word");
            assertThat(letter.get("position").asText()).matches("binlog\\.\\d+:\\d+");
            assertThat(letters("letter") + worker.log()).doesNotContain("hush", "\"pin\"");

            worker.kill();
            worker.restart();
            assertThat(awaitLetters(worker, 11).warnings())
                    .anyMatch(warning -> warning.reason().equals("DeadLetters"));
            assertThat(worker.metrics()).containsPattern("canal_dead_letters\\{.*} 11");

            // Rows 2, 3 and 60, one in the bag and one that is named are refused again.
            worker.restart(retrying(manifest, "too-early"));
            awaitLetters(worker, 5);
            assertThat(letters("round")).containsOnly("2").hasSize(5);

            widen("t", "bag", "named");
            run("UPDATE t SET word = 'later' WHERE id = 2");
            worker.restart(retrying(manifest, "too-early", "again"));
            assertThat(awaitLetters(worker, 0).operations().getLast().message()).startsWith("Copied 7 rows");
            assertEqual("id, word, n FROM %s.t", "* FROM %s.bag", "* FROM %s.named");
            assertThat(letters("COUNT(*)")).containsExactly("0");
            assertThat(worker.metrics()).containsPattern("canal_dead_letters_total\\{.*} 16");
        }
    }

    @Test
    @Tag("long")
    void onMariaDbToo() throws Exception {
        server = MysqlServer.shared(Flavor.MARIADB_10_11);
        refuseAndRetry();
    }

    @Test
    void whatIsWrongWithATableOrADeleteStopsTheStreamAndSoDoesTheLimit() {
        Manifest manifest = prepare("letters_stops", "t (id INT PRIMARY KEY, word VARCHAR(20), n INT)")
                .with("sink/mysql/deadLetters/limit", 2);
        try (Worker worker = Worker.streaming(manifest)) {
            server.execute("ALTER TABLE copy_letters_stops.t DROP n");
            run("INSERT INTO t VALUES (1, 'ok', 0)");
            awaitStop(worker, "1054");
            server.execute("ALTER TABLE copy_letters_stops.t ADD n INT");
            awaitRows(worker, server, "SELECT id FROM copy_letters_stops.t", "1");

            server.execute(
                    "CREATE TRIGGER copy_letters_stops.keep BEFORE DELETE ON copy_letters_stops.t FOR EACH ROW SIGNAL SQLSTATE '45000'");
            run("DELETE FROM t");
            awaitStop(worker, "1644");
            server.execute("RENAME TABLE copy_letters_stops.t TO copy_letters_stops.away");
            awaitStop(worker, "has no table");
            server.execute(
                    "DROP TRIGGER copy_letters_stops.keep",
                    "RENAME TABLE copy_letters_stops.away TO copy_letters_stops.t");
            awaitConfirmed(worker, server);
            assertThat(letters("COUNT(*)")).containsExactly("0");

            run(Stream.of(2, 3, 4)
                    .map("INSERT INTO t VALUES (%d, 'long', 0)"::formatted)
                    .toArray(String[]::new));
            assertThat(awaitStop(worker, "TooManyDeadLetters")).contains("which is 2");
            assertThat(letters("COUNT(*)")).containsExactly("2");
            widen("t");
            worker.restart(retrying(manifest, "again"));
            awaitLetters(worker, 0);
            assertEqual("* FROM %s.t");
        }
    }

    @Test
    @Tag("long")
    void cascadesAndRenamesThatReachRefusedRowsEndRight() {
        String key =
                "(id INT PRIMARY KEY, word VARCHAR(20), up INT, FOREIGN KEY (up) REFERENCES %s (id) ON DELETE CASCADE)";
        Manifest manifest = prepare(
                        "letters_keys",
                        "top (id INT PRIMARY KEY, word VARCHAR(20))",
                        "middle " + key.formatted("top"),
                        "bottom " + key.formatted("middle"),
                        "leaf (id INT, word VARCHAR(20), up INT, side INT, PRIMARY KEY (up, id), FOREIGN KEY (up) REFERENCES top (id) ON UPDATE CASCADE, FOREIGN KEY (side) REFERENCES top (id) ON DELETE CASCADE)",
                        "old (id INT PRIMARY KEY, word VARCHAR(20))")
                .with("sink/mysql/ddl", "Apply");
        try (Worker worker = Worker.streaming(manifest)) {
            run(
                    "INSERT INTO top (id) VALUES (1), (2), (3), (4)",
                    "INSERT INTO middle VALUES (1, 'long', 1), (2, 'ok', 2)",
                    "INSERT INTO bottom VALUES (1, 'ok', 1), (2, 'ok', 2)",
                    "INSERT INTO leaf VALUES (1, 'ok', 3, 2), (2, 'long', 4, 2)",
                    "UPDATE leaf SET word = 'long', side = 1 WHERE id = 1",
                    "DELETE FROM top WHERE id = 1",
                    "UPDATE top SET id = 40 WHERE id = 4",
                    "INSERT INTO old VALUES (1, 'long')",
                    "RENAME TABLE old TO new");
            awaitConfirmed(worker, server);
            widen("middle", "leaf", "new");
            worker.restart(retrying(manifest, "again"));
            awaitLetters(worker, 0);
            assertEqual("* FROM %s.middle", "* FROM %s.bottom", "* FROM %s.leaf", "* FROM %s.new");
        }
    }

    @Test
    @Tag("long")
    void underWritesKillsAndRetriesTheCopyEndsEqualAndTheCountIsExact() {
        Manifest manifest = prepare("letters_load", "t (id INT PRIMARY KEY, word VARCHAR(20), n INT UNIQUE)")
                .with("sink/mysql/deadLetters/limit", 1_000_000);
        try (Worker worker = Worker.streaming(manifest)) {
            var done = new AtomicBoolean();
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> churn(new Random(16), done));
            for (int kill = 0; kill < 3; kill++) {
                long before = lettersIn(worker.awaitStreaming());
                worker.awaitReport("more letters", report -> lettersIn(report) > before + 20);
                worker.kill();
                worker.restart();
            }
            done.set(true);
            writer.join();
            long counted = lettersIn(awaitConfirmed(worker, server));
            assertThat(letters("COUNT(*)")).containsExactly(Long.toString(counted));

            done.set(false);
            writer = CompletableFuture.runAsync(() -> churn(new Random(17), done));
            worker.restart(retrying(manifest, "first"));
            worker.awaitReport(
                    "the end of the retry",
                    report ->
                            report.operations().stream().anyMatch(each -> each.outcome() == WorkerReport.Outcome.DONE));
            widen("t");
            worker.restart(retrying(manifest, "first", "second"));
            awaitLetters(worker, 0);
            done.set(true);
            writer.join();
            awaitConfirmed(worker, server);
            assertEqual("* FROM %s.t");
        }
    }

    private void churn(Random random, AtomicBoolean done) {
        while (!done.get()) {
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            run(Stream.generate(() -> {
                        int id = random.nextInt(200);
                        String word = random.nextInt(6) == 0 ? "long" + random.nextInt(9) : "w" + random.nextInt(9);
                        int n = random.nextInt(400);
                        return switch (random.nextInt(7)) {
                            case 0, 1 -> "INSERT IGNORE INTO t VALUES (%d, '%s', %d)".formatted(id, word, n);
                            case 2 -> "UPDATE t SET word = '%s' WHERE id = %d".formatted(word, id);
                            case 3 -> "UPDATE IGNORE t SET n = %d WHERE id = %d".formatted(n, id);
                            case 4 ->
                                "UPDATE IGNORE t SET id = %d, word = '%s' WHERE id = %d".formatted(n / 2, word, id);
                            case 5 -> "SET SESSION binlog_row_image = " + (n % 3 == 0 ? "MINIMAL" : "FULL");
                            default -> "DELETE FROM t WHERE id = " + id;
                        };
                    })
                    .limit(30)
                    .toArray(String[]::new));
        }
    }

    private Manifest prepare(String name, String... tables) {
        schema = name;
        for (String each : List.of(name, Targets.copyOf(name))) {
            server.execute("CREATE DATABASE " + each);
            for (String table : tables) {
                String definition = each.equals(name) ? table : table.replace("word VARCHAR(20)", "word VARCHAR(3)");
                server.execute("USE " + each, "CREATE TABLE " + definition);
            }
        }
        return Targets.copying(server, server, List.of(name))
                .with("sink/mysql/ddl", "Skip")
                .with("sink/mysql/deadLetters", Map.of());
    }

    private static Manifest retrying(Manifest manifest, String... names) {
        return manifest.with(
                "operations",
                Stream.of(names)
                        .map(name -> Map.of("name", name, "retryDeadLetters", Map.of()))
                        .toList());
    }

    private void run(String... statements) {
        server.execute(
                Stream.concat(Stream.of("USE " + schema), Stream.of(statements)).toArray(String[]::new));
    }

    private void widen(String... tables) {
        for (String table : tables) {
            server.execute("ALTER TABLE %s.%s MODIFY word VARCHAR(20)".formatted(Targets.copyOf(schema), table));
        }
    }

    private List<String> letters(String what) {
        return rows(
                server,
                "SELECT %s FROM canal_operator.dead_letters WHERE source_database = '%s'".formatted(what, schema));
    }

    private void assertEqual(String... selections) {
        for (String selection : selections) {
            assertThat(rows(server, "SELECT " + selection.formatted(Targets.copyOf(schema))))
                    .as(selection)
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(rows(server, "SELECT " + selection.formatted(schema)));
        }
    }

    private static WorkerReport awaitLetters(Worker worker, long count) {
        return worker.awaitReport(
                count + " letters, with no retry under way",
                report -> report.streaming()
                        && lettersIn(report) == count
                        && report.operations().stream().allMatch(each -> each.outcome() == WorkerReport.Outcome.DONE));
    }

    private static long lettersIn(WorkerReport report) {
        return report.subscribers().stream()
                .mapToLong(sink -> Objects.requireNonNullElse(sink.deadLetters(), 0L))
                .sum();
    }
}
