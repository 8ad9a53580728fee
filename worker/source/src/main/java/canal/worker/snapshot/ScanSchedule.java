package canal.worker.snapshot;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The reads of one table and of the small ones that follow it, in the order in which their chunks are to be delivered.
 * It does no I/O, and is used under the fetcher's lock.
 */
final class ScanSchedule implements FetchAssignment {
    /** So many tables are locked against DDL at once by one connection. */
    private static final int MAX_TOGETHER = 16;

    /** A step, with the scan that it belongs to and that scan's place in the schedule. */
    record Scheduled<T extends ScanStep>(T step, TableScan scan, int index) {}

    private final List<TableScan.Target> targets;
    private final boolean parallel;
    private int index;
    private TableScan scan;
    private boolean stopped;

    /** How many small tables may share a read. It grows with each that was as small as it seemed. */
    private int together = 2;

    ScanSchedule(List<TableScan.Target> targets, boolean parallel) {
        this.targets = targets;
        this.parallel = parallel;
        this.scan = new TableScan(targets.getFirst(), parallel);
    }

    /** Whether a further connection could be of use now. */
    boolean hasParallelWork() {
        return !stopped && (scan.isCovered() ? index + 1 < targets.size() : scan.isSplitting());
    }

    /** @param alone whether no other read is running */
    @Nullable
    Scheduled<ChunkRead> nextRead(boolean alone) {
        if (stopped) {
            return null;
        }
        if (scan.isCovered() && index + 1 < targets.size()) {
            scan = new TableScan(targets.get(++index), parallel);
        }
        ChunkRead read = scan.nextRead(alone);
        return read == null ? null : new Scheduled<>(read, scan, index);
    }

    /** The reads of the next tables, if at least two of them are expected to fit in one chunk. Otherwise none. */
    List<Scheduled<ChunkRead>> nextSmallTables() {
        if (stopped || !scan.isCovered()) {
            return List.of();
        }
        int count = 0;
        for (var sum = new TableSize(0, 0); count < together && index + 1 + count < targets.size(); count++) {
            TableScan.Target next = targets.get(index + 1 + count);
            sum = sum.plus(next.size());
            if (sum.bytes() > next.settings().chunkBytes()
                    || sum.rows() > next.settings().chunkRows()) {
                break;
            }
        }
        var reads = new ArrayList<Scheduled<ChunkRead>>();
        while (count > 1 && reads.size() < count) {
            reads.add(requireNonNull(nextRead(false)));
        }
        return reads;
    }

    @Nullable
    Scheduled<BoundaryProbe> nextProbe() {
        BoundaryProbe probe = stopped ? null : scan.nextProbe();
        return probe == null ? null : new Scheduled<>(probe, scan, index);
    }

    /** Returns whether the reads that were handed out after this one still hold. */
    boolean onResult(Scheduled<ChunkRead> read, FetchResult result) {
        if (!(result instanceof FetchResult.Fetched fetched
                && fetched.findings() instanceof FetchFindings.Chunk chunk)) {
            // The reader decides what comes next, once it gets to this result.
            stopped = true;
            return false;
        }
        if (read.scan().onRead(read.step(), chunk)) {
            together = Math.min(together + 1, MAX_TOGETHER);
            return true;
        }
        together = Math.min(together, 1);
        goBackTo(read);
        return false;
    }

    /** Hands out a failed read's range again. The caller drops all later reads. */
    void retry(Scheduled<ChunkRead> read, boolean tooMuch) {
        read.scan().retry(read.step(), tooMuch);
        // Any of the tables that were read together may be at fault, so each is now read by itself.
        together = -MAX_TOGETHER;
        goBackTo(read);
    }

    private void goBackTo(Scheduled<ChunkRead> read) {
        index = read.index();
        scan = read.scan();
        stopped = false;
    }
}
