package canal.worker.debezium;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.row.Column;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import java.time.ZoneOffset;
import java.util.List;

/** Tells how many of a transaction's messages an event becomes: one a row, and two for a change of key. For one thread. */
final class MessageCounter implements Encoder {
    private final RowReader rows = new RowReader(ZoneOffset.UTC);
    private final ByteWriter scratch = new ByteWriter();
    private final LayoutCache<List<Column>> keys;

    MessageCounter(MessageKeys messageKeys) {
        keys = new LayoutCache<>(layout -> messageKeys.of(layout, layout.traits()));
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        return change instanceof Change.Rows event ? count(event.event()) : 0;
    }

    private int count(RowsEvent event) {
        List<Column> key = event.operation() == RowOperation.UPDATE ? keys.get(event.layout()) : List.of();
        int messages = 0;
        try {
            rows.open(event);
            while (rows.next()) {
                messages += MessageKeys.hasChanged(key, rows, scratch) ? 2 : 1;
            }
        } finally {
            rows.release();
        }
        return messages;
    }
}
