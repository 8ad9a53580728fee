package canal.e2e.values;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.SourceTable;
import canal.e2e.sink.Sources;
import canal.e2e.sink.postgresql.PostgresqlTarget;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code -Dcanal.seed} gives the first seed. A table's name begins with that of its script. */
@Tag("server")
@Tag("long")
class RandomScriptsInPostgresqlTest {
    private static final long FIRST_SEED = Long.getLong("canal.seed", 0);
    private static final int SCRIPTS = 40;
    private static final String SCHEMA = "scripts";
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .build();

    /** The worker is killed halfway. */
    @ParameterizedTest(name = "{0} with {1} images")
    @CsvSource({"MYSQL_8_4, FULL, 0", "MARIADB_10_11, FULL, 100", "MYSQL_8_4, MINIMAL, 200"})
    void everyScriptLeavesTheTargetEqualToTheSource(Flavor flavor, String image, int from) throws SQLException {
        var scripts = new HashMap<String, List<String>>();
        try (var source = MysqlServer.start(MysqlOptions.of(flavor).withFlags("--binlog-row-image=" + image));
                var target = new PostgresqlTarget();
                Worker worker = Worker.streaming(
                        target.addressedBy(Manifest.of("orders", source).including(SCHEMA + "\\..*")));
                Connection connection = source.connect();
                Statement session = connection.createStatement()) {
            session.setEscapeProcessing(false);
            session.execute("CREATE DATABASE %s; USE %1$s; %s".formatted(SCHEMA, RandomScript.SQL_MODE));
            for (int i = 0; i < SCRIPTS; i++) {
                long seed = FIRST_SEED + from + i;
                scripts.put("s" + seed + "_", new RandomScript(seed, source, session).run());
                if (i == SCRIPTS / 2) {
                    worker.kill();
                    worker.restart();
                }
            }
            MysqlServer.Position end = source.position();
            worker.awaitReport("come to the end", report -> Sources.hasConfirmed(report, end) || hasStopped(worker));
            assertThat(hasStopped(worker))
                    .as(() -> worker.log()
                            + scriptNamedIn(String.valueOf(worker.report().get().problem()), scripts))
                    .isFalse();

            List<String> tables = source.rows("SHOW TABLES IN " + SCHEMA).stream()
                    .map(List::getFirst)
                    .toList();
            assertThat(target.query("SELECT tablename FROM pg_tables WHERE schemaname = '" + SCHEMA + "'"))
                    .containsExactlyInAnyOrderElementsOf(tables);
            int rows = 0;
            for (String table : tables) {
                var types = new LinkedHashMap<String, String>();
                source.rows(
                                "SELECT COLUMN_NAME, DATA_TYPE FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = '%s' AND TABLE_NAME = '%s'"
                                        .formatted(SCHEMA, table))
                        .forEach(column -> types.put(column.getFirst(), column.getLast()));
                List<String> expected = selected(source, table, types, target);
                rows += expected.size();
                // A table that has got a generated column may still be being copied.
                await().atMost(Duration.ofMinutes(1))
                        .pollDelay(Duration.ZERO)
                        .untilAsserted(() -> assertThat(
                                        target.rows(new SourceTable(SCHEMA, table, types, List.of())).stream()
                                                .map(row -> spelled(row, types)))
                                .as(() -> table + " after:\n" + scriptNamedIn(table, scripts))
                                .containsExactlyInAnyOrderElementsOf(expected));
            }
            assertThat(rows).isGreaterThan(3 * SCRIPTS);
        }
    }

    private static boolean hasStopped(Worker worker) {
        return worker.report()
                .filter(report ->
                        report.problem() != null && !report.problem().reason().matches("Sink.*|SourceUnreachable"))
                .isPresent();
    }

    private static String scriptNamedIn(String text, Map<String, List<String>> scripts) {
        return scripts.keySet().stream()
                .filter(text::contains)
                .flatMap(name -> scripts.get(name).stream())
                .collect(joining(";\n"));
    }

    private static List<String> selected(
            MysqlServer source, String table, Map<String, String> types, PostgresqlTarget target) {
        List<String> columns = List.copyOf(types.keySet());
        String list = columns.stream()
                .map(column -> readingOf(types.get(column)).select(column))
                .collect(joining(", "));
        var rows = new ArrayList<String>();
        for (List<String> cells : source.rows("SELECT %s FROM %s.%s".formatted(list, SCHEMA, table))) {
            var row = new HashMap<String, String>();
            for (int i = 0; i < columns.size(); i++) {
                String type = types.get(columns.get(i));
                if (cells.get(i) != null) {
                    String value = readingOf(type).ofSelected(cells.get(i));
                    row.put(columns.get(i), type.equals("json") ? value : target.expected(type, value));
                }
            }
            rows.add(spelled(row, types));
        }
        return rows;
    }

    private static Reading readingOf(String type) {
        return type.matches("enum|set|json")
                ? Reading.TEXT
                : type.equals("decimal") ? Reading.NUMBER : Reading.of(type);
    }

    private static String spelled(Map<String, String> row, Map<String, String> types) {
        return types.keySet().stream()
                .map(column ->
                        column + "=" + (row.get(column) == null ? "NULL" : meaning(row.get(column), types.get(column))))
                .collect(joining(" | "));
    }

    private static String meaning(String value, String type) {
        try {
            return switch (type) {
                case "float" -> Float.valueOf(value).toString();
                case "double" -> Double.valueOf(value).toString();
                case "time", "datetime", "timestamp" -> value.contains(".") ? value.replaceFirst("\\.?0*$", "") : value;
                case "inet6" -> InetAddress.ofLiteral(value).toString();
                case "json" -> meaning(JSON.readTree(value));
                default -> value;
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String meaning(JsonNode node) {
        if (node.isObject()) {
            return node.propertyStream()
                    .map(member -> member.getKey().replace('\0', '\uFFFD') + ": " + meaning(member.getValue()))
                    .sorted()
                    .collect(joining(", ", "{", "}"));
        }
        if (node.isArray()) {
            return node.valueStream()
                    .map(RandomScriptsInPostgresqlTest::meaning)
                    .toList()
                    .toString();
        }
        if (node.isNumber()) {
            return node.decimalValue().stripTrailingZeros().toString();
        }
        return node.isTextual() ? '"' + node.asText().replace('\0', '\uFFFD') + '"' : node.toString();
    }
}
