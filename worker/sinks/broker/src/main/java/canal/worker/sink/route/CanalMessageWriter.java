package canal.worker.sink.route;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.format.JsonStrings;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.schema.TableName;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The writer of both of Canal's formats, which differ in their values and share their JSON record keys. */
final class CanalMessageWriter implements MessageFormat.MessageWriter {
    private final Encoder values;
    private final ByteWriter json = new ByteWriter();
    private final String keyPrefix = UUID.randomUUID() + "-";
    private long uniqueKeys;
    private @Nullable KeyText lastKeyText;

    private record KeyText(TableName table, List<Column> columns, List<byte[]> beforeValues) {}

    CanalMessageWriter(Encoder values) {
        this.values = values;
    }

    @Override
    public int writeValue(Change change, long messageId, ByteWriter out) {
        return values.encode(change, messageId, out);
    }

    @Override
    public byte[] key(TableName table, List<Column> keyColumns, RowImage image, RowImage fallback) {
        KeyText text = keyTextOf(table, keyColumns);
        json.reset();
        for (int i = 0; i < keyColumns.size(); i++) {
            Column column = keyColumns.get(i);
            json.put(text.beforeValues().get(i));
            JsonStrings.writeValue(image.has(column) ? image : fallback, column, json);
        }
        json.put('}');
        json.put('}');
        return json.toByteArray();
    }

    /**
     * A key that is never used again: a compacted topic refuses a record with no key, and must keep each of these. A
     * binlog position would not do, since the events of a compressed transaction or of a snapshot share theirs.
     */
    @Override
    public byte[] keyWithoutRow(TableName table) {
        beginKey(table);
        json.putUtf8(",\"record\":\"" + keyPrefix + HexFormat.of().toHexDigits(uniqueKeys++) + "\"}");
        return json.toByteArray();
    }

    /** Appends the primary key as a JSON object. */
    static void writePrimaryKey(List<Column> keyColumns, RowImage image, RowImage fallback, ByteWriter json) {
        json.put('{');
        String comma = "";
        for (Column column : keyColumns) {
            json.putUtf8(comma);
            JsonStrings.write(column.name(), json);
            json.put(':');
            JsonStrings.writeValue(image.has(column) ? image : fallback, column, json);
            comma = ",";
        }
        json.put('}');
    }

    /** Most of a key is the same for all rows of an event, and is escaped only once for them. */
    @SuppressWarnings("ReferenceEquality") // Each version of a table has one list, and comparing its columns is slow.
    private KeyText keyTextOf(TableName table, List<Column> keyColumns) {
        KeyText last = lastKeyText;
        if (last != null && last.columns() == keyColumns && last.table().equals(table)) {
            return last;
        }
        var beforeValues = new ArrayList<byte[]>();
        beginKey(table);
        json.putUtf8(",\"key\":{");
        for (Column column : keyColumns) {
            JsonStrings.write(column.name(), json);
            json.put(':');
            beforeValues.add(json.toByteArray());
            json.reset();
            json.put(',');
        }
        lastKeyText = new KeyText(table, keyColumns, beforeValues);
        return lastKeyText;
    }

    private void beginKey(TableName table) {
        json.reset();
        json.putUtf8("{\"database\":");
        JsonStrings.write(table.schema(), json);
        json.putUtf8(",\"table\":");
        JsonStrings.write(table.table(), json);
    }
}
