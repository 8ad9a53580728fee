package canal.worker.sink.broker;

import canal.worker.sink.SinkBookmark;
import canal.worker.sink.route.BrokerMessage;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A connection to a broker. One thread uses it, and closes it at its first failure. */
public interface Publisher extends AutoCloseable {
    /** The last bookmark that the broker has committed, if it stores any. Asked once, before anything is published. */
    default Optional<SinkBookmark> bookmark() throws InterruptedException {
        return Optional.empty();
    }

    /**
     * Sends one batch, behind those before it in each partition.
     *
     * @param end the bookmark after the batch, for a broker that can commit it together with the messages
     * @return completes once the broker has confirmed every message, or fails with a problem
     */
    CompletableFuture<?> publish(List<BrokerMessage> messages, SinkBookmark end) throws InterruptedException;

    /** No batch follows for now, so nothing may be held back to wait for one. */
    default void flush() throws InterruptedException {}

    /** Drops what is in flight, without waiting. */
    @Override
    void close();
}
