package canal.worker.snapshot;

import canal.worker.binlog.SnapshotProgress;
import canal.worker.row.TableLayout;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What one read has found. */
sealed interface FetchFindings {
    /** The tables of a request. */
    record Tables(NavigableMap<SnapshotProgress.Table, TableSize> sizes) implements FetchFindings {}

    /** The table has no key by which it could be read in parts. */
    record NoKey() implements FetchFindings {}

    /**
     * A consistent view of a table that has no key. The scan waits for the reader to decide whether the view's exact
     * position in the binlog is known.
     *
     * @param canRecount whether the previous view is still open, so that rows can be counted in it
     * @param acceptedCounts the reader sets it, before it removes the result, to accept the view
     */
    record View(TableLayout layout, boolean canRecount, AtomicReference<@Nullable DuplicateRowCounts> acceptedCounts)
            implements FetchFindings {}

    /**
     * The next rows of a table.
     *
     * @param first whether they begin the table
     * @param last whether they end it
     */
    record Chunk(ScanKey key, List<ChunkEvent> parts, ChunkPages pages, boolean first, boolean last)
            implements FetchFindings {
        int rows() {
            return parts.stream().mapToInt(ChunkEvent::rows).sum();
        }

        long bytes() {
            return parts.stream().mapToLong(ChunkEvent::size).sum();
        }
    }
}
