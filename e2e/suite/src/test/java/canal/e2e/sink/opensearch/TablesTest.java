package canal.e2e.sink.opensearch;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.cases.Comparison;
import canal.e2e.sink.ColumnSample;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One worker for each test. A table's index is compared with SELECT. */
@Tag("server")
@Tag("long")
class TablesTest {
    private final MysqlServer source = Sources.MYSQL;
    private final IndexCopy target = IndexCopy.shared();
    private String schema = "";

    @Test
    void documentsAndMappingsFollowAltersRenamesAndDropsAndKeepWhatAUserHasSetUp() {
        target.request("PUT", "/os_ddl.t", """
                {"settings": {"refresh_interval": "7s"}, "aliases": {"os-ddl-mine": {}},
                 "mappings": {"_meta": {"owner": "search"}, "properties": {"note": {"type": "text", "analyzer": "whitespace"}}}}""");
        target.request("PUT", "/os_ddl.t/_doc/1", "{\"id\": 1, \"note\": \"from another product\"}");
        try (Worker worker = start("os_ddl")) {
            execute(
                    "CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(9), n INT, price DECIMAL(5,2), d DATETIME, gone INT, `a.b` BINARY(2))",
                    "INSERT INTO t VALUES (1, 'a ', 7, 1.25, '2024-02-29 12:00:00', 1, 'x'), (2, NULL, NULL, NULL, NULL, NULL, NULL)",
                    "SET time_zone = '+05:30'",
                    """
                    ALTER TABLE t CHANGE n m VARCHAR(12), MODIFY price DECIMAL(6,1), MODIFY d TIMESTAMP(2) NULL, DROP gone,
                      MODIFY note CHAR(9), MODIFY `a.b` BINARY(3), ADD state ENUM('new', 'old') NOT NULL, ADD f FLOAT DEFAULT 0.1,
                      ADD made DATETIME(3) DEFAULT CURRENT_TIMESTAMP(3)""",
                    "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (state, id)",
                    "INSERT INTO t (id, m) VALUES (3, 'no number')",
                    "CREATE TABLE a (id INT PRIMARY KEY)",
                    "CREATE TABLE b (k VARCHAR(700) PRIMARY KEY)",
                    "CREATE TABLE dropped (id INT PRIMARY KEY)",
                    "CREATE TABLE `Bag of` (x INT, y INT)",
                    "INSERT INTO a VALUES (1)",
                    "INSERT INTO b VALUES (''), (REPEAT('k', 700)), ('a/b?\"')",
                    "INSERT INTO dropped VALUES (1)",
                    "INSERT INTO `Bag of` VALUES (1, 1), (1, 2), (1, 3), (2, 2)",
                    "ALTER TABLE `Bag of` DROP y",
                    "DELETE FROM `Bag of` WHERE x = 1 LIMIT 2",
                    "RENAME TABLE a TO spare, b TO a, spare TO b",
                    "DROP TABLE dropped");
            assertEqual(worker);
            assertThat(target.exists("os_ddl.dropped")).isFalse();
            assertThat(target.documents("os-ddl-mine")).containsOnlyKeys("new:1", "new:2", "new:3");
            assertThat(target.documents("os_ddl.t").get("new:1").has("gone")).isFalse();
            JsonNode index = target.request("GET", "/os_ddl.t", "").iterator().next();
            assertThat(index.at("/mappings/properties/m/type").asText()).isEqualTo("text");
            assertThat(index.at("/mappings/properties/note/analyzer").asText()).isEqualTo("whitespace");
            assertThat(index.at("/mappings/_meta/owner").asText()).isEqualTo("search");
            assertThat(index.at("/settings/index/refresh_interval").asText()).isEqualTo("7s");

            execute("DROP DATABASE os_ddl");
            Sources.awaitConfirmed(worker);
            assertThat(target.request("GET", "/os_ddl.*", "")).hasSize(1);
            assertThat(target.exists("os_ddl.t")).isTrue();
            assertThat(target.documents("os_ddl.t")).isEmpty();
        }
    }

    @Test
    void partialImagesAndCascadesAreWorkedOutFromTheIndex() {
        try (Worker worker = start("os_parts")) {
            execute(
                    "CREATE TABLE docs (id INT PRIMARY KEY, n INT DEFAULT 5, s VARCHAR(9) NOT NULL DEFAULT 'x', j JSON, b BLOB)",
                    "CREATE TABLE tree (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES tree (id) ON DELETE CASCADE)",
                    "CREATE TABLE codes (id INT PRIMARY KEY, ci VARCHAR(9) UNIQUE, cs VARCHAR(9) COLLATE utf8mb4_bin UNIQUE)",
                    "CREATE TABLE by_ci (id INT PRIMARY KEY, ci VARCHAR(9), FOREIGN KEY (ci) REFERENCES codes (ci) ON DELETE CASCADE ON UPDATE CASCADE)",
                    "CREATE TABLE by_cs (cs VARCHAR(9) COLLATE utf8mb4_bin, FOREIGN KEY (cs) REFERENCES codes (cs) ON DELETE SET NULL)",
                    "SET binlog_row_image = MINIMAL, binlog_row_value_options = PARTIAL_JSON",
                    "INSERT INTO docs (id, j, b) VALUES (1, JSON_OBJECT('a', REPEAT('a', 200), 'b', JSON_ARRAY(1, 2.5e0), 'c', 1), x'ff')",
                    "UPDATE docs SET j = JSON_REMOVE(JSON_SET(j, '$.b[0]', 9), '$.c')",
                    "UPDATE docs SET id = 2",
                    "INSERT INTO tree VALUES (1, NULL), (2, 1), (3, 2), (4, 3), (5, NULL), (6, 5), (7, NULL)",
                    "UPDATE tree SET parent = 4 WHERE id = 1",
                    "INSERT INTO codes VALUES (1, 'ab', 'ab'), (2, 'cd', 'AB'), (3, 'ef', 'ef'), (4, 'ж*\\\\', NULL), (5, 'ю*\\\\', NULL)",
                    "INSERT INTO by_ci VALUES (1, 'ab'), (2, 'AB'), (3, 'Cd'), (4, 'ef'), (5, 'Ж*\\\\'), (6, 'ю*\\\\')",
                    "INSERT INTO by_cs VALUES ('ab'), ('ab'), ('AB'), ('ef')");
            assertEqual(worker);
            execute(
                    "SET binlog_row_image = MINIMAL",
                    "DELETE FROM tree WHERE id IN (2, 5)",
                    "DELETE FROM codes WHERE id IN (1, 4)",
                    "UPDATE codes SET ci = 'xy' WHERE id = 2",
                    "SET binlog_row_image = NOBLOB",
                    "UPDATE docs SET n = 6");
            assertEqual(worker);
        }
    }

    @Test
    void whatCannotBeFollowedStopsTheStreamAndTheRemedyWorks() {
        try (Worker worker = start("os_stops")) {
            Manifest manifest = worker.manifest();
            execute(
                    "CREATE TABLE p (id INT PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN (5), PARTITION b VALUES LESS THAN (99))",
                    "INSERT INTO p VALUES (1), (7)",
                    "ALTER TABLE p DROP PARTITION a");
            assertThat(Sources.awaitProblem(worker, "RowsNotLogged")).contains("Delete the index os_stops.p,");
            target.request("DELETE", "/os_stops.p", "");
            execute("INSERT INTO p VALUES (8)", "DELETE FROM p WHERE id = 8");
            assertThat(Sources.awaitProblem(worker, "TargetBehind")).contains("os_stops.p, has been deleted");
            worker.restart(Copies.backfill(manifest, "one", "os_stops\\.p"));
            Copies.awaitComplete(worker);
            assertEqual(worker);

            execute("ALTER TABLE p ADD twice INT AS (2 * id)");
            assertThat(Sources.awaitProblem(worker, "RowsNotLogged"))
                    .contains("gives column twice of os_stops.p values");
            assertThat(target.documents("os_stops.p")).containsOnlyKeys("7");
            worker.restart(Copies.backfill(manifest, "two", "os_stops\\.p").with("changes/unloggedRows", "Allow"));
            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> Comparison.assertEqual(source, schema, target));
            assertThat(target.request("GET", "/os_stops.*", ""))
                    .as("no unfinished index is left")
                    .hasSize(1);

            execute("CREATE TABLE P (id INT PRIMARY KEY)", "INSERT INTO P VALUES (7)");
            assertThat(Sources.awaitProblem(worker, "ChangeNotApplied"))
                    .contains("os_stops.P would go to the index os_stops.p");
            worker.restart(manifest.with("sink/opensearch/stateIndex", "os-stops-elsewhere"));
            assertThat(Sources.awaitProblem(worker, "TargetBehind"))
                    .contains("no bookmark", "PUT /os-stops-elsewhere/_doc/");
        }
    }

    @Test
    void aRefusedDocumentStopsTheStreamUntilDeadLettersTakeItAndIsRetriedFromTheSource() {
        target.request("PUT", "/os_letters.t", "{\"mappings\": {\"properties\": {\"v\": {\"type\": \"integer\"}}}}");
        try (Worker worker = start("os_letters")) {
            execute(
                    "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20))",
                    "INSERT INTO t VALUES (1, '1'), (2, 'private')",
                    "INSERT INTO t VALUES (3, '3')");
            assertThat(Sources.awaitProblem(worker, "ChangeNotApplied"))
                    .contains("os_letters.t", "mapper_parsing_exception")
                    .doesNotContain("private");

            Manifest lenient = worker.manifest().with("sink/opensearch/deadLetters", Map.of("to", "os-letters"));
            worker.restart(lenient);
            execute("INSERT INTO t VALUES (4, 'also')");
            Sources.awaitConfirmed(worker);
            assertThat(target.documents("os_letters.t")).containsOnlyKeys("1", "3");
            assertThat(target.documents("os-letters").values())
                    .extracting(letter -> letter.at("/row/v").asText())
                    .containsExactlyInAnyOrder("private", "also");

            target.request(
                    "PUT",
                    "/os_letters.t/_mapping",
                    "{\"properties\": {\"v\": {\"type\": \"integer\", \"ignore_malformed\": true}}}");
            worker.restart(lenient.with("operations", List.of(Map.of("name", "retry", "retryDeadLetters", Map.of()))));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> target.documents("os-letters").isEmpty());
            assertEqual(worker);
        }
    }

    @Test
    void twoSourcesShareAnIndexThroughAnAddedColumnAndOneCannotEmptyIt() {
        try (MysqlServer other = MysqlServer.start(Flavor.MYSQL_8_4)) {
            schema = "os_group";
            Stream.of(source, other)
                    .forEach(server ->
                            server.execute("CREATE DATABASE os_group", "CREATE TABLE os_group.t (id INT PRIMARY KEY)"));
            other.execute("CREATE TABLE os_group.own (id INT PRIMARY KEY)");
            Manifest manifest = Manifest.of("orders", source)
                    .including("os_group\\..*")
                    .with(
                            "sources",
                            Stream.of(source, other)
                                    .map(server -> Map.of(
                                            "name",
                                            "s" + server.port(),
                                            "host",
                                            server.host(),
                                            "port",
                                            server.port(),
                                            "username",
                                            MysqlServer.CAPTURE_USER,
                                            "passwordSecretRef",
                                            Map.of("name", "orders-mysql", "key", "password")))
                                    .toList());
            try (Worker worker = Worker.streaming(target.addressedBy(manifest))) {
                other.execute("INSERT INTO os_group.t VALUES (2)");
                awaitDocuments("os_group.t", "[{\"id\":2}]");
                execute("INSERT INTO t VALUES (1)", "ALTER TABLE t ADD n INT DEFAULT 9", "INSERT INTO t VALUES (3, 3)");
                awaitDocuments("os_group.t", "[{\"id\":1,\"n\":9}, {\"id\":2,\"n\":9}, {\"id\":3,\"n\":3}]");
                other.execute(
                        "USE os_group",
                        "INSERT INTO t VALUES (4)",
                        "ALTER TABLE t ADD INDEX (id)",
                        "ALTER TABLE t ADD n INT DEFAULT 9",
                        "INSERT INTO own VALUES (1)",
                        "TRUNCATE own",
                        "INSERT INTO own VALUES (2)",
                        "TRUNCATE t");
                assertThat(Sources.awaitProblem(worker, "ChangeNotApplied"))
                        .contains("TRUNCATE", "rows of another source");
                awaitDocuments(
                        "os_group.t",
                        "[{\"id\":1,\"n\":9}, {\"id\":2,\"n\":9}, {\"id\":3,\"n\":3}, {\"id\":4,\"n\":9}]");
                awaitDocuments("os_group.own", "[{\"id\":2}]");
            }
        }
    }

    /** A rebuild would show that the two paths see different definitions. */
    @Test
    void aRowHasTheSameDocumentAndIdWhetherItIsCopiedLoggedOrJoined() {
        String columns = ColumnSample.ALL.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", "));
        String values = ColumnSample.ALL.stream().map(ColumnSample::literal).collect(joining(", "));
        for (Flavor flavor : List.of(Flavor.MYSQL_8_4, Flavor.MARIADB_10_11)) {
            MysqlServer server = MysqlServer.shared(flavor);
            String name = "os_paths_" + server.port();
            server.execute(
                    "CREATE DATABASE " + name + " CHARACTER SET utf8mb4",
                    "USE " + name,
                    "CREATE TABLE t (a INT NOT NULL, b VARCHAR(9) NOT NULL, %s, UNIQUE (b, a))".formatted(columns),
                    "CREATE TABLE joined LIKE t",
                    "CREATE TABLE root (id INT PRIMARY KEY)",
                    "CREATE TABLE unused (id INT PRIMARY KEY)",
                    "INSERT INTO t VALUES (1, 'x:y', %s)".formatted(values),
                    "INSERT INTO joined SELECT * FROM t",
                    "INSERT INTO root VALUES (1)");
            Manifest manifest = target.addressedBy(
                            Copies.initial(Manifest.of("orders", server).including(name + "\\..*")))
                    .with(
                            "sink/opensearch/indexes",
                            IndexCopy.yaml(
                                    "[{name: %s, table: %1$s.root, joins: [{name: j, table: %1$s.joined, match: [{column: a, parentColumn: id}]}]}]"
                                            .formatted(name)));
            try (Worker worker = Worker.streaming(manifest)) {
                Copies.awaitComplete(worker);
                Map<String, JsonNode> copied = target.documents(name + ".t");
                server.execute(
                        "USE " + name,
                        "DELETE FROM t",
                        "ALTER TABLE t ADD INDEX (a)",
                        "INSERT INTO t SELECT * FROM joined");
                Sources.awaitConfirmed(worker, server);
                assertThat(target.documents(name + ".t"))
                        .containsOnlyKeys("x%3Ay:1")
                        .isEqualTo(copied);
                assertThat(target.documents(name).get("1").get("j")).isEqualTo(copied.get("x%3Ay:1"));
                assertThat(target.concrete(name + ".t")).isEqualTo(name + ".t");
                assertThat(target.exists(name + ".unused")).isTrue();
            }
        }
    }

    @Test
    void anIndexThatAnotherProductHasFilledLosesItsDocumentsToADeleteOrATruncateOfRowsThatWereNeverSeen() {
        Sources.schema("os_adopted");
        schema = "os_adopted";
        execute(
                "CREATE TABLE u (id INT PRIMARY KEY, code VARCHAR(9))",
                "INSERT INTO t (id) VALUES (1)",
                "INSERT INTO u VALUES (1, 'a'), (2, 'b')");
        target.request("PUT", "/os_adopted.t/_doc/1", "{\"id\": 1}");
        Stream.of("a", "b").forEach(id -> target.request("PUT", "/os-adopted/_doc/" + id, "{}"));
        Manifest manifest = target.addressedBy(Sources.fromNowOn(schema))
                .with(
                        "sink/opensearch/indexes",
                        IndexCopy.yaml("[{name: os-adopted, table: os_adopted.u, id: [code]}]"));
        try (Worker worker = Worker.streaming(manifest)) {
            execute(
                    "TRUNCATE t",
                    "DELETE FROM u WHERE id = 1",
                    "INSERT INTO u VALUES (3, NULL), (4, NULL)",
                    "UPDATE u SET code = 'c' WHERE id = 3");
            Sources.awaitConfirmed(worker);
            assertThat(target.documents("os_adopted.t")).isEmpty();
            assertThat(target.documents("os-adopted")).containsOnlyKeys("b", "c");

            execute("UPDATE u SET code = 'c' WHERE id = 4");
            assertThat(Sources.awaitProblem(worker, "ChangeNotApplied"))
                    .contains("code of os_adopted.u is the same in two rows");
        }
    }

    private void awaitDocuments(String index, String expected) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(
                                target.documents(index).values().toString().replaceAll(",\"@source\":\"s\\d+\"", ""))
                        .isEqualTo(expected));
    }

    private Worker start(String name) {
        schema = name;
        source.execute("CREATE DATABASE " + name + " CHARACTER SET utf8mb4");
        return Worker.streaming(target.addressedBy(Sources.fromNowOn(name)));
    }

    private void execute(String... statements) {
        source.execute(
                Stream.concat(Stream.of("USE " + schema), Stream.of(statements)).toArray(String[]::new));
    }

    private void assertEqual(Worker worker) {
        Sources.awaitConfirmed(worker);
        Comparison.assertEqual(source, schema, target);
    }
}
