package canal.worker.sink;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One connection to a sink's target. Only the runner's thread uses it, and closes it at its first failure. */
public interface SinkConnection extends AutoCloseable {
    /** The last bookmark that the target has committed, if it stores any. Asked once, before the first batch. */
    default Optional<SinkBookmark> bookmark() throws InterruptedException {
        return Optional.empty();
    }

    /** Writes a batch after those before it. The result completes once the target has all of it. */
    CompletableFuture<?> write(SinkBatch batch) throws InterruptedException;

    /** Whether the last batch ended inside a transaction of the target's. If so, the checkpoint does not pass it yet. */
    default boolean hasOpenTransaction() {
        return false;
    }

    /** Whether it may still read a batch's bytes once that is written, for as long as its transaction is open. */
    default boolean keepsBytes() {
        return true;
    }

    /** No batch follows for now, so nothing may be held back to wait for one. */
    default void flush() throws InterruptedException {}

    /**
     * Removes this stream's dead letters whose {@link DeadLetter#round} is lower than this one, since a retry has dealt
     * with them. Called between two transactions, and perhaps again after a failure. A topic keeps its letters.
     */
    default void removeDeadLetters(int beforeRound) throws InterruptedException {}

    /** Called every few seconds. Throws if the target is gone, so that an outage shows before the next change. */
    default void ping() throws InterruptedException {}

    /** Whether it uses TLS, for a sink whose settings leave that to the server. */
    default @Nullable Boolean encrypted() {
        return null;
    }

    /** Drops whatever is in flight or uncommitted, without waiting. */
    @Override
    void close();
}
