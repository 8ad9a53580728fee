package canal.e2e.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HexFormat;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns that SELECT * does not show, and rows that the log gives only in part. */
@Tag("server")
@Tag("slow")
class UnusualTablesTest {
    @ParameterizedTest(name = "full row metadata: {0}")
    @ValueSource(booleans = {false, true})
    void mysqlTablesThatStopCanalStream(boolean fullRowMetadata) {
        try (var server = MysqlServer.start(MysqlOptions.of(Flavor.MYSQL_9_6).withFullRowMetadata(fullRowMetadata));
                var consumers = new Consumers(server, Manifest.of("unusual", server))) {
            ObjectNode generatedKey = lastMessage(server, consumers, Recordings.script("stalls/generated-primary-key"));
            assertThat(generatedKey.get("data")).hasToString("[{\"my_row_id\":\"1\",\"v\":\"1\"}]");
            assertThat(generatedKey.get("pkNames")).hasToString("[\"my_row_id\"]");

            ObjectNode invisible = lastMessage(server, consumers, Recordings.script("stalls/invisible-column"));
            assertThat(invisible.get("data")).hasToString("[{\"id\":\"1\",\"hidden\":\"9\"}]");

            ObjectNode vector = lastMessage(server, consumers, Recordings.script("stalls/vector-column"));
            assertThat(HexFormat.of().formatHex(vector.at("/data/0/e").asText().getBytes(ISO_8859_1)))
                    .isEqualTo("0000803f" + "00000040" + "00004040");
            assertThat(vector.at("/mysqlType/e").asText()).isEqualTo("vector(3)");

            ObjectNode functionalIndex = lastMessage(server, consumers, """
                    CREATE TABLE marks.indexed (id INT PRIMARY KEY, v VARCHAR(9), KEY ((LOWER(v))), KEY ((id + 1)));
                    ALTER TABLE marks.indexed ADD late INT UNSIGNED;
                    INSERT INTO marks.indexed VALUES (1, 'Up', 4294967295);
                    UPDATE marks.indexed SET v = 'Down';
                    """);
            assertThat(functionalIndex.get("data"))
                    .hasToString("[{\"id\":\"1\",\"v\":\"Down\",\"late\":\"4294967295\"}]");

            ObjectNode defaults = lastMessage(server, consumers, """
                    CREATE TABLE marks.defaults (id INT PRIMARY KEY DEFAULT 1, v INT DEFAULT 2);
                    SET binlog_row_image = MINIMAL;
                    INSERT INTO marks.defaults VALUES ();
                    """);
            assertThat(defaults.get("type").asText()).isEqualTo("INSERT");
            assertThat(defaults.get("data")).hasSize(1);

            ObjectNode expression = lastMessage(server, consumers, """
                    CREATE TABLE marks.docs (id INT PRIMARY KEY, skipped JSON, j JSON);
                    INSERT INTO marks.docs VALUES (1, '1', JSON_OBJECT('a', 1, 'b', 2, 'c', 3, 'pad', REPEAT('p', 99)));
                    SET binlog_row_image = MINIMAL, binlog_row_value_options = PARTIAL_JSON;
                    UPDATE marks.docs SET j = JSON_REMOVE(JSON_SET(j, '$.a', 7, '$.b', 8), '$.c');
                    """);
            assertThat(expression.at("/data/0/j").asText())
                    .isEqualTo("JSON_REMOVE(JSON_REPLACE(j, '$.a', 7, '$.b', 8), '$.c')");
        }
    }

    @ParameterizedTest(name = "full row metadata: {0}")
    @ValueSource(booleans = {false, true})
    void mariaDbKeepsItsHashesToItselfAndShowsItsPeriods(boolean fullRowMetadata) {
        try (var server =
                        MysqlServer.start(MysqlOptions.of(Flavor.MARIADB_10_11).withFullRowMetadata(fullRowMetadata));
                var consumers = new Consumers(server, Manifest.of("unusual", server))) {
            ObjectNode hashed = lastMessage(server, consumers, """
                    CREATE TABLE marks.hashed (a TEXT UNIQUE, b VARCHAR(5000) UNIQUE, n BIGINT);
                    INSERT INTO marks.hashed VALUES ('a', 'b', -1);
                    """);
            assertThat(hashed.get("data")).hasToString("[{\"a\":\"a\",\"b\":\"b\",\"n\":\"-1\"}]");
            assertThat(hashed.get("pkNames").isNull()).isTrue();

            ObjectNode versioned = lastMessage(server, consumers, """
                    CREATE TABLE marks.versioned (id INT PRIMARY KEY, a TEXT UNIQUE) WITH SYSTEM VERSIONING;
                    SET timestamp = 1700000000.25;
                    INSERT INTO marks.versioned VALUES (1, 'a');
                    """);
            assertThat(versioned.get("data")).hasToString("""
                    [{"id":"1","a":"a","row_start":"2023-11-14 22:13:20.250000","row_end":"2038-01-19 03:14:07.999999"}]""");
            assertThat(versioned.get("pkNames")).hasToString("[\"id\",\"row_end\"]");

            ObjectNode defaults = lastMessage(server, consumers, """
                    CREATE TABLE marks.defaults (id INT PRIMARY KEY DEFAULT 1, v INT DEFAULT 2);
                    SET binlog_row_image = MINIMAL;
                    INSERT INTO marks.defaults VALUES ();
                    """);
            assertThat(defaults.get("type").asText()).isEqualTo("INSERT");
            assertThat(defaults.get("data")).hasSize(1);
        }
    }

    private static ObjectNode lastMessage(MysqlServer server, Consumers consumers, String script) {
        server.runScript(script);
        return Recordings.parse(consumers.take().lines().getLast());
    }
}
