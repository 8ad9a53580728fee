package canal.worker.buffer;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The clients and sinks that wait for the checkpoint to be stored. Thread-safe. */
public final class StoreRequests {
    private final List<CompletableFuture<Void>> waiting = new ArrayList<>();

    StoreRequests() {}

    public synchronized boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** Waits that long, or until somebody begins to wait. */
    @SuppressWarnings("WaitNotInLoop") // To return early costs the caller one more look.
    public synchronized void awaitNext(Duration longest) throws InterruptedException {
        TimeUnit.NANOSECONDS.timedWait(this, longest.toNanos());
    }

    /** Call it before the state is read for a checkpoint, and run the result once that is stored. One thread does both. */
    public synchronized Runnable answer() {
        List<CompletableFuture<Void>> answered = List.copyOf(waiting);
        return () -> {
            synchronized (this) {
                waiting.subList(0, answered.size()).clear();
            }
            answered.forEach(stored -> stored.complete(null));
        };
    }

    /** Completes, on another thread, once what has been changed so far is stored; never, if the term ends first. */
    public synchronized CompletableFuture<Void> add() {
        var stored = new CompletableFuture<Void>();
        waiting.add(stored);
        notifyAll();
        return stored;
    }
}
