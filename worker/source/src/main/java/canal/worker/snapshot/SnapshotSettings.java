package canal.worker.snapshot;

import canal.worker.schema.TableName;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * What to snapshot from one source, and how fast.
 *
 * @param parallelism the most SELECTs that may run at once
 * @param chunkBytes the target size of one SELECT's result
 * @param maxRowBytes the largest row that may be held in memory
 * @param downstreamName what the sink calls a table. Empty if it keeps that table's rows apart from all others
 */
public record SnapshotSettings(
        List<SnapshotRequest> requests,
        OptionalInt rowsPerSecond,
        int parallelism,
        int chunkBytes,
        int maxRowBytes,
        Function<TableName, Optional<TableName>> downstreamName) {
    private static final int MAX_CHUNK_ROWS = 50_000;
    private static final int CHUNKS_PER_SECOND_WHEN_LIMITED = 10;

    /** One connection keeps up with any lower limit, even over a long link. */
    private static final int MIN_PARALLEL_RATE = 50_000;

    public static final SnapshotSettings NOTHING =
            new SnapshotSettings(List.of(), OptionalInt.empty(), 1, 0, 0, Optional::of);

    public SnapshotSettings only(List<SnapshotRequest> some) {
        return new SnapshotSettings(some, rowsPerSecond, parallelism, chunkBytes, maxRowBytes, downstreamName);
    }

    /** The most chunks that are in memory at once: one for each SELECT, and two that wait for the reader. */
    public static int chunksInMemory(int parallelism) {
        return parallelism + 2;
    }

    int connections() {
        return rowsPerSecond.orElse(Integer.MAX_VALUE) < MIN_PARALLEL_RATE ? 1 : parallelism;
    }

    /** For what is kept of the binlog's changes beside the chunks. */
    long changeBytes() {
        return (long) chunkBytes * chunksInMemory(parallelism) * 2 / 3;
    }

    int chunkRows() {
        return Math.clamp(rowsPerSecond.orElse(Integer.MAX_VALUE) / CHUNKS_PER_SECOND_WHEN_LIMITED, 1, MAX_CHUNK_ROWS);
    }
}
