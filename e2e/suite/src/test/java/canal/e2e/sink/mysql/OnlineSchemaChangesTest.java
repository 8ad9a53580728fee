package canal.e2e.sink.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.e2e.sink.Flat;
import canal.e2e.sink.Sources;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.SchemaTools;
import canal.testbed.SchemaTools.GhOst;
import canal.testbed.broker.KafkaServer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class OnlineSchemaChangesTest {
    private static final String DIGITS =
            "(SELECT 0 d UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)";
    private final MysqlServer mysql = Sources.MYSQL;

    @Test
    void everySinkSeesOneAlterForEachRunThroughWritesAndRestarts() {
        Manifest whole = Sources.schema("osc");
        mysql.execute("CREATE DATABASE copy_osc", "CREATE TABLE copy_osc.t LIKE osc.t");
        Topic topic = Topic.create(KafkaServer.shared(), "osc_t", 1);
        Manifest narrow = whole.with("tables/columns", List.of(Map.of("table", "osc.t", "exclude", List.of("pad"))));
        // No other topic exists or may be created, so a message about a shadow would stop the stream.
        Manifest publishing =
                topic.addressedBy(narrow).with("sink/kafka/topicRules", List.of(Map.of("tables", "osc\\..*")));
        try (var mirror = Worker.streaming(Targets.copying(mysql, mysql, List.of("osc")));
                var kafka = Worker.streaming(publishing);
                var tcp = Worker.streaming(narrow.including("osc\\.t").withTcp(Ports.free()))) {
            mysql.execute("INSERT INTO osc.t VALUES (0, 'hush')");
            var pt = CompletableFuture.runAsync(() ->
                    SchemaTools.pt(mysql, "osc", "t", "CHANGE pad secret LONGTEXT, ADD n INT NOT NULL DEFAULT 7"));
            int rows = 1;
            while (!pt.isDone()) {
                mysql.execute("INSERT INTO osc.t (id) VALUES (" + rows++ + ")");
            }
            pt.join();

            var ghOst = new GhOst("osc", "t");
            mysql.execute(
                    ghOst.begin("RENAME COLUMN secret TO s, ADD m INT DEFAULT 8 FIRST"),
                    ghOst.copy("id, s, n", "id, secret, n"));
            Sources.awaitConfirmed(kafka);
            kafka.restart();
            mirror.restart();
            mysql.execute(ghOst.cutOver(), ghOst.cleanUp(), "INSERT INTO osc.t VALUES (1, -1, 'hush', 1)");

            awaitEqual(mirror, "osc");
            Sources.awaitConfirmed(kafka);
            assertThat(topic.texts()).noneMatch(text -> text.matches("(?s).*(hush|_t_).*"));
            assertThat(topic.texts().stream()
                            .map(text -> Flat.parse(text.getBytes(StandardCharsets.UTF_8))
                                    .path("type")
                                    .asText()))
                    .hasSize(rows + 3)
                    .filteredOn(type -> !type.equals("INSERT"))
                    .containsExactly("ALTER", "ALTER");
            int all = rows + 1;
            try (var client = StockClient.subscribed(tcp)) {
                List<Received> entries =
                        client.takeUntil(taken -> Received.rowsOf(taken).size() == all);
                assertThat(entries)
                        .filteredOn(entry -> entry.change().getIsDdl())
                        .hasSize(2);
                assertThat(entries).noneMatch(entry -> entry.change().toString().contains("hush"));
            }
        }
    }

    @Tag("long")
    @Test
    void aCopyThatRunsMeanwhileTakesTheTableWholeAndNoShadow() {
        Sources.schema("osccopy");
        mysql.execute(
                "CREATE DATABASE copy_osccopy",
                "CREATE TABLE copy_osccopy.t LIKE osccopy.t",
                "INSERT INTO osccopy.t SELECT a.d * 100 + b.d * 10 + c.d, 'p' FROM %1$s a, %1$s b, %1$s c"
                        .formatted(DIGITS));
        var ghOst = new GhOst("osccopy", "t");
        mysql.execute(ghOst.begin("ADD n INT DEFAULT 7"), ghOst.copy("id, pad", "id, pad"));
        Manifest manifest = Targets.copying(mysql, mysql, List.of("osccopy"))
                .with("snapshot", Map.of("mode", "Initial", "rowsPerSecond", 400));
        try (var mirror = Worker.streaming(manifest)) {
            Targets.awaitRows(mirror, mysql, "SELECT COUNT(*) > 0 FROM copy_osccopy.t", "1");
            mysql.execute(ghOst.firstOfTwoSteps());
            Targets.awaitThat(
                    mirror, "the copy to miss the table", () -> mirror.log().contains("SnapshotStalled"));
            mysql.execute(ghOst.secondOfTwoSteps(), ghOst.cleanUp());

            awaitEqual(mirror, "osccopy");
            assertThat(Targets.rows(mysql, "SHOW TABLES FROM copy_osccopy")).containsExactly("t");
        }
    }

    private void awaitEqual(Worker mirror, String schema) {
        String query = "SELECT * FROM %s.t ORDER BY id";
        Targets.awaitThat(
                mirror,
                "equal tables",
                () -> mysql.rows(query.formatted(schema)).equals(mysql.rows(query.formatted(Targets.copyOf(schema)))));
    }
}
