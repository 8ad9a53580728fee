package canal.worker.buffer;

/**
 * A pooled array that neighbouring entries share. Each entry in the buffer holds it, and so does each batch until it
 * is {@linkplain Subscription#recycle recycled}. A hold that is never released only leaves the array to the garbage
 * collector, so no mistake of a sink's can have bytes overwritten while it reads them.
 *
 * <p>It is guarded by the change buffer's lock.
 */
public final class Chunk {
    private final ChunkPool pool;
    private final byte[] array;
    private final double heapPerByte;
    private int holds;

    Chunk(ChunkPool pool, byte[] array, int holds, int usedBytes) {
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
