package canal.worker.snapshot;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says where the next chunks of a table end before the earlier ones have been read. Integer keys are extrapolated for as
 * long as they are evenly spread, which costs the server nothing. All others are looked up by a {@link BoundaryProbe}.
 */
final class ChunkBoundaries {
    /** A chunk with less than this share of its limit of rows has met a gap in the keys. */
    private static final int SPARSE = 8;

    /** @param rows how many the chunk is expected to have */
    record Boundary(List<String> key, int rows) {}

    private final SnapshotSettings settings;
    private final Deque<Boundary> probed = new ArrayDeque<>();
    private @Nullable BoundaryProbe probe;
    private boolean extrapolates;

    /** Zero until it is known. */
    private double keysPerRow;

    ChunkBoundaries(ScanKey key, SnapshotSettings settings) {
        this.settings = settings;
        this.extrapolates = key.isInteger();
    }

    /** Whether a chunk must be read from the middle of the table before any boundary can be given. */
    boolean needsSample() {
        return extrapolates && keysPerRow == 0;
    }

    /** The end of the first chunk of that range, or null if a probe must find it first. */
    @Nullable
    Boundary take(KeyRange rest, int rows) {
        if (!extrapolates) {
            return probed.pollFirst();
        }
        BigInteger span = BigDecimal.valueOf(Math.ceil(keysPerRow * rows)).toBigInteger();
        return new Boundary(
                List.of(number(rest.after()).add(span).min(number(rest.upTo())).toString()), rows);
    }

    /** Null if none is needed now. */
    @Nullable
    BoundaryProbe nextProbe(KeyRange rest, int rows) {
        List<String> known = probed.isEmpty() ? rest.after() : probed.getLast().key();
        if (extrapolates || probe != null || probed.size() >= settings.connections() || known.equals(rest.upTo())) {
            return null;
        }
        probe = new BoundaryProbe(rest.startingAfter(known), rows, settings.maxRowBytes());
        return probe;
    }

    /** Whether it is the probe that is waited for. */
    @SuppressWarnings("ReferenceEquality") // Each is a request of its own.
    boolean awaits(BoundaryProbe finished) {
        return finished == probe;
    }

    void onProbed(BoundaryProbe finished) {
        probe = null;
        // A table with no transactions may change between two keys, and its chunks would then overlap. That loses no
        // row.
        finished.found().stream().distinct().forEach(key -> probed.add(new Boundary(key, finished.chunkRows())));
    }

    /** Learns from the rows that have followed a key. */
    void onSample(List<String> after, FetchFindings.Chunk chunk) {
        if (extrapolates && !after.isEmpty() && chunk.rows() > 0) {
            BigInteger span = number(chunk.parts().getLast().lastKey()).subtract(number(after));
            keysPerRow = span.doubleValue() / chunk.rows();
        }
    }

    /** Learns how a chunk that has ended at one of its boundaries has turned out. */
    void onBounded(int limit, int rows, boolean cutShort) {
        extrapolates &= !cutShort && rows * SPARSE >= limit;
    }

    /** Drops what has been looked up, because the scan goes on from another key. */
    void clear() {
        probed.clear();
        probe = null;
    }

    private static BigInteger number(List<String> key) {
        return new BigInteger(key.getFirst());
    }
}
