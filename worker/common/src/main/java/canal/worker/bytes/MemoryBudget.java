package canal.worker.bytes;

import java.util.concurrent.ThreadFactory;

/** The heap that one destination may use, and the largest share of it for each use. */
public record MemoryBudget(long bytes) {
    private static final long MIB = 1024 * 1024;

    /** For a destination that has the process to itself. */
    public static final MemoryBudget WHOLE_HEAP =
            new MemoryBudget(Runtime.getRuntime().maxMemory());

    private static final ScopedValue<MemoryBudget> CURRENT = ScopedValue.newInstance();

    /**
     * The budget of the destination that this thread works for, or else the whole heap. It is for code that every
     * value passes through, and that needs a limit only when a buffer grows.
     */
    public static MemoryBudget current() {
        return CURRENT.orElse(WHOLE_HEAP);
    }

    /** Makes threads on which this budget is {@link #current}. */
    public ThreadFactory applyTo(ThreadFactory threads) {
        return task -> threads.newThread(() -> ScopedValue.where(CURRENT, this).run(task));
    }

    /** An event is in memory as read, while it is encoded, and as encoded. */
    public long maxEventBytes() {
        return Math.min(bytes / 5, 1024 * MIB);
    }

    /** The event that a message is made from is in memory beside it. */
    public int maxMessageBytes() {
        return (int) Math.min(bytes / 3, Integer.MAX_VALUE - 16);
    }

    /** On its way through a broker's client a message is in memory up to four times. */
    public long maxBrokerMessageBytes() {
        return bytes / 7;
    }

    /** An event larger than this does not fit in memory together with its message and a full change buffer. */
    public long hugeEventBytes() {
        return Math.max(8 * MIB, bytes / 16);
    }

    /** For the output of all slots in the pipeline. */
    public long encodedBytes() {
        return bytes / 8;
    }

    /** For transactions whose end is not known yet. */
    public long holdBytes() {
        return Math.min(bytes / 16, 32 * MIB);
    }

    public long maxRingBytes() {
        return bytes / 2;
    }

    public int maxEncoderThreads() {
        return (int) Math.max(1, bytes / (48 * MIB));
    }
}
