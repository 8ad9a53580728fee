package canal.worker.binlog;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;

/**
 * Proves that reading leaves nothing out and takes nothing twice. Every check is always on, and a violation stops the
 * stream.
 *
 * <p>An instance follows one stream of events and knows where the next must start. The static checks cover the cases in
 * which a part of the log is read more than once.
 */
public final class ContinuityCheck {
    private String file = "";
    private long end;
    private boolean gapsAllowed;

    /** Says where the first event must start. Otherwise the first rotate event is trusted to say so. */
    void startAt(String name, long offset) {
        file = name;
        end = offset;
    }

    /** For a search that delivers nothing, and must get past the damage that stopped a stream. */
    void allowGaps(boolean allowed) {
        gapsAllowed = allowed;
    }

    String file() {
        return file;
    }

    /** Where the last event ended. It has 64 bits, where an event's header has 32. */
    long end() {
        return end;
    }

    /**
     * Takes the next event of the file.
     *
     * @param statedEnd from its header. MariaDB 11.4 writes 0 inside a transaction, and the next event that states an
     *     offset checks those too.
     */
    void onEvent(long size, long statedEnd) {
        int gap = statedEnd == 0 ? 0 : (int) (statedEnd - (end + size));
        if (gap != 0 && !gapsAllowed) {
            throw discontinuity("the next event says that it starts at offset %d, so events are %s"
                    .formatted(end + gap, gap > 0 ? "missing" : "repeated"));
        }
        end += size + gap;
    }

    /**
     * A rotate event gives the position of the next event. It must be the current position, or the start of a later
     * file.
     */
    void onRotation(String name, long offset) {
        boolean samePosition = name.equals(file) && offset == end;
        // A file of which nothing has been read cannot have ended.
        boolean nextFile =
                offset == LogFile.FIRST_OFFSET && end > LogFile.FIRST_OFFSET && LogFile.mayFollow(file, name);
        if (!samePosition && !nextFile && !file.isEmpty() && !gapsAllowed) {
            throw discontinuity("the server goes on at %s:%d".formatted(name, offset));
        }
        startAt(name, offset);
    }

    /** Events that were skipped to reach a position must end exactly there. */
    void requireAt(long offset) {
        if (offset != end) {
            throw discontinuity("no event ends at %s:%d, where reading was to go on".formatted(file, offset));
        }
    }

    /** A transaction that is read a second time must be the one that was read first. */
    public static void requireSameEnd(BinlogPosition first, BinlogPosition second) {
        if (!first.order().equals(second.order()) || first.epochSeconds() != second.epochSeconds()) {
            throw discontinuity(
                    "a transaction that ended at %s ends at %s when it is read again".formatted(first, second));
        }
    }

    /** A reader that starts before a cursor must arrive at exactly its position, and not step over it. */
    public static void requireNotAcross(BinlogPosition start, BinlogPosition end, BinlogPosition cursor) {
        if (start.compareOrder(cursor) < 0 && cursor.compareOrder(end) < 0) {
            throw discontinuity(
                    "the cursor %s lies inside the transaction from %s to %s".formatted(cursor, start, end));
        }
    }

    /** A change may be dropped as already seen only if it is from the log, and the reader resumed after it. */
    public static void requireSeen(Cursor change, Cursor resumedAfter) {
        if ((change.skip() == 0 && change.step() != 0) || change.isAfter(resumedAfter)) {
            throw discontinuity("a change at %s comes after a later one".formatted(change.position()));
        }
    }

    /** @param finding a clause in lower case, with no full stop */
    public static Problem discontinuity(String finding) {
        return new Problem(
                Reason.BINLOG_DAMAGED,
                "The binlog is not continuous: %s. Check the file with mysqlbinlog, and any proxy before the server. Read from a replica whose log is whole, or add moveCursor to spec.operations and backfill the tables."
                        .formatted(finding));
    }
}
