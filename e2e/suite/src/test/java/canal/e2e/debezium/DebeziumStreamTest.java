package canal.e2e.debezium;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.capture.Specs;
import canal.e2e.snapshot.Copies;
import canal.testbed.SchemaTools;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Debezium's messages say where Debezium itself is no judge. */
@Tag("server")
class DebeziumStreamTest {
    private static final String BARE = "keySchemas: false, valueSchemas: false, ";

    @Test
    void aTransactionsNumbersSurviveARowFilterAndARestartInsideIt() {
        MYSQL.execute("CREATE DATABASE dbz_count", "CREATE TABLE dbz_count.t (id INT PRIMARY KEY, d DATE NOT NULL)");
        Manifest manifest = fromNowOn("dbz_count", BARE + "transactions: true")
                .with("tables/rows", List.of(Map.of("table", "dbz_count.t", "where", "id != 7 && id != 10008")));
        MYSQL.execute(
                "SET sql_mode = '', cte_max_recursion_depth = 9000",
                "BEGIN",
                "INSERT INTO dbz_count.t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT i, '2024-01-01' FROM n",
                "INSERT INTO dbz_count.t VALUES (0, '0000-00-00')",
                "UPDATE dbz_count.t SET id = id + 10000 WHERE id BETWEEN 6 AND 9",
                "COMMIT");
        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitProblem(worker, "ValueDoesNotFit")).contains("column d of dbz_count.t", "invalidDates");
            worker.awaitOutput("print the rows before the stop", lines -> lines.size() == 5000);
            worker.restart(manifest.with("sink/stdout/debezium/invalidDates", "Replace"));
            awaitConfirmed(worker);

            // Of the updates, two are a delete and an insert, one enters the filter, and one leaves it.
            long total = 4999 + 1 + 6;
            List<Sent> sent = worker.output().stream().map(Sent::ours).toList();
            assertThat(sent.stream().filter(record -> record.value().has("op")))
                    .extracting(record ->
                            record.value().at("/transaction/total_order").asLong())
                    .isEqualTo(LongStream.rangeClosed(1, total).boxed().toList());
            assertThat(sent.getFirst().value().path("status").asText()).isEqualTo("BEGIN");
            assertThat(sent.getLast().value().path("data_collections"))
                    .hasToString("[{\"data_collection\":\"dbz_count.t\",\"event_count\":" + total + "}]");
        }
    }

    @Test
    void aSnapshotMarksItsEndsAndThoseOfItsTablesAndHeartbeatsGoOn() {
        MYSQL.execute(
                "CREATE DATABASE dbz_marks",
                "CREATE TABLE dbz_marks.a (id INT PRIMARY KEY)",
                "CREATE TABLE dbz_marks.b (id INT NOT NULL, UNIQUE KEY (id))",
                "CREATE TABLE dbz_marks.c LIKE dbz_marks.a",
                "CREATE TABLE dbz_marks.empty_table LIKE dbz_marks.a",
                "INSERT INTO dbz_marks.a VALUES (1), (2), (3)",
                "INSERT INTO dbz_marks.b VALUES (1)",
                "INSERT INTO dbz_marks.c VALUES (1), (2)");
        Manifest manifest = SideBySide.printing(MYSQL, BARE + "heartbeatMillis: 100, transactions: true")
                .including("dbz_marks\\..*")
                .with("snapshot/mode", "Initial");
        try (Worker worker = Worker.start(manifest)) {
            List<Sent> sent = worker
                    .awaitOutput(
                            "send heartbeats after the snapshot",
                            lines -> lines.stream()
                                            .dropWhile(line -> !line.contains("\"snapshot\":\"last\""))
                                            .count()
                                    > 3)
                    .stream()
                    .map(Sent::ours)
                    .toList();

            assertThat(sent.stream().filter(record -> record.topic().startsWith("p.")))
                    .extracting(record -> record.value().path("op").asText()
                            + record.key()
                            + record.value().at("/source/snapshot").asText())
                    .containsExactly(
                            "r{\"id\":1}first",
                            "r{\"id\":2}true",
                            "r{\"id\":3}last_in_data_collection",
                            "r{\"id\":1}last_in_data_collection",
                            "r{\"id\":1}first_in_data_collection",
                            "r{\"id\":2}last");
            assertThat(sent.getLast().topic()).isEqualTo("__debezium-heartbeat.p");
            assertThat(sent.getLast().key()).isEqualTo("{\"serverName\":\"p\"}");
        }
    }

    @Test
    void noMessageShowsAnExcludedColumnOrAMaskedOnesDefault() {
        MYSQL.execute(
                "CREATE DATABASE dbz_rules",
                "CREATE TABLE dbz_rules.t (id INT PRIMARY KEY, hidden CHAR(9) DEFAULT 'secret', masked CHAR(9) DEFAULT 'secret')");
        Manifest manifest = fromNowOn("dbz_rules", "truncates: true")
                .with(
                        "tables/columns",
                        List.of(SideBySide.yaml(
                                "table: dbz_rules.t, exclude: [hidden], mask: [{column: masked, with: Redact}]")));
        MYSQL.execute(
                "ALTER TABLE dbz_rules.t ADD n INT", "INSERT INTO dbz_rules.t (id) VALUES (1)", "TRUNCATE dbz_rules.t");
        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);

            assertThat(worker.output())
                    .hasSize(3)
                    .allMatch(line ->
                            line.contains("\"masked\"") && !line.contains("secret") && !line.contains("hidden"));
        }
    }

    @Test
    void masksAndFiltersHoldThroughTheCutOversOfBothTools() {
        MYSQL.execute(
                "CREATE DATABASE dbz_osc",
                "CREATE TABLE dbz_osc.t (login VARCHAR(64) PRIMARY KEY, card CHAR(9), shown INT DEFAULT 1)");
        Manifest manifest = Specs.withHashKey(fromNowOn("dbz_osc", "truncates: true"))
                .with("changes/statements", true)
                .with("tables/rows", List.of(Map.of("table", "dbz_osc.t", "where", "shown == 1")))
                .with(
                        "tables/columns",
                        List.of(
                                SideBySide.yaml(
                                        "table: dbz_osc.t, mask: [{column: login, with: Hash}, {column: card, with: Redact}]")));
        var ghOst = new SchemaTools.GhOst("dbz_osc", "t");

        try (Worker worker = Worker.streaming(manifest)) {
            MYSQL.execute(
                    "SET binlog_rows_query_log_events = ON",
                    "INSERT INTO dbz_osc.t VALUES ('hush1', 'hush', 1), ('hush2', 'hush', 0)",
                    ghOst.begin("CHANGE card pan CHAR(9) DEFAULT 'hush', CHANGE shown open INT DEFAULT 1")
                            + ghOst.copy("login, pan, open", "login, card, shown")
                            + ghOst.cutOver()
                            + ghOst.cleanUp(),
                    "UPDATE dbz_osc.t SET login = 'hush3' WHERE login = 'hush1'");
            SchemaTools.pt(MYSQL, "dbz_osc", "t", "CHANGE pan number CHAR(12) DEFAULT 'hush'");
            MYSQL.execute("UPDATE dbz_osc.t SET open = 1 - open ORDER BY login");
            awaitConfirmed(worker);

            assertThat(worker.output()).noneMatch(line -> line.contains("hush"));
            List<Sent> sent = worker.output().stream().map(Sent::ours).toList();
            assertThat(sent)
                    .extracting(record -> record.payload().has("ddl")
                            ? record.payload().path("ddl").asText().replaceAll(".*?(CHANGE \\w+ \\w+).*", "$1")
                            : record.payload().path("op").asText()
                                    + Sent.parse(record.key())
                                            .at("/payload/login")
                                            .asText())
                    .containsExactly(
                            "c" + Specs.hashOf("hush1"),
                            "CHANGE card pan",
                            "d" + Specs.hashOf("hush1"),
                            Specs.hashOf("hush1"),
                            "c" + Specs.hashOf("hush3"),
                            "CHANGE pan number",
                            "c" + Specs.hashOf("hush2"),
                            "d" + Specs.hashOf("hush3"),
                            Specs.hashOf("hush3"));
            assertThat(sent.get(2).headers().path("__debezium.newkey").toString())
                    .contains(Specs.hashOf("hush3"));
            assertThat(sent.get(6).payload().at("/after/number").asText()).isEqualTo("***");
        }
    }

    @Test
    void aSnapshotsMarksFallOnRowsThatPassTheFilter() {
        MYSQL.execute(
                "CREATE DATABASE dbz_few",
                "CREATE TABLE dbz_few.a (id INT PRIMARY KEY)",
                "CREATE TABLE dbz_few.b (id INT PRIMARY KEY)",
                "CREATE TABLE dbz_few.c (id INT PRIMARY KEY)",
                "CREATE TABLE dbz_few.d (id INT PRIMARY KEY)",
                "INSERT INTO dbz_few.a VALUES (1)",
                "INSERT INTO dbz_few.b VALUES (1), (2), (3), (4), (5), (6)",
                "INSERT INTO dbz_few.c SELECT n + 5 FROM " + Copies.numbers(5000),
                "INSERT INTO dbz_few.d VALUES (1)");
        Manifest manifest = Copies.initial(SideBySide.printing(MYSQL, BARE).including("dbz_few\\..*"))
                .with(
                        "tables/rows",
                        Stream.of("a", "b", "c", "d")
                                .map(table -> Map.of("table", "dbz_few." + table, "where", "id in [3, 4, 5003, 5004]"))
                                .toList());

        try (Worker worker = Worker.start(manifest)) {
            Copies.awaitComplete(worker);

            assertThat(worker.awaitOutput("print the rows", lines -> lines.size() >= 4))
                    .extracting(line ->
                            Sent.ours(line).value().at("/source/snapshot").asText())
                    .containsExactly("first", "last_in_data_collection", "first_in_data_collection", "last");
        }
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            big     | v BIGINT UNSIGNED | 9223372036854775808 |                   | unsignedBigints
            flag    | v BOOLEAN         | 2                   |                   | booleans
            day     | v DATE            | '2024-00-01'        |                   | invalidDates
            span    | v TIME            | '25:00:00'          | time: Connect     | debezium.time
            far     | v DATETIME        | '9999-01-01'        | time: Nanoseconds | debezium.time
            """)
    void aValueThatDebeziumWouldChangeStopsTheStreamBeforeItsRow(
            String name, String column, String value, String options, String remedy) {
        String schema = "dbz_stop_" + name;
        Manifest manifest = fromNowOn(schema, "schemaChanges: false, " + Objects.toString(options, ""));
        MYSQL.execute(
                "SET sql_mode = ''",
                "CREATE DATABASE " + schema,
                "CREATE TABLE " + schema + ".t (" + column + ")",
                "INSERT INTO " + schema + ".t VALUES (" + value + ")");
        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitProblem(worker, "ValueDoesNotFit")).contains("column v of " + schema + ".t", remedy);
            assertThat(worker.output()).isEmpty();
        }
    }

    private static Manifest fromNowOn(String schema, String options) {
        return SideBySide.printing(MYSQL, options).including(schema + "\\..*").startingAt(MYSQL.position());
    }
}
