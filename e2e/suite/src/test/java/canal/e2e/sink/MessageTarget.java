package canal.e2e.sink;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A broker as the target of the contract. It reads flat messages as a consumer that keeps a copy would. */
public interface MessageTarget extends OrderedTarget {
    /** Every message that has arrived so far, in the order of arrival. */
    List<byte[]> messages();

    @Override
    default List<Integer> arrived() {
        return messagesOf("events").stream()
                .flatMap(message -> message.path("data").valueStream())
                .map(row -> row.path("id").asInt())
                .toList();
    }

    @Override
    default List<Map<String, String>> samples() {
        var rows = new TreeMap<Integer, Map<String, String>>();
        for (JsonNode message : messagesOf("samples")) {
            String type = message.path("type").asText();
            if (type.equals("TRUNCATE")) {
                rows.clear();
            }
            for (int i = 0; i < message.path("data").size(); i++) {
                JsonNode row = message.path("data").path(i);
                int id = row.path("id").asInt();
                rows.remove(message.path("old").path(i).path("id").asInt(id));
                if (!type.equals("DELETE")) {
                    rows.put(id, withoutNulls(row));
                }
            }
        }
        return List.copyOf(rows.values());
    }

    private List<JsonNode> messagesOf(String table) {
        return messages().stream()
                .map(Flat::parse)
                .filter(message -> message.path("table").asText().equals(table))
                .toList();
    }

    private static Map<String, String> withoutNulls(JsonNode row) {
        var values = new HashMap<String, String>();
        row.properties().stream()
                .filter(column -> !column.getValue().isNull())
                .forEach(column -> values.put(column.getKey(), column.getValue().asText()));
        return values;
    }
}
