package canal.e2e.sink;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The tables that a consumer of a stream keeps. It ignores DDL, except TRUNCATE. */
public abstract class ReplayedCopy implements TableCopy {
    /** Each table's rows by their key, or by all their values if there is no key; only then can there be several. */
    private final Map<List<String>, Map<Object, List<Map<String, String>>>> tables = new HashMap<>();

    /** Applies what has arrived since the last call. */
    protected abstract void catchUp();

    @Override
    public final List<Map<String, String>> rows(SourceTable table) {
        catchUp();
        synchronized (this) {
            return rowsOf(table.database(), table.name()).values().stream()
                    .flatMap(List::stream)
                    .toList();
        }
    }

    @Override
    public final boolean hasLabels() {
        return false;
    }

    protected final void applyFlat(byte[] bytes) {
        JsonNode message = Flat.parse(bytes);
        String database = message.path("database").asText();
        String table = message.path("table").asText();
        String type = message.path("type").asText();
        List<String> key =
                message.path("pkNames").valueStream().map(JsonNode::asText).toList();
        if (type.equals("TRUNCATE")) {
            truncate(database, table);
        }
        for (int i = 0; i < message.path("data").size(); i++) {
            Map<String, String> row = values(message.path("data").path(i));
            var before = new HashMap<>(row);
            before.putAll(values(message.path("old").path(i)));
            apply(
                    database,
                    table,
                    key,
                    type.equals("INSERT") ? Map.of() : before,
                    type.equals("DELETE") ? Map.of() : row);
        }
    }

    /** An insert has nothing before it, and a delete nothing after it. */
    protected final synchronized void apply(
            String database, String table, List<String> key, Map<String, String> before, Map<String, String> after) {
        var rows = rowsOf(database, table);
        if (!before.isEmpty()) {
            rows.computeIfPresent(identity(key, before), (_, same) -> {
                same.removeLast();
                return same.isEmpty() ? null : same;
            });
        }
        if (!after.isEmpty()) {
            var same = rows.computeIfAbsent(identity(key, after), _ -> new ArrayList<>(1));
            if (!key.isEmpty()) {
                same.clear();
            }
            same.add(after);
        }
    }

    protected final synchronized void truncate(String database, String table) {
        rowsOf(database, table).clear();
    }

    private Map<Object, List<Map<String, String>>> rowsOf(String database, String table) {
        return tables.computeIfAbsent(List.of(database, table), _ -> new HashMap<>());
    }

    private static Object identity(List<String> key, Map<String, String> row) {
        return key.isEmpty() ? new TreeMap<>(row) : key.stream().map(row::get).toList();
    }

    private static Map<String, String> values(JsonNode row) {
        var values = new HashMap<String, String>();
        row.properties()
                .forEach(cell -> values.put(cell.getKey(), cell.getValue().textValue()));
        return values;
    }
}
