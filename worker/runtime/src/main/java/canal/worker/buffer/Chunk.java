package canal.worker.buffer;

import canal.worker.bytes.ArrayPool;

/**
 * A pooled array that neighbouring entries share. Each entry in the buffer holds it, and so does each batch until it
 * is {@linkplain Subscription#recycle recycled}. A hold that is never released only leaves the array to the garbage
 * collector, so no mistake of a sink's can have bytes overwritten while it reads them.
 *
 * <p>It is guarded by the change buffer's lock.
 */
public final class Chunk {
    public static final int BYTES = 256 * 1024;

    private final ArrayPool pool;
    private final byte[] array;
    private final double heapPerByte;
    private int holds;

    /** The array goes back to the pool once that many entries, which fill that many of its bytes, have let it go. */
    public Chunk(ArrayPool pool, byte[] array, int holds, int usedBytes) {
        this.pool = pool;
        this.array = array;
        this.holds = holds;
        this.heapPerByte = (double) array.length / usedBytes;
    }

    /** An entry's bytes, with its share of the array's unused end. */
    long weightOf(int length) {
        return (long) (length * heapPerByte);
    }

    void hold() {
        holds++;
    }

    void release() {
        if (--holds == 0) {
            pool.giveBack(array);
        }
    }
}
