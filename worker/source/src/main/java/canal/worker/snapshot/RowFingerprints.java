package canal.worker.snapshot;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the delivered values of rows. A row has the same hash whether it comes from the binlog or from a SELECT. Not
 * thread-safe.
 */
final class RowFingerprints {
    /** Told of each row that an event adds or takes away. */
    @FunctionalInterface
    interface Visitor {
        /** @param offset where a reader finds the row in its event */
        void accept(HashCode row, boolean added, int offset);
    }

    private final List<String> names;
    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private final ByteWriter text = new ByteWriter();
    private @Nullable TableLayout layout;
    private List<Column> columns = List.of();

    RowFingerprints(TableLayout copied) {
        names = copied.columns().stream()
                .filter(Column::delivered)
                .map(Column::name)
                .toList();
    }

    /** False if the event has only a part of some row. */
    boolean visit(RowsEvent event, Visitor visitor) {
        if (!event.layout().equals(layout)) {
            layout = event.layout();
            columns = KeyValues.columns(names, layout);
        }
        boolean whole = columns.size() == names.size();
        reader.open(event);
        while (whole && reader.next()) {
            whole = (event.operation() == RowOperation.INSERT || visit(reader.before(), false, visitor))
                    && (event.operation() == RowOperation.DELETE || visit(reader.after(), true, visitor));
        }
        reader.release();
        return whole;
    }

    /** The rows that the event adds at these offsets, as copied ones. */
    ChunkEvent insertsOf(RowsEvent event, int[] offsets) {
        reader.open(event);
        RowsEvent inserts = reader.part(event.asSnapshotRows(), RowOperation.INSERT, offsets);
        reader.release();
        return new ChunkEvent(inserts, offsets.length, List.of());
    }

    private boolean visit(RowImage image, boolean added, Visitor visitor) {
        text.reset();
        for (Column column : columns) {
            if (!image.has(column) || image.isPartial(column)) {
                return false;
            }
            int start = text.length();
            if (!image.isNull(column)) {
                image.writeText(column, text);
            }
            text.putLittleEndian(image.isNull(column) ? -1 : text.length() - start, Integer.BYTES);
        }
        visitor.accept(Hashing.sha256().hashBytes(text.array(), 0, text.length()), added, reader.offset());
        return true;
    }
}
