package canal.e2e;

import com.alibaba.otter.canal.protocol.CanalEntry.Column;
import com.alibaba.otter.canal.protocol.CanalEntry.Entry;
import com.alibaba.otter.canal.protocol.CanalEntry.EntryType;
import com.alibaba.otter.canal.protocol.CanalEntry.EventType;
import com.alibaba.otter.canal.protocol.CanalEntry.RowChange;
import com.google.protobuf.InvalidProtocolBufferException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An entry as the stock client parses it.
 *
 * @param change empty for the start or end of a transaction
 */
public record Received(Entry entry, RowChange change) {
    public static Received parse(Entry entry) {
        try {
            boolean isChange = entry.getEntryType() == EntryType.ROWDATA;
            return new Received(
                    entry, isChange ? RowChange.parseFrom(entry.getStoreValue()) : RowChange.getDefaultInstance());
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The rows of all of these, in order. */
    public static List<Row> rowsOf(List<Received> entries) {
        return entries.stream().flatMap(entry -> entry.rows().stream()).toList();
    }

    public boolean isEnd() {
        return entry.getEntryType() == EntryType.TRANSACTIONEND;
    }

    /** As {@code schema.table}. */
    public String table() {
        return entry.getHeader().getSchemaName() + "." + entry.getHeader().getTableName();
    }

    public List<Row> rows() {
        return change.getRowDatasList().stream()
                .map(row -> new Row(
                        table(),
                        change.getEventType(),
                        values(row.getBeforeColumnsList()),
                        values(row.getAfterColumnsList())))
                .toList();
    }

    private static Map<String, @Nullable String> values(List<Column> columns) {
        var values = new LinkedHashMap<String, @Nullable String>();
        columns.forEach(column -> values.put(column.getName(), column.getIsNull() ? null : column.getValue()));
        return values;
    }

    /** One changed row. An insert has nothing before, and a delete nothing after. */
    public record Row(
            String table, EventType type, Map<String, @Nullable String> before, Map<String, @Nullable String> after) {

        /** A column's last value. */
        public @Nullable String get(String column) {
            return (after.isEmpty() ? before : after).get(column);
        }
    }
}
