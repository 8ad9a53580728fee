package canal.e2e.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import canal.e2e.Received;
import com.alibaba.otter.canal.protocol.CanalEntry.Column;
import com.alibaba.otter.canal.protocol.CanalEntry.EntryType;
import com.alibaba.otter.canal.protocol.CanalEntry.RowData;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** Reads the recordings, and puts what a worker delivers into their form. */
final class Recordings {
    static final List<String> SCRIPTS = List.of(
            "01-integers",
            "02-decimal-float",
            "03-temporal",
            "04-enum-set",
            "05-text",
            "06-binary",
            "07-json",
            "08-dml",
            "09-ddl",
            "10-existing-table",
            "11-binlog-options",
            "12-compressed",
            "13-partial-json",
            "14-partition-keys");

    /** Writes JSON as Canal does. */
    private static final JsonMapper JSON =
            JsonMapper.builder().disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE).build();

    private Recordings() {}

    static String read(String name) {
        try (InputStream in = requireNonNull(Recordings.class.getResourceAsStream("recorded/" + name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The script as it was sent, which was without its comment lines. */
    static String script(String name) {
        return read(name + ".sql").replaceAll("(?m)^--.*\n", "");
    }

    static List<ObjectNode> objects(String name) {
        return read(name).lines().map(Recordings::parse).toList();
    }

    static ObjectNode parse(String line) {
        try {
            return (ObjectNode) JSON.readTree(line);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String print(ObjectNode object) {
        try {
            return JSON.writeValueAsString(object);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String withoutIdAndTimes(String flatMessage) {
        return flatMessage.replaceAll(",\"(es|id|ts)\":\\d+,\"(gtid|isDdl|type)\":", ",\"$1\":0,\"$2\":");
    }

    static ObjectNode describe(Received received) {
        EntryType type = received.entry().getEntryType();
        ObjectNode entry = JSON.createObjectNode().put("entryType", type.name());
        if (type != EntryType.ROWDATA) {
            return entry;
        }
        ArrayNode rows = entry.put("eventType", received.change().getEventType().name())
                .put("schema", received.entry().getHeader().getSchemaName())
                .put("table", received.entry().getHeader().getTableName())
                .put("isDdl", received.change().getIsDdl())
                .put("ddlSchemaName", received.change().getDdlSchemaName())
                .put("sql", received.change().getSql())
                .putArray("rows");
        for (RowData data : received.change().getRowDatasList()) {
            ObjectNode row = rows.addObject();
            describe(data.getBeforeColumnsList(), row.putArray("before"));
            describe(data.getAfterColumnsList(), row.putArray("after"));
        }
        return entry;
    }

    private static void describe(List<Column> columns, ArrayNode image) {
        for (Column column : columns) {
            image.addObject()
                    .put("index", column.getIndex())
                    .put("name", column.getName())
                    .put("isKey", column.getIsKey())
                    .put("updated", column.getUpdated())
                    .put("isNull", column.getIsNull())
                    .put("sqlType", column.getSqlType())
                    .put("mysqlType", column.getMysqlType())
                    .put("value", column.getValue());
        }
    }
}
