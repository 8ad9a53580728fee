package canal.worker.sink.kafka.producer;

import canal.worker.bytes.HeapGuard;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/** The memory of the batches in flight. It is outside the heap, where a socket can take it with no further copy. */
final class SendBuffers implements AutoCloseable {
    static final int BUFFER_BYTES = 1024 * 1024;

    private record Lent(ByteBuffer buffer, CompletableFuture<?> until) {}

    private final Arena arena = Arena.ofShared();
    private final Deque<Lent> lent = new ArrayDeque<>();
    private final long maxBuffers;

    SendBuffers(long maxBytes) {
        maxBuffers = Math.max(1, maxBytes / BUFFER_BYTES);
    }

    /** Waits while all are in use, and throws if the batches in the oldest have failed. */
    ByteBuffer take(int bytes) throws InterruptedException {
        boolean reuses = !lent.isEmpty()
                && (lent.size() >= maxBuffers || lent.getFirst().until().isDone());
        if (reuses) {
            BatchProducer.await(lent.getFirst().until());
        }
        if (bytes > BUFFER_BYTES) {
            return ByteBuffer.wrap(HeapGuard.allocate(bytes));
        }
        return reuses
                ? lent.removeFirst().buffer()
                : arena.allocate(BUFFER_BYTES).asByteBuffer();
    }

    /** Takes back what {@link #take} gave, for use once its batches are confirmed. */
    void reuseAfter(ByteBuffer buffer, CompletableFuture<?> confirmed) {
        if (buffer.isDirect()) {
            lent.add(new Lent(buffer, confirmed));
        }
    }

    /** From any thread, once no other uses a buffer. */
    @Override
    public void close() {
        arena.close();
    }
}
