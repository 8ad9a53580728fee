package canal.worker.transaction;

import canal.worker.binlog.ContinuityCheck;
import canal.worker.binlog.Gtid;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import org.jspecify.annotations.Nullable;

/**
 * The move from one binlog file to the next. Offsets cannot show that the end of a file, or a whole file, is missing.
 * The GTIDs at the head of the next file can.
 *
 * @param torn whether the first file ended inside a transaction, as it may after a crash
 * @param tornGtid of that transaction, if it has one
 */
record FileTransition(
        LogFile from, LogFile to, boolean torn, @Nullable Gtid tornGtid) {
    boolean needsProof() {
        return torn || skipsNames();
    }

    /**
     * @param read the GTIDs that the reader has met
     * @param logged those, and all that the new file says were logged before it
     */
    void prove(GtidSet read, GtidSet logged) {
        // Only MySQL logs without GTIDs, and its recovery cuts an unfinished transaction off.
        if (torn && (tornGtid == null || (logged.contains(tornGtid) && !read.contains(tornGtid)))) {
            throw ContinuityCheck.discontinuity(
                    "%s ends inside a transaction that may have committed".formatted(from.name()));
        }
        if (skipsNames() && !read.containsAll(logged)) {
            throw ContinuityCheck.discontinuity(
                    "the server goes from %s to %s, and transactions were logged between the two"
                            .formatted(from.name(), to.name()));
        }
    }

    private boolean skipsNames() {
        return to.number() > from.number() + 1 && from.hasBaseNameOf(to.name());
    }
}
