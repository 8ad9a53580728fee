package canal.worker.sink;

import canal.worker.bytes.MemoryBudget;
import java.util.concurrent.ThreadFactory;

/**
 * Makes the threads of a sink's session, which belong to its destination.
 *
 * @param virtual for work that blocks in sockets, where only a virtual thread can be interrupted
 */
public record SinkThreads(ThreadFactory platform, ThreadFactory virtual) {
    public static SinkThreads of(ThreadFactory threads, MemoryBudget memory) {
        return new SinkThreads(threads, memory.applyTo(Thread.ofVirtual().factory()));
    }

    /** For a sink that has the process to itself. */
    public static SinkThreads wholeProcess() {
        return of(Thread.ofPlatform().daemon().factory(), MemoryBudget.WHOLE_HEAP);
    }
}
