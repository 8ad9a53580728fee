package canal.worker.sink.postgresql.rows;

import canal.worker.row.RowOperation;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTables;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds back the rows of all tables, for as long as nothing can tell that they are sent in another order. */
final class PendingTables {
    /** Its hash comes from the encoder, which has worked it out once for all events. */
    private record Shape(int hash, ByteBuffer bytes) {
        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Shape shape && bytes.equals(shape.bytes);
        }
    }

    private final TargetConnection target;
    private final TargetTables tables;
    private final Mapping mapping;
    private final Map<Shape, PendingRows> byShape = new HashMap<>();
    private final Map<QualifiedName, PendingRows> waiting = new LinkedHashMap<>();
    private @Nullable PendingRows lastOrdered;
    private @Nullable RowOperation lastOperation;
    private int rows;

    PendingTables(TargetConnection target, TargetTables tables, Mapping mapping) {
        this.target = target;
        this.tables = tables;
        this.mapping = mapping;
    }

    /** Where the event's rows wait. That table is created if it is missing. */
    @SuppressWarnings("ReferenceEquality") // There is one for each shape.
    PendingRows of(EncodedRows event) {
        PendingRows pending = byShape.get(new Shape(event.shapeHash(), event.shape()));
        if (pending == null) {
            TableShape shape = shapeOf(event);
            pending = new PendingRows(
                    new BoundTable(shape, tables.findOrCreate(shape), target, mapping), target, mapping);
            // A copy, since the batch's bytes are used again.
            byShape.put(new Shape(event.shapeHash(), ByteBuffer.wrap(shape.toBytes())), pending);
        }
        if (pending.table().ordered) {
            if (lastOrdered != null && (lastOrdered != pending || lastOperation != event.operation())) {
                lastOrdered.flush();
            }
            lastOrdered = pending;
            lastOperation = event.operation();
        }
        // Shards share a table, and a row may move from one to the other.
        PendingRows other = waiting.put(pending.table().target.name(), pending);
        if (other != null && other != pending) {
            other.flush();
        }
        return pending;
    }

    static TableShape shapeOf(EncodedRows event) {
        return TableShape.fromBytes(event.shape().array(), event.shape().arrayOffset());
    }

    /** After each row that has been folded. */
    void limitMemory() {
        if (++rows >= PendingRows.MAX_ROWS) {
            flush();
        }
    }

    /** Before a table is read or changed by other means. */
    void flush(QualifiedName table) {
        if (lastOrdered != null) {
            lastOrdered.flush();
        }
        PendingRows pending = waiting.get(table);
        if (pending != null) {
            pending.flush();
        }
    }

    void flush() {
        waiting.values().forEach(PendingRows::flush);
        rows = 0;
    }

    /** How many tables have had rows since {@link #endTransaction}. */
    int touched() {
        return waiting.size();
    }

    void endTransaction() {
        waiting.clear();
    }

    /** With any rows that wait. */
    void forget() {
        byShape.clear();
        waiting.clear();
        lastOrdered = null;
    }
}
