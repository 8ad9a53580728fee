package canal.worker.debezium;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.StreamMark;
import canal.worker.debezium.connect.ConnectField;
import canal.worker.debezium.connect.ConnectSchema;
import canal.worker.debezium.connect.Converter;
import canal.worker.debezium.connect.DatumWriter;
import canal.worker.schema.TableName;
import canal.worker.sink.route.MessageOutput;
import canal.worker.sink.route.MessageRoute;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Writes the messages that hold no row: schema changes, the begin and end of transactions, and heartbeats. */
final class ControlMessages {
    private static final String COMMON = "io.debezium.connector.common.";

    private static final ConnectSchema SCHEMA_CHANGE_KEY = ConnectSchema.struct(
            "io.debezium.connector.mysql.SchemaChangeKey", 1, ConnectSchema.STRING.field("databaseName"));
    private static final ConnectSchema SCHEMA_CHANGE = ConnectSchema.struct(
            "io.debezium.connector.mysql.SchemaChangeValue",
            1,
            EnvelopeField.SOURCE,
            ConnectSchema.INT64.field("ts_ms"),
            ConnectSchema.STRING.orNull().field("databaseName"),
            ConnectSchema.STRING.orNull().field("schemaName"),
            ConnectSchema.STRING.orNull().field("ddl"),
            TableChanges.CHANGE.inArray().field("tableChanges"));
    private static final ConnectSchema TRANSACTION_KEY =
            ConnectSchema.struct(COMMON + "TransactionMetadataKey", 1, ConnectSchema.STRING.field("id"));
    private static final ConnectSchema TRANSACTION = ConnectSchema.struct(
            COMMON + "TransactionMetadataValue",
            1,
            ConnectSchema.STRING.field("status"),
            ConnectSchema.STRING.field("id"),
            ConnectSchema.INT64.orNull().field("event_count"),
            ConnectSchema.struct(
                            "event.collection",
                            1,
                            ConnectSchema.STRING.field("data_collection"),
                            ConnectSchema.INT64.field("event_count"))
                    .orNull()
                    .inArray()
                    .orNull()
                    .field("data_collections"),
            ConnectSchema.INT64.field("ts_ms"));
    private static final ConnectSchema HEARTBEAT_KEY =
            ConnectSchema.struct(COMMON + "ServerNameKey", 1, ConnectSchema.STRING.field("serverName"));
    private static final ConnectSchema HEARTBEAT =
            ConnectSchema.struct(COMMON + "Heartbeat", 1, ConnectSchema.INT64.field("ts_ms"));

    private final DebeziumFormat format;
    private final MessageOutput output;
    private final DatumWriter datum;
    private final Envelope envelope;
    private final ByteWriter key = new ByteWriter();
    private final Channel schemaChanges;
    private final Channel transactions;
    private final Channel heartbeats;

    /** One kind of message, and where it goes. Each key is one string. */
    private record Channel(
            MessageRoute route,
            Map<String, String> headers,
            ConnectSchema keySchema,
            Converter.Wrapping keys,
            Converter.Wrapping values) {}

    ControlMessages(DebeziumFormat format, MessageOutput output, DatumWriter datum, Envelope envelope) {
        this.format = format;
        this.output = output;
        this.datum = datum;
        this.envelope = envelope;
        schemaChanges =
                channel(format.topics().schemaChanges(), format.contextHeaders(), SCHEMA_CHANGE_KEY, SCHEMA_CHANGE);
        transactions = channel(format.topics().transactions(), Map.of(), TRANSACTION_KEY, TRANSACTION);
        heartbeats = channel(format.topics().heartbeats(), Map.of(), HEARTBEAT_KEY, HEARTBEAT);
    }

    void writeHeartbeat(Change.Sql heartbeat, ByteWriter out) {
        open(heartbeats, format.name(), out);
        datum.value(HEARTBEAT, List.of(System.currentTimeMillis()), out);
        close(heartbeats, heartbeat.origin(), out);
    }

    /** The transactions of a snapshot have no mark, and no messages. */
    void writeTransactionMarker(ChangeOrigin origin, ByteWriter out) {
        long millis = Envelope.microsOf(origin) / 1000;
        if (origin.mark() instanceof StreamMark.InTransaction begin) {
            open(transactions, begin.id(), out);
            datum.value(TRANSACTION, Arrays.asList("BEGIN", begin.id(), null, null, millis), out);
            close(transactions, origin, out);
        } else if (origin.mark() instanceof StreamMark.TransactionEnd end) {
            long total = 0;
            var tables = new ArrayList<List<?>>();
            for (Map.Entry<TableName, Long> table : end.messages().entrySet()) {
                total += table.getValue();
                tables.add(List.of(table.getKey().toString(), table.getValue()));
            }
            open(transactions, end.id(), out);
            datum.value(TRANSACTION, List.of("END", end.id(), total, tables, millis), out);
            close(transactions, origin, out);
        }
    }

    void writeSchemaChanges(Change.Sql sql, ByteWriter out) {
        if (!format.options().schemaChanges()) {
            return;
        }
        List<ConnectField> fields = SCHEMA_CHANGE.fields();
        for (TableChanges.Notice notice : format.noticesOf(sql)) {
            String table = notice.table();
            envelope.beginEvent(
                    sql.origin(),
                    Envelope.statementMicrosOf(sql.origin()),
                    Envelope.utf8(notice.database()),
                    table == null ? null : Envelope.utf8(table));
            open(schemaChanges, notice.database(), out);
            datum.beginStruct(out);
            envelope.writeSource(out);
            datum.field(fields.get(1), envelope.nowMillis(), out);
            datum.field(fields.get(2), notice.database(), out);
            datum.absent(fields.get(3), out);
            datum.field(fields.get(4), notice.ddl(), out);
            datum.field(fields.get(5), notice.changes(), out);
            datum.endStruct(out);
            close(schemaChanges, sql.origin(), out);
        }
    }

    private Channel channel(
            String topic, Map<String, String> headers, ConnectSchema keySchema, ConnectSchema valueSchema) {
        Converter converter = format.converter();
        return new Channel(
                output.routeOf(topic),
                headers,
                keySchema,
                converter.wrapKeys(topic, () -> keySchema),
                converter.wrapValues(topic, () -> valueSchema));
    }

    private void open(Channel channel, String keyText, ByteWriter out) {
        key.reset();
        channel.keys().open(key);
        datum.value(channel.keySchema(), List.of(keyText), key);
        channel.keys().close(key);
        output.open(channel.route(), null, channel.headers(), key, out);
        channel.values().open(out);
    }

    private void close(Channel channel, ChangeOrigin origin, ByteWriter out) {
        channel.values().close(out);
        output.close(origin, out);
    }
}
