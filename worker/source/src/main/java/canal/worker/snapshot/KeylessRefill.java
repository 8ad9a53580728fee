package canal.worker.snapshot;

import canal.worker.binlog.BinlogPosition;
import canal.worker.row.RowsEvent;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The reader's side of a {@link KeylessScan}: it judges the scan's views, and has consumers empty the table at the one
 * that it accepts.  Only the reader's thread uses it.
 */
final class KeylessRefill {
    private static final Logger LOG = LoggerFactory.getLogger(KeylessRefill.class);

    private final ChunkWriter writer;
    private final long maxBytes;
    private boolean underWay;

    /** The recount for the previous view, if it can be used to resolve the next one. */
    private @Nullable KeylessRowRecount recount;

    KeylessRefill(ChunkWriter writer, long maxBytes) {
        this.writer = writer;
        this.maxBytes = maxBytes;
    }

    /** Whether consumers have been told to empty the table, and its rows are on their way. */
    boolean isUnderWay() {
        return underWay;
    }

    void reset() {
        underWay = false;
        recount = null;
    }

    void onRows(RowsEvent event) {
        if (recount != null && !recount.follow(event)) {
            recount = null;
        }
    }

    void onCascade() {
        recount = null;
    }

    /** Accepts the view if the table's exact rows at the reader's position can be worked out from it. */
    boolean accept(
            FetchFindings.View view, RecentChanges.Missed missed, FetchResult.Fetched result, BinlogPosition reached) {
        List<RowsEvent> events =
                missed.rows().stream().map(RecentChanges.Rows::event).toList();
        KeylessRowRecount earlier = view.canRecount() ? recount : null;
        recount = missed.cascades() ? null : KeylessRowRecount.of(view.layout(), events, maxBytes);
        DuplicateRowCounts counts = null;
        if (recount != null && events.isEmpty()) {
            counts = new DuplicateRowCounts(view.layout(), Set.of());
        } else if (recount != null && earlier != null) {
            counts = earlier.countsFor(recount, view.layout());
        }
        if (counts == null) {
            return false;
        }
        LOG.info(
                "Copying {} in {}, as it is at {}",
                view.layout().name(),
                counts.isEmpty() ? "one read" : "two reads",
                reached);
        view.acceptedCounts().set(counts);
        recount = null;
        underWay = true;
        writer.writeTruncate(view.layout(), result, reached);
        return true;
    }
}
