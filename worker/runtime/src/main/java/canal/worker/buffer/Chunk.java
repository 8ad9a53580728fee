package canal.worker.buffer;

import canal.worker.bytes.ArrayPool;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A pooled array that neighbouring entries share. Each entry in the buffer holds it, and so does each batch until it
 * is {@linkplain Subscription#recycle recycled}. A hold that is never released only leaves the array to the garbage
 * collector, so no mistake of a sink's can have bytes overwritten while it reads them.
 *
 * <p>Entries of several buffers may hold it, so it is thread-safe.
 */
public final class Chunk {
    public static final int BYTES = 256 * 1024;

    private final ArrayPool pool;
    private final byte[] array;
    private final double heapPerByte;
    private final AtomicInteger holds;

    /** The array goes back to the pool once that many entries, which fill that many of its bytes, have let it go. */
    public Chunk(ArrayPool pool, byte[] array, int holds, int usedBytes) {
        this.pool = pool;
        this.array = array;
        this.holds = new AtomicInteger(holds);
        this.heapPerByte = (double) array.length / usedBytes;
    }

    /** An entry's bytes, with its share of the array's unused end. */
    long weightOf(int length) {
        return (long) (length * heapPerByte);
    }

    void hold() {
        holds.incrementAndGet();
    }

    void release() {
        changeHolds(-1);
    }

    void changeHolds(int count) {
        if (holds.addAndGet(count) == 0) {
            pool.giveBack(array);
        }
    }

    /** Changes the holds on each entry's chunk by one, with one atomic step for a run of neighbours. */
    @SuppressWarnings("ReferenceEquality")
    static void changeHolds(List<EncodedChange> entries, int sign) {
        for (int from = 0, to = 0; from < entries.size(); from = to) {
            Chunk chunk = entries.get(from).chunk();
            while (to < entries.size() && entries.get(to).chunk() == chunk) {
                to++;
            }
            if (chunk != null) {
                chunk.changeHolds(sign * (to - from));
            }
        }
    }
}
