package canal.worker.snapshot;

import static java.util.Objects.requireNonNull;

import canal.worker.binlog.SnapshotProgress.TableProgress;
import canal.worker.row.TableRules;
import canal.worker.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Divides one table into reads, in key order from where its snapshot stands, and adjusts their rows to reach the target
 * size in bytes. It does no I/O.
 *
 * <p>A read is handed out on the guess that each earlier one will reach the end of its range. If one does not, the caller
 * drops all later reads, and the scan goes on from where that one has ended.
 */
final class TableScan {
    private static final int MAX_GROWTH = 8;

    /** With fewer rows to a chunk they are so wide that reads must take turns. */
    private static final int MIN_PARALLEL_ROWS = 3;

    /** After a read has failed beside others, this many run alone. */
    private static final int READS_ALONE = 8;

    /**
     * @param positionedAtStart whether a chunk takes the binlog position at which its transaction began, which is right
     *     only for a transactional engine. Such chunks are read one at a time
     */
    record Target(
            TableProgress start,
            TableSize size,
            TableRules rules,
            SnapshotSettings settings,
            boolean positionedAtStart,
            ChosenRows rows) {
        TableName name() {
            return SnapshotRequest.nameOf(start.table());
        }
    }

    private enum State {
        OPEN,
        /** The next read depends on where the last one ends. */
        WAITING,
        /** The reads that have been handed out are expected to cover the table. */
        COVERED
    }

    private final Target target;
    private final SnapshotSettings settings;
    private final boolean parallel;

    private State state = State.OPEN;
    private int chunkRows;
    private int readsAlone;
    private boolean mixesUuids;

    /** What no read has been handed out for. Null until the table is opened. */
    private @Nullable KeyRange rest;

    /** Null if the table's chunks are read one at a time. */
    private @Nullable ChunkBoundaries boundaries;

    TableScan(Target target, boolean parallel) {
        this.target = target;
        this.settings = target.settings();
        this.parallel = parallel && !target.positionedAtStart();
        this.chunkRows = target.size().firstChunkRows(settings);
    }

    /** Whether it can have several requests running. */
    boolean isSplitting() {
        return state == State.OPEN && splitter() != null;
    }

    boolean isCovered() {
        return state == State.COVERED;
    }

    /**
     * Null if none can begin now.
     *
     * @param alone whether no other read is running
     */
    @Nullable
    ChunkRead nextRead(boolean alone) {
        if (state != State.OPEN) {
            return null;
        }
        KeyRange left = rest;
        ChunkBoundaries splitter = splitter();
        if (left == null || splitter == null) {
            return alone || (left == null && readsAlone == 0) ? readOfRest(alone) : null;
        }
        ChunkBoundaries.Boundary boundary = splitter.take(left, chunkRows);
        if (boundary == null) {
            return null;
        }
        rest = left.startingAfter(boundary.key());
        state = boundary.key().equals(left.upTo()) ? State.COVERED : State.OPEN;
        // There is room for rows that have come since, or that lie more densely than those before.
        return read(left.endingAt(boundary.key()), boundary.rows() * 3 / 2 + 1, alone);
    }

    @Nullable
    BoundaryProbe nextProbe() {
        ChunkBoundaries splitter = splitter();
        return state != State.OPEN || rest == null || splitter == null ? null : splitter.nextProbe(rest, chunkRows);
    }

    void onProbed(BoundaryProbe probe, boolean succeeded) {
        if (boundaries == null || !boundaries.awaits(probe)) {
            return;
        }
        if (succeeded) {
            boundaries.onProbed(probe);
        } else {
            // If the fault lasts, a read will meet and report it.
            boundaries.clear();
            readsAlone = READS_ALONE;
        }
    }

    /** Returns whether the reads that were handed out after this one still hold. */
    boolean onRead(ChunkRead read, FetchFindings.Chunk chunk) {
        KeyRange range = requireNonNull(read.range());

        mixesUuids |= read.foundMixedUuids();
        if (chunk.rows() > 0) {
            long fitting = (long) settings.chunkBytes() * chunk.rows() / chunk.bytes();
            long grown = Math.max(chunkRows, (long) MAX_GROWTH * chunk.rows());
            chunkRows = Math.clamp(Math.min(fitting, grown), 1, settings.chunkRows());
        }
        if (chunk.last()) {
            state = State.COVERED;
            return true;
        }
        if (read.opens()) {
            rest = range;
            boundaries = parallel && range.key().splits() ? new ChunkBoundaries(range.key(), settings) : null;
        }
        boolean cutShort = read.isCutShort(chunk.parts());
        if (boundaries != null) {
            boundaries.onSample(range.after(), chunk);
            if (!range.upTo().equals(requireNonNull(rest).upTo())) {
                boundaries.onBounded(read.limit(), chunk.rows(), cutShort);
            }
        }
        if (!cutShort) {
            return true;
        }
        List<String> after = chunk.parts().getLast().lastKey();
        goOnAfter(after);
        if (range.key().comparesUnlikeUuids(after, range.upTo())) {
            mixesUuids = true;
            rest = null;
        }
        return false;
    }

    /** Hands out a failed read's range again, for reads that run alone. The caller drops all later reads. */
    void retry(ChunkRead read, boolean tooMuch) {

        if (tooMuch) {
            chunkRows = Math.max(1, read.rows() / 2);
        }
        readsAlone = READS_ALONE;
        goOnAfter(read.opens() ? List.of() : requireNonNull(read.range()).after());
    }

    private void goOnAfter(List<String> key) {
        state = State.OPEN;
        if (rest != null) {
            rest = rest.startingAfter(key);
        }
        if (boundaries != null) {
            boundaries.clear();
        }
    }

    private @Nullable ChunkBoundaries splitter() {
        return boundaries == null || readsAlone > 0 || chunkRows < MIN_PARALLEL_ROWS || boundaries.needsSample()
                ? null
                : boundaries;
    }

    private ChunkRead readOfRest(boolean alone) {
        boolean small = rest == null && readsAlone == 0 && target.size().fitsOneChunk(settings);
        state = small ? State.COVERED : State.WAITING;
        readsAlone = Math.max(0, readsAlone - 1);
        return read(rest, chunkRows, alone);
    }

    private ChunkRead read(@Nullable KeyRange range, int limit, boolean alone) {
        return new ChunkRead(
                target,
                range,
                rest == null ? List.of() : rest.upTo(),
                mixesUuids,
                limit,
                alone ? settings.maxRowBytes() : Math.min(settings.chunkBytes(), settings.maxRowBytes() - 1));
    }
}
