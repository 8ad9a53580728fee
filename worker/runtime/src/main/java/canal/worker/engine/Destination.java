package canal.worker.engine;

import canal.worker.bytes.MemoryBudget;
import canal.worker.destination.DestinationConfig;
import canal.worker.snapshot.SnapshotSettings;
import java.util.concurrent.ThreadFactory;

/**
 * A destination's settings, with the memory and the threads that it is given. Several can run in one process.
 *
 * @param byCommitTime whether the changes of several sources are merged in the order of their commit times
 * @param threads makes every thread that the engine starts for this destination
 */
public record Destination(
        DestinationConfig config,
        SnapshotSettings snapshot,
        boolean byCommitTime,
        MemoryBudget memory,
        long bufferBytes,
        int encoderThreads,
        ThreadFactory threads,
        Timeouts timeouts) {

    Destination with(DestinationConfig other) {
        return new Destination(other, snapshot, byCommitTime, memory, bufferBytes, encoderThreads, threads, timeouts);
    }
}
