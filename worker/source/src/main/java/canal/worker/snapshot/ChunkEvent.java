package canal.worker.snapshot;

import canal.worker.row.RowsEvent;
import java.util.List;
import java.util.function.Supplier;

/**
 * Part of a chunk: as many rows as a server would put into one row event.
 *
 * @param content may copy the event out of {@link ChunkPages} each time
 * @param lastKey the key after which the snapshot resumes, even if that row has since been removed from the event
 */
record ChunkEvent(Supplier<RowsEvent> content, int size, int rows, List<String> lastKey) {
    /** A server's default for the size of a row event, so consumers are used to it. */
    static final int BYTES = 8 * 1024;

    ChunkEvent(RowsEvent event, int rows, List<String> lastKey) {
        this(() -> event, event.size(), rows, lastKey);
    }

    RowsEvent event() {
        return content.get();
    }
}
