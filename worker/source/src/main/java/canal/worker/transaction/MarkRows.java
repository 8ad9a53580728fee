package canal.worker.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.EventReader;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * Finds the marks that MySQL sinks write into their bookmarks' rows. Such a table may have any name, and the account may
 * not see its definition, so it is known by the types of its columns and by what the row holds.
 */
final class MarkRows {
    /** How a table map begins for six columns: VARCHAR twice, BIGINT, and TEXT of some size three times. */
    private static final ByteBuffer TYPES = ByteBuffer.wrap(new byte[] {6, 15, 15, 8, -4, -4, -4});

    private static final int MARK_COLUMN = 4;
    private static final String SIGNATURE = "\"canal-operator\":";

    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private @Nullable MappedTable known;
    private @Nullable TableLayout layout;

    /** Only an update counts, since a dump that is restored inserts the rows of another server's sinks. */
    static boolean mayBeIn(MappedTable table, EventReader event) {
        if (RowsEvent.operationOf(event.type()) != RowOperation.UPDATE) {
            return false;
        }
        ByteBuffer columns = table.columnBytes();
        return columns.remaining() > TYPES.limit()
                && columns.limit(columns.position() + TYPES.limit()).equals(TYPES)
                && event.fitsInMemory();
    }

    /** Null if the event is of another table with those types, or of a release that wrote no marks. */
    @SuppressWarnings("ReferenceEquality") // Equal maps are one instance.
    @Nullable
    String read(MappedTable table, int eventType, byte[] body) {
        if (layout == null || table != known) {
            layout = TableLayout.unnamed(table.parse());
            known = table;
        }
        Column column = layout.columns().get(MARK_COLUMN);
        reader.open(RowsEvent.parse(eventType, body, layout));
        try {
            RowImage row = reader.after();
            String text = reader.next() && row.has(column) && !row.isNull(column)
                    ? new String(row.stored(column), UTF_8)
                    : "";
            return text.startsWith("{") && text.contains(SIGNATURE) ? text : null;
        } finally {
            reader.release();
        }
    }
}
