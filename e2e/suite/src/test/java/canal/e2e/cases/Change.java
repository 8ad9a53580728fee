package canal.e2e.cases;

import com.alibaba.otter.canal.protocol.CanalEntry.EventType;
import java.util.List;
import java.util.Map;

/**
 * One row that a consumer was given.
 *
 * @param transaction how many transactions had ended before it
 * @param key the names of the columns that were marked as the key
 * @param types each column's {@code mysqlType}
 */
record Change(
        String database,
        String table,
        EventType type,
        int transaction,
        Map<String, String> before,
        Map<String, String> after,
        List<String> key,
        Map<String, String> types) {

    /** A column's last value in this change, or null. */
    String get(String column) {
        return after.containsKey(column) ? after.get(column) : before.get(column);
    }

    List<String> columns() {
        return List.copyOf((after.isEmpty() ? before : after).keySet());
    }
}
