package canal.e2e.cases;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import canal.testbed.MysqlServer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What SELECT returns for one table, with values in a form that compares by meaning and not by spelling.
 *
 * @param types each column's type without its arguments
 */
record Snapshot(
        String database, String table, Map<String, String> types, List<String> key, List<Map<String, String>> rows) {
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private static final int LONGEST_SHOWN = 400;

    static List<Snapshot> of(MysqlServer server, String database) {
        return of(server, database, false);
    }

    /** @param labels whether an ENUM or SET is read as its labels, and not as its number */
    static List<Snapshot> of(MysqlServer server, String database, boolean labels) {
        return server.rows("SHOW FULL TABLES IN " + database + " WHERE Table_type <> 'VIEW'").stream()
                .map(table -> of(server, database, table.getFirst(), labels))
                .toList();
    }

    private static Snapshot of(MysqlServer server, String database, String table, boolean labels) {
        String where = " WHERE TABLE_SCHEMA = '%s' AND TABLE_NAME = '%s'".formatted(database, table);
        var types = new LinkedHashMap<String, String>();
        server.rows("SELECT COLUMN_NAME, DATA_TYPE FROM information_schema.COLUMNS" + where)
                .forEach(column -> types.put(column.get(0), column.get(1)));
        List<String> key = server
                .rows("SELECT COLUMN_NAME FROM information_schema.STATISTICS" + where + " AND INDEX_NAME = 'PRIMARY'")
                .stream()
                .map(List::getFirst)
                .toList();
        String columns = types.entrySet().stream()
                .map(column -> selected("`" + column.getKey() + "`", column.getValue(), labels))
                .collect(joining(", "));
        var rows = new ArrayList<Map<String, String>>();
        try (Connection connection = server.connect();
                var statement = connection.createStatement()) {
            statement.execute("SET time_zone = '+00:00'");
            ResultSet result = statement.executeQuery("SELECT %s FROM `%s`.`%s`".formatted(columns, database, table));
            while (result.next()) {
                var row = new LinkedHashMap<String, String>();
                for (Map.Entry<String, String> column : types.entrySet()) {
                    row.put(column.getKey(), meaning(result.getString(row.size() + 1), column.getValue()));
                }
                rows.add(row);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return new Snapshot(database, table, types, key, rows);
    }

    /** A delivered row in the form of the selected ones, without the columns that no longer exist. */
    Map<String, String> comparable(Map<String, String> delivered) {
        var row = new LinkedHashMap<String, String>();
        types.forEach((column, type) -> {
            if (delivered.containsKey(column)) {
                String value = delivered.get(column);
                boolean bytes = value != null && holdsBytes(type);
                row.put(
                        column,
                        meaning(
                                bytes ? HexFormat.of().withUpperCase().formatHex(value.getBytes(ISO_8859_1)) : value,
                                type));
            }
        });
        return row;
    }

    private static String selected(String column, String type, boolean labels) {
        if (holdsBytes(type)) {
            return "HEX(" + column + ")";
        }
        boolean numbered =
                type.equals("bit") || (!labels && List.of("enum", "set").contains(type));
        return "CAST(%s AS CHAR CHARACTER SET utf8mb4)"
                .formatted(numbered ? "CAST(" + column + " AS UNSIGNED)" : column);
    }

    private static boolean holdsBytes(String type) {
        return type.endsWith("binary") || type.endsWith("blob") || type.equals("point");
    }

    private static String meaning(String text, String type) {
        if (text == null) {
            return null;
        }
        String meaning = switch (type) {
            case "float" -> Float.valueOf(text).toString();
            case "double" -> Double.valueOf(text).toString();
            case "json" -> meaning(json(text));
            default -> text;
        };
        return meaning.length() <= LONGEST_SHOWN
                ? meaning
                : meaning.length() + " characters of hash " + meaning.hashCode();
    }

    private static String meaning(JsonNode node) {
        if (node.isObject()) {
            return node.propertyStream()
                    .map(member -> member.getKey() + ": " + meaning(member.getValue()))
                    .sorted()
                    .collect(joining(", ", "{", "}"));
        }
        if (node.isArray()) {
            return node.valueStream().map(Snapshot::meaning).toList().toString();
        }
        return node.isNumber() ? node.decimalValue().stripTrailingZeros().toString() : node.toString();
    }

    static JsonNode json(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new AssertionError("Not JSON: " + text, e);
        }
    }
}
