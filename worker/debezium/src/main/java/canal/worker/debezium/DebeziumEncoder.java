package canal.worker.debezium;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.StreamMarks;
import canal.worker.debezium.connect.DatumWriter;
import canal.worker.row.TableLayout;
import canal.worker.schema.LoggedStatement;
import canal.worker.sink.route.MessageOutput;

/** Writes all messages of a change. It belongs to one thread. */
final class DebeziumEncoder implements Encoder {
    private final DebeziumFormat format;
    private final RowMessages rows;
    private final ControlMessages control;

    DebeziumEncoder(DebeziumFormat format, MessageOutput output) {
        this.format = format;
        DatumWriter datum = format.converter().newWriter();
        var envelope = new Envelope(datum, format.name());
        rows = new RowMessages(format, output, datum, envelope);
        control = new ControlMessages(format, output, datum, envelope);
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        switch (change) {
            case Change.Rows event -> {
                return rows.write(event, out);
            }
            case Change.Sql sql when sql.statement().equals(StreamMarks.HEARTBEAT) -> control.writeHeartbeat(sql, out);
            case Change.Sql sql when sql.statement().kind() == LoggedStatement.Kind.TRUNCATE -> writeTruncate(sql, out);
            case Change.Sql sql -> control.writeSchemaChanges(sql, out);
            case Change.Begin _, Change.Commit _ -> control.writeTransactionMarker(change.origin(), out);
        }
        return 0;
    }

    private void writeTruncate(Change.Sql sql, ByteWriter out) {
        if (!format.options().truncates() || format.flattening() != null || sql.event() == null) {
            return;
        }
        TableLayout layout = sql.refilled();
        if (layout == null) {
            layout = format.layoutAfter(sql, sql.statement().named());
        }
        rows.writeTruncate(sql.origin(), layout, out);
    }
}
