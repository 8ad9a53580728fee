package canal.worker.bytes;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import org.jspecify.annotations.Nullable;

/**
 * Checks large allocations against what the heap has left. It measures the heap, so it also counts what has no share in
 * a {@link MemoryBudget}, such as table definitions and the buffers of a broker's client.
 */
public final class HeapGuard {
    private static final int MIB = 1024 * 1024;
    private static final Runtime RUNTIME = Runtime.getRuntime();

    /** Kept free for small allocations, so that the lease and the status go on working. */
    private static final long RESERVE = RUNTIME.maxMemory() / 16;

    /**
     * The most that a value can grow when it is encoded. The worst case is a control character in a JSON column,
     * written to a JSON message.
     */
    private static final int WORST_ESCAPE = 7;

    private static volatile long collectedSize = RUNTIME.totalMemory();

    /** The cause of a problem, which says how large an array was refused. */
    static final class Refusal extends Exception {
        private final long bytes;

        Refusal(long bytes) {
            super(null, null, false, false);
            this.bytes = bytes;
        }
    }

    private HeapGuard() {}

    /** Whether that many more bytes fit. It collects garbage before it says no. */
    public static boolean has(long bytes) {
        if (fits(bytes)) {
            return true;
        }
        System.gc();
        return fits(bytes);
    }

    /**
     * Collects garbage if the heap has grown since the last time. The serial collector would otherwise take all the
     * room that is kept for a huge row before it first collects the old generation.
     */
    public static void collectIfGrown() {
        if (RUNTIME.totalMemory() > collectedSize) {
            System.gc();
            collectedSize = RUNTIME.totalMemory();
        }
    }

    /** Throws a {@link Problem} unless that many more bytes fit. With 0, it checks that the heap is not full. */
    public static void require(long bytes) {
        if (!has(bytes)) {
            throw bytes < MIB ? Problem.outOfMemory() : noRoomFor(bytes);
        }
    }

    /** For an array whose size comes from a row. Throws a {@link Problem} if it does not fit. */
    public static byte[] allocate(int size) {
        byte[] array = tryAllocate(size);
        if (array == null) {
            throw noRoomFor(size);
        }
        return array;
    }

    /** Says which memory limit is enough for an event of that size, if the problem is that its message did not fit. */
    public static Problem explain(Problem problem, long eventBytes) {
        if (!(problem.getCause() instanceof Refusal refusal)) {
            return problem;
        }
        // Only a compressed column can grow by more than the worst escape, and it may still have to be escaped after it
        // is inflated.
        long plain = refusal.bytes > WORST_ESCAPE * eventBytes + MIB ? refusal.bytes : eventBytes;
        return messageTooLarge(refusal.bytes, plain);
    }

    /** The remedy for a row of that size, as a sentence. The limit that it names is enough whatever the row holds. */
    public static String remedy(long rowBytes) {
        // A message may take a third of the heap, and the heap is half of the memory limit.
        long heapMib = Math.ceilDiv(3 * WORST_ESCAPE * rowBytes + RUNTIME.maxMemory(), 64L * MIB) * 64;
        return "Raise the memory limit to %d MiB, which gives a heap of %d MiB, or exclude the table or its largest columns."
                .formatted(2 * heapMib, heapMib);
    }

    static Problem messageTooLarge(long bytes, long rowBytes) {
        return new Problem(
                Reason.EVENT_TOO_LARGE,
                "A change needs a message of at least %d MiB, and this worker has no room for it. %s"
                        .formatted(bytes / MIB, remedy(rowBytes)),
                new Refusal(bytes));
    }

    static byte @Nullable [] tryAllocate(int size) {
        return size < MIB ? new byte[size] : tryAllocateLarge(size);
    }

    /** Synchronized, so that two threads do not both count on the same free memory. */
    private static synchronized byte @Nullable [] tryAllocateLarge(int size) {
        try {
            return has(size) ? new byte[size] : null;
        } catch (OutOfMemoryError _) {
            // The free memory is split between the generations, so the array did not fit. Nothing was allocated, so no
            // other thread is affected.
            return null;
        }
    }

    private static boolean fits(long bytes) {
        return RUNTIME.totalMemory() - RUNTIME.freeMemory() + bytes + RESERVE <= RUNTIME.maxMemory();
    }

    private static Problem noRoomFor(long bytes) {
        return new Problem(
                Reason.EVENT_TOO_LARGE,
                "A change needs %d MiB, and this worker has no room for it beside its table definitions and buffers. %s"
                        .formatted(Math.ceilDiv(bytes, MIB), remedy(bytes)),
                new Refusal(bytes));
    }
}
