package canal.worker.sink;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One connection of a {@link RowSink}. Its calls must end when the thread is interrupted. */
public interface RowWriter extends SinkConnection {
    @Override
    Optional<SinkBookmark> bookmark() throws InterruptedException;

    /**
     * Applies a batch, which may end in the middle of a source transaction. Each commit must store the bookmark of that
     * point, and is then reported through {@link SinkBatch#onCommitted}.
     *
     * <p>If the target refuses a change, throw a problem with the reason {@code CHANGE_NOT_APPLIED}. The batch then
     * comes again on a new connection, perhaps in smaller parts, and the one that is refused with {@link SinkBatch#isRowByRow} set.
     */
    void apply(SinkBatch batch) throws InterruptedException;

    @Override
    boolean hasOpenTransaction();

    @Override
    default CompletableFuture<?> write(SinkBatch batch) throws InterruptedException {
        apply(batch);
        return CompletableFuture.completedFuture(true);
    }
}
