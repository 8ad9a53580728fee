package canal.worker.sink;

import java.time.Duration;

/**
 * How {@link SinkRunner} drives one sink.
 *
 * @param batchBytes a batch ends with the change that crosses this size
 * @param batchesInFlight how many batches may be written and not yet confirmed
 * @param linger how long after a batch the next one waits, unless it is full. A change after a pause does not wait
 */
public record RunnerSettings(
        String threadName, Blocking blocking, long batchBytes, int batchesInFlight, Duration linger, Retry retry) {
    /** With no linger. */
    public RunnerSettings(String threadName, Blocking blocking, long batchBytes, int batchesInFlight, Retry retry) {
        this(threadName, blocking, batchBytes, batchesInFlight, Duration.ZERO, retry);
    }

    /** How a call that is blocked in the sink can be ended when the term ends. */
    public enum Blocking {
        /** An interrupt ends it promptly, so the end of the term waits for the thread. */
        INTERRUPTIBLE,
        /** It may block in a socket, which an interrupt ends only on a virtual thread. Nobody waits for that thread. */
        IN_SOCKETS,
        /** Nothing ends it, so the thread is left behind. */
        UNINTERRUPTIBLE
    }

    /** What the runner does after a failure. */
    public enum Retry {
        /** See {@link SmallerBatchRetry}. */
        SMALLER_BATCHES,
        /** See {@link RowByRowRetry}. */
        ROW_BY_ROW,
        /** It stops, and calls {@link PushSink#onFatal}. */
        NEVER
    }
}
