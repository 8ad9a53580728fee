package canal.e2e.values;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Every way in which we differ from the recordings. Each puts the right value in place of Canal's. */
final class Corrections {
    /** Canal repeats the spelling of the DDL. Apart from these, the server's differs only in case. */
    private static final Map<String, String> SERVER_SPELLINGS = Map.of(
            "int(11)", "int",
            "integer", "int",
            "int8", "bigint",
            "boolean", "tinyint(1)",
            "tinyint(1) unsigned", "tinyint unsigned",
            "decimal", "decimal(10,0)",
            "numeric(4,1)", "decimal(4,1)",
            "real", "double",
            "double precision", "double",
            "double(30)", "double");

    /** Declared as {@code VARCHAR(8) CHARACTER SET binary}, which the server makes a VARBINARY. */
    private static final String BINARY_VARCHAR = "cb";

    private static final String UNEVEN_OLD = """
            [{"qty":"11"},{"qty":"12","note":null},{"sku":"c","qty":"13","note":"three"}]""";
    private static final String EVEN_OLD = """
            [{"sku":"a","qty":"11","note":""},{"sku":"b","qty":"12","note":null},{"sku":"c","qty":"13","note":"three"}]""";

    private final Map<Cell, String> rightValues = new HashMap<>();
    private final Set<Cell> unused = new HashSet<>();

    private record Cell(String table, String id, String column, String canalText) {}

    Corrections() {
        for (ObjectNode line : Recordings.objects("corrections.jsonl")) {
            var cell = new Cell(text(line, "table"), text(line, "id"), text(line, "column"), text(line, "canal"));
            rightValues.put(cell, text(line, "right"));
            unused.add(cell);
        }
    }

    Set<?> unused() {
        return unused;
    }

    List<ObjectNode> entries(String script) {
        List<ObjectNode> entries = new ArrayList<>();
        for (ObjectNode entry : Recordings.objects(script + ".entries.jsonl")) {
            for (JsonNode row : entry.path("rows")) {
                correctImage(text(entry, "table"), row.get("before"));
                correctImage(text(entry, "table"), row.get("after"));
            }
            addUnlessXa(entry, text(entry, "eventType"), 3, entries);
        }
        return entries;
    }

    List<String> flatMessages(String script) {
        List<ObjectNode> messages = new ArrayList<>();
        for (ObjectNode message : Recordings.objects(script + ".flat.jsonl")) {
            for (int row = 0; row < message.get("data").size(); row++) {
                String id = text(message.get("data").get(row), "id");
                correctRow(text(message, "table"), id, message.get("data").path(row));
                correctRow(text(message, "table"), id, message.get("old").path(row));
            }
            for (Map.Entry<String, JsonNode> type : message.get("mysqlType").properties()) {
                String column = type.getKey();
                message.withObjectProperty("mysqlType")
                        .put(column, spelling(column, type.getValue().asText()));
                if (column.equals(BINARY_VARCHAR)) {
                    message.withObjectProperty("sqlType").put(column, Types.BLOB);
                }
            }
            addUnlessXa(message, text(message, "type"), 1, messages);
        }
        return messages.stream()
                .map(message -> Recordings.print(message).replace(UNEVEN_OLD, EVEN_OLD))
                .toList();
    }

    /** An XA transaction arrives as an ordinary one if it commits, and otherwise not at all. */
    private static void addUnlessXa(ObjectNode next, String type, int sizeOfTransaction, List<ObjectNode> kept) {
        if (type.equals("XAROLLBACK")) {
            kept.subList(kept.size() - sizeOfTransaction, kept.size()).clear();
        } else if (!type.equals("XACOMMIT")) {
            kept.add(next);
        }
    }

    private void correctImage(String table, JsonNode image) {
        String id = image.valueStream()
                .filter(column -> text(column, "name").equals("id"))
                .map(column -> text(column, "value"))
                .findFirst()
                .orElse("");
        for (JsonNode node : image) {
            ObjectNode column = (ObjectNode) node;
            String name = text(column, "name");
            column.put("mysqlType", spelling(name, text(column, "mysqlType")));
            column.put("value", right(new Cell(table, id, name, text(column, "value"))));
            if (name.equals(BINARY_VARCHAR)) {
                column.put("sqlType", Types.BLOB);
            }
        }
    }

    private void correctRow(String table, String id, JsonNode row) {
        for (Map.Entry<String, JsonNode> value : row.properties()) {
            if (!value.getValue().isNull()) {
                var cell = new Cell(table, id, value.getKey(), value.getValue().asText());
                ((ObjectNode) row).put(value.getKey(), right(cell));
            }
        }
    }

    private String right(Cell cell) {
        unused.remove(cell);
        return rightValues.getOrDefault(cell, cell.canalText());
    }

    private static String spelling(String column, String declared) {
        if (column.equals(BINARY_VARCHAR)) {
            return "varbinary(8)";
        }
        int members = declared.contains("'") ? declared.indexOf('\'') : declared.length();
        String name = declared.substring(0, members).toLowerCase(Locale.ROOT).replace("national ", "");
        return SERVER_SPELLINGS.getOrDefault(name, name.replace("geometrycollection", "geomcollection"))
                + declared.substring(members);
    }

    private static String text(JsonNode object, String field) {
        return object.path(field).asText();
    }
}
