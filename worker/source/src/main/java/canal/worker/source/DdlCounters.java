package canal.worker.source;

import canal.worker.schema.ForeignKey;
import canal.worker.schema.SchemaCatalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;

/**
 * Asks a server whether it has changed any table since it was started. It counts each statement before it runs it, also
 * one that it replicates, and no clock has a part in that.
 *
 * <p>A table's {@code CREATE_TIME} would prove less. MySQL 8 keeps it when two tables swap their names, and takes it
 * from the session's {@code SET TIMESTAMP}.
 */
final class DdlCounters {
    private static final List<String> CHANGING = List.of(
            "Com_alter_table", "Com_rename_table", "Com_drop_table", "Com_drop_index", "Com_alter_db", "Com_drop_db");

    private DdlCounters() {}

    /** @param present read before this call, so that the answer covers the time in which it was read */
    static boolean showNoChange(SourceConnection connection, SchemaCatalog present) {
        var counters = new ArrayList<>(CHANGING);
        if (connection.version().mariaDb()) {
            // These can replace what exists.
            counters.addAll(List.of("Com_create_table", "Com_create_db", "Com_create_sequence"));
        } else if (present.foreignKeys().stream().anyMatch(ForeignKey::cascades)) {
            // A table has no rows before it is created, but its foreign keys would be taken to act from the start.
            counters.add("Com_create_table");
        }
        var status = new HashMap<String, String>();
        connection.forEachRow(
                "SHOW GLOBAL STATUS WHERE Variable_name IN ('Uptime', 'Uptime_since_flush_status', '%s')"
                        .formatted(String.join("', '", counters)),
                row -> status.put(row.get(0), row.get(1)));
        return Objects.equals(status.get("Uptime"), status.get("Uptime_since_flush_status"))
                && counters.stream().allMatch(counter -> "0".equals(status.get(counter)));
    }
}
