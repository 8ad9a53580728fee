package canal.e2e.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every value that must not get out has "hush" in it. */
@Tag("server")
class MasksAndRowFiltersTest {
    private final MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);

    @Test
    void noHiddenValueReachesAClientTheStateTheStatusOrTheLog() throws IOException {
        server.execute(
                "CREATE DATABASE ruled",
                "CREATE TABLE ruled.users (login VARCHAR(64) PRIMARY KEY, card VARCHAR(20), note TEXT, doc JSON, open INT)",
                "INSERT INTO ruled.users SELECT CONCAT('hush', n), 'hush', 'aahush', '{}', 1 FROM "
                        + Copies.numbers(30),
                "INSERT INTO ruled.users VALUES ('hush-out', 'hush', 'bbhush', '{\"a\": \"hush-in-the-past\", \"b\": 1.50}', 0)");
        Manifest manifest = Copies.initial(Specs.withHashKey(Manifest.of("orders", server)), 20)
                .including("ruled\\..*")
                .withTcp(Ports.free())
                .with("changes/statements", true)
                .with(
                        "tables/rows",
                        List.of(Map.of(
                                "table",
                                "ruled.users",
                                "where",
                                "open == 1 && int(card == 'hush!' ? card : '1') == 1")))
                .with(
                        "tables/columns",
                        List.of(Map.of(
                                "table",
                                "ruled.users",
                                "mask",
                                List.of(
                                        Map.of("column", "login", "with", "Hash"),
                                        Map.of("column", "card", "with", "Redact"),
                                        Map.of("column", "note", "with", "Truncate", "length", 2)))));
        var entries = new ArrayList<Received>();

        try (Worker worker = Worker.streaming(manifest);
                StockClient client = StockClient.subscribed(worker)) {
            while (!Copies.isComplete(worker)) {
                StockClient.Batch batch = client.poll();
                entries.addAll(batch.entries());
                client.ack(batch);
                assertHidden(stateOf(worker));
            }
            assertThat(Received.rowsOf(entries))
                    .hasSize(30)
                    .allMatch(row -> "***".equals(row.get("card")) && "aa".equals(row.get("note")))
                    .anyMatch(row -> Specs.hashOf("hush7").equals(row.get("login")));

            server.execute(
                    "USE ruled",
                    "SET binlog_rows_query_log_events = ON, binlog_row_value_options = PARTIAL_JSON",
                    "UPDATE users SET open = 1, doc = JSON_REPLACE(doc, '$.a', 'now') WHERE login = 'hush-out'",
                    "UPDATE users SET card = 'hush2', note = 'aahush2' WHERE login = 'hush1'",
                    "ALTER TABLE users RENAME COLUMN card TO pan, RENAME COLUMN open TO shown, RENAME clients",
                    "ALTER TABLE clients ALTER pan SET DEFAULT 'hush'",
                    "UPDATE clients SET shown = 0 WHERE login = 'hush2'",
                    "CREATE TABLE archive LIKE clients",
                    "INSERT INTO archive SELECT * FROM clients WHERE login IN ('hush2', 'hush3')",
                    "UPDATE clients SET pan = 'hush!' WHERE login = 'hush4'");
            List<Received> later =
                    client.takeUntil(taken -> Received.rowsOf(taken).size() >= 3);
            entries.addAll(later);

            assertThat(Received.rowsOf(later))
                    .map(row -> row.type() + " " + row.table() + " "
                            + (row.after().isEmpty() ? row.before() : row.after()).values())
                    .containsExactly(
                            "INSERT ruled.users [%s, ***, bb, {\"a\": \"now\", \"b\": 1.5}, 1]"
                                    .formatted(Specs.hashOf("hush-out")),
                            "DELETE ruled.clients [%s, ***, aa, {}, 1]".formatted(Specs.hashOf("hush2")),
                            "INSERT ruled.archive [%s, ***, aa, {}, 1]".formatted(Specs.hashOf("hush3")));
            assertThat(later).anyMatch(entry -> entry.change().getSql().contains("ALTER pan SET DEFAULT"));
            assertThat(worker.awaitProblem().reason()).isEqualTo("RowFilterFailed");
            entries.forEach(entry -> assertHidden(entry.entry().toByteString().toString(ISO_8859_1)));
            assertHidden(worker.report().orElseThrow() + worker.metrics() + worker.log() + stateOf(worker));
        }
    }

    @Test
    @Tag("long")
    void checkFindsWhatWouldStopTheStream() {
        Manifest manifest = Servers.schema(server, "misruled");
        server.execute("ALTER TABLE misruled.t ADD born DATE");

        Cli.Result result = Cli.check(
                where(manifest, "misruled.t", "born > '2020-01-01'"),
                where(manifest, "misruled.t", "bron == null"),
                masking(manifest, "misruled.t", "id"),
                masking(manifest, "misruled.t", "padd"),
                where(masking(manifest, "misruled.t", "pad"), "misruled.t", "born == null"));

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out().replaceAll("\\s+", " "))
                .containsSubsequence(
                        "timestamp(",
                        "tables.rows names bron",
                        "The nearest is born",
                        "cannot mask id",
                        "Use Hash",
                        "tables.columns names padd",
                        "The nearest is pad");
        assertThat(result.out().substring(result.out().lastIndexOf("Destination ")))
                .doesNotContain("InvalidSpec", "RowFilterFailed");
        Cli.Result inSql = Cli.check(where(manifest, "misruled.t", "id = 1 AND pad IS NULL"));
        assertThat(inSql.code()).isEqualTo(2);
        assertThat(inSql.err()).contains("spec.tables.rows[0].where", "== for =", "&& for AND");
    }

    @Test
    @Tag("long")
    void partialJsonUpdatesAreMaskedOrPassedOnUnderMinimalImages() {
        Manifest manifest = masking(Servers.schema(server, "ruled_json"), "ruled_json.t", "secret");
        server.execute(
                "ALTER TABLE ruled_json.t ADD secret JSON, ADD open JSON",
                "INSERT INTO ruled_json.t VALUES (1, NULL, JSON_OBJECT('a', 'long enough', 'b', REPEAT('x', 50)), JSON_OBJECT('a', 1, 'b', REPEAT('x', 50)))");
        Manifest fromHere = manifest.startingAt(server.position());
        server.execute(
                "SET binlog_row_image = MINIMAL, binlog_row_value_options = PARTIAL_JSON",
                "UPDATE ruled_json.t SET secret = JSON_REPLACE(secret, '$.a', 'hush'), open = JSON_REPLACE(open, '$.a', 2)");

        try (Worker worker = Worker.start(fromHere)) {
            assertThat(Printed.data(worker, server))
                    .singleElement()
                    .asString()
                    .contains("secret:null", "open:JSON_REPLACE(");
            assertHidden(worker.output().toString());
        }
    }

    @Test
    @Tag("long")
    void tailAppliesTheRulesAndAMisspeltMaskStopsARun() {
        Manifest manifest = Servers.schema(server, "ruled_tail").startingAt(server.position());
        server.execute("INSERT INTO ruled_tail.t VALUES (1, 'hush'), (20202, 'hush')");

        Cli.Result tail = Cli.on(
                List.of(where(masking(manifest, "ruled_tail.t", "pad"), "ruled_tail.t", "id < 5")),
                "tail",
                "--since",
                "1m",
                "--no-follow");

        assertThat(tail.out()).as(tail.err()).contains("***").doesNotContain("hush", "20202");
        try (Worker worker = Worker.start(masking(manifest, "ruled_tail.t", "padd"))) {
            assertThat(worker.awaitProblem().message()).contains("The nearest is pad");
            assertThat(worker.output()).isEmpty();
        }
    }

    private static Manifest where(Manifest manifest, String table, String condition) {
        return manifest.with("tables/rows", List.of(Map.of("table", table, "where", condition)));
    }

    private static Manifest masking(Manifest manifest, String table, String column) {
        return manifest.with(
                "tables/columns",
                List.of(Map.of("table", table, "mask", List.of(Map.of("column", column, "with", "Redact")))));
    }

    /** A snapshot stores its last key as a literal, which for text is hexadecimal. */
    private static void assertHidden(String text) {
        assertThat(text)
                .doesNotContainIgnoringCase("hush", HexFormat.of().formatHex("hush".getBytes(UTF_8)), Specs.HASH_KEY);
    }

    private static String stateOf(Worker worker) throws IOException {
        var state = new StringBuilder();
        try (Stream<Path> files = Files.walk(worker.stateFolder())) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                state.append(Files.readString(file, ISO_8859_1));
            }
        } catch (NoSuchFileException | UncheckedIOException _) {
            // The worker has replaced a file meanwhile.
            return stateOf(worker);
        }
        return state.toString();
    }
}
