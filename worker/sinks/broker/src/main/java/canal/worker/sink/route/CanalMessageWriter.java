package canal.worker.sink.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.format.JsonStrings;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The writer of both of Canal's formats, which differ in their values and share their JSON record keys. */
final class CanalMessageWriter implements MessageFormat.MessageWriter {
    private final Encoder values;
    private final byte[] uniqueKeyPrefix = (",\"record\":\"" + UUID.randomUUID() + "-").getBytes(UTF_8);

    /** Most of a key is the same for all rows of a table, and is escaped only once for them. */
    private final LayoutCache<byte[][]> textBeforeValues = new LayoutCache<>(CanalMessageWriter::keyTextOf);

    private long uniqueKeys;
    private @Nullable TableName lastKeyless;
    private byte[] keylessStart = {};

    CanalMessageWriter(Encoder values) {
        this.values = values;
    }

    @Override
    public int writeValue(Change change, long messageId, ByteWriter out) {
        return values.encode(change, messageId, out);
    }

    @Override
    public void writeKey(
            TableLayout layout, List<Column> keyColumns, RowImage image, RowImage fallback, ByteWriter out) {
        byte[][] text = textBeforeValues.get(layout);
        for (int i = 0; i < keyColumns.size(); i++) {
            Column column = keyColumns.get(i);
            out.put(text[i]);
            JsonStrings.writeValue(image.has(column) ? image : fallback, column, out);
        }
        out.put('}');
        out.put('}');
    }

    /**
     * A key that is never used again: a compacted topic refuses a record with no key, and must keep each of these. A
     * binlog position would not do, since the events of a compressed transaction or of a snapshot share theirs.
     */
    @Override
    public void writeKeyWithoutRow(TableName table, ByteWriter out) {
        if (!table.equals(lastKeyless)) {
            lastKeyless = table;
            keylessStart = beginKey(table).toByteArray();
        }
        out.put(keylessStart);
        out.put(uniqueKeyPrefix);
        for (int shift = Long.SIZE - 4; shift >= 0; shift -= 4) {
            out.put(Character.forDigit((int) (uniqueKeys >>> shift) & 0xF, 16));
        }
        uniqueKeys++;
        out.put('"');
        out.put('}');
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

    private static byte[][] keyTextOf(TableLayout layout) {
        var text = new ArrayList<byte[]>();
        ByteWriter json = beginKey(layout.name());
        json.putUtf8(",\"key\":{");
        for (Column column : layout.columns()) {
            if (column.isKey()) {
                JsonStrings.write(column.name(), json);
                json.put(':');
                text.add(json.toByteArray());
                json.reset();
                json.put(',');
            }
        }
        return text.toArray(byte[][]::new);
    }

    private static ByteWriter beginKey(TableName table) {
        var json = new ByteWriter();
        json.putUtf8("{\"database\":");
        JsonStrings.write(table.schema(), json);
        json.putUtf8(",\"table\":");
        JsonStrings.write(table.table(), json);
        return json;
    }
}
