package canal.worker.debezium.avro;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names the columns in which two Avro schemas of a table differ. A registry's own message seldom does. */
final class SchemaComparison {
    private static final int MAX_NAMED = 10;

    private SchemaComparison() {}

    /** A sentence and a space, or nothing if there is no earlier schema. It shows no default, which is a value. */
    static String describe(JsonNode earlier, JsonNode later) {
        if (!earlier.has("fields")) {
            return "";
        }
        Map<String, JsonNode> old = columns(earlier);
        var changes = new ArrayList<String>();
        columns(later).forEach((name, column) -> {
            JsonNode before = old.remove(name);
            if (before == null) {
                changes.add("column " + name + " is new" + (column.has("default") ? "" : " and has no default"));
            } else if (!typeOf(before).equals(typeOf(column))) {
                changes.add("column %s was %s and is now %s".formatted(name, typeOf(before), typeOf(column)));
            } else if (!before.equals(column)) {
                changes.add("column " + name + " has another default or other parameters");
            }
        });
        old.keySet().forEach(name -> changes.add("column " + name + " is gone"));
        if (changes.isEmpty()) {
            return "Its columns are those of the latest version, so its names, its envelope or an older version differ. ";
        }
        return changes.stream()
                .limit(MAX_NAMED)
                .collect(Collectors.joining(
                        "; ", "Since the latest version, ", changes.size() > MAX_NAMED ? "; and more. " : ". "));
    }

    /** Of the row in an envelope, or else of the record itself. */
    private static Map<String, JsonNode> columns(JsonNode schema) {
        JsonNode inEnvelope = schema.at("/fields/0/type/1/fields");
        boolean envelope = schema.path("name").asText().endsWith("Envelope") && inEnvelope.isArray();
        var columns = new LinkedHashMap<String, JsonNode>();
        (envelope ? inEnvelope : schema.path("fields"))
                .forEach(field -> columns.put(field.path("name").asText(), field));
        return columns;
    }

    private static String typeOf(JsonNode field) {
        JsonNode type = field.path("type");
        return (type.isArray() ? type.valueStream() : Stream.of(type))
                .map(branch -> branch.isObject()
                        ? branch.path("connect.name").asText(branch.path("type").asText())
                        : branch.asText())
                .sorted(Comparator.comparing("null"::equals))
                .collect(Collectors.joining(" or "));
    }
}
