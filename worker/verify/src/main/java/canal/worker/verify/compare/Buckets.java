package canal.worker.verify.compare;

import canal.worker.verify.row.Cells;
import canal.worker.verify.row.Key;
import canal.worker.verify.row.Row;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Sums of the digests of rows, in fixed memory and in any order. The source's rows are added and the target's taken
 * away, so a sum that is not zero holds a row that differs. A sum counts equal rows, where an XOR would drop each pair.
 *
 * <p>Each key is in three buckets, and is suspect only if all three are off. So most keys that merely share a bucket with
 * a wrong one are cleared.
 */
final class Buckets {
    private static final int WAYS = 3;

    private final long[][] sums;

    Buckets(long bytes) {
        sums = new long[WAYS][Math.clamp(bytes / WAYS / Long.BYTES, 1, Integer.MAX_VALUE - 8)];
    }

    /** @param sign 1 for a row of the source, and -1 for one of the target */
    void add(Row row, int sign) {
        ByteBuffer places = digestOf(row.key());
        ByteBuffer values = ByteBuffer.wrap(Cells.bytes(row.digest()));
        for (long[] way : sums) {
            way[Math.floorMod(places.getLong(), way.length)] += sign * values.getLong();
        }
    }

    void clear() {
        Stream.of(sums).forEach(way -> Arrays.fill(way, 0));
    }

    boolean areEven() {
        return uneven() == 0;
    }

    /** No more than the keys that differ, and nearly as many while those are few. */
    long uneven() {
        return Stream.of(sums)
                .mapToLong(way -> Arrays.stream(way).filter(sum -> sum != 0).count())
                .max()
                .orElse(0);
    }

    /** A number that is drawn by the key, from 0 up, or -1 if the key is not suspect. */
    long rankIfSuspect(Key key) {
        ByteBuffer places = digestOf(key);
        for (long[] way : sums) {
            if (way[Math.floorMod(places.getLong(), way.length)] == 0) {
                return -1;
            }
        }
        return places.getLong() >>> 2;
    }

    private static ByteBuffer digestOf(Key key) {
        return ByteBuffer.wrap(Cells.bytes(Cells.digest(key.cells())));
    }
}
