package canal.worker.buffer;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Reuses the arrays that hold encoded changes. In a catch-up they stay in the buffer long enough to reach the old
 * generation, so new ones would be cleared, copied twice by the collector, and then fill the heap. Thread-safe.
 */
public final class ChunkPool {
    public static final int CHUNK_BYTES = 256 * 1024;

    private final ArrayDeque<byte[]> free = new ArrayDeque<>();

    ChunkPool() {}

    /** An array of {@link #CHUNK_BYTES}, with any content. */
    public byte[] take() {
        byte[] reused = poll();
        return reused != null ? reused : new byte[CHUNK_BYTES];
    }

    /** Has the array come back once that many entries, which fill that many of its bytes, have left the buffer. */
    public Chunk share(byte[] array, int entries, int usedBytes) {
        return new Chunk(this, array, entries, usedBytes);
    }

    /** Leaves the memory to a huge row. */
    synchronized void clear() {
        free.clear();
    }

    synchronized void giveBack(byte[] array) {
        free.addLast(array);
    }

    private synchronized byte @Nullable [] poll() {
        return free.pollLast();
    }
}
