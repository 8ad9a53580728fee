package canal.worker.bytes;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Reuses arrays of one size that live long enough to reach the old generation, where new ones would soon fill the heap.
 * It never has more than were once in use together. Thread-safe.
 */
public final class ArrayPool {
    private final int length;
    private final ArrayDeque<byte[]> free = new ArrayDeque<>();

    public ArrayPool(int length) {
        this.length = length;
    }

    /** With any content. */
    public byte[] take() {
        byte[] reused = poll();
        return reused != null ? reused : new byte[length];
    }

    public synchronized void giveBack(byte[] array) {
        free.addLast(array);
    }

    /** Leaves the memory to the garbage collector. */
    public synchronized void clear() {
        free.clear();
    }

    private synchronized byte @Nullable [] poll() {
        return free.pollLast();
    }
}
