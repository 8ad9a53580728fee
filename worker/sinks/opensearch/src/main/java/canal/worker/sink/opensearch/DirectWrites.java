package canal.worker.sink.opensearch;

import canal.worker.problem.Problem;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;

/**
 * Sends batches without storing them in the journal first, several at a time, and stores their bookmarks afterwards.
 *
 * <p>That is right for writes that depend on nothing stored, as long as no document is written twice after the stored
 * bookmark. Whatever a failure then repeats gives each document the state that it may have already. Copies and bulk
 * statements are like that.
 */
final class DirectWrites implements AutoCloseable {
    private record Flight(
            SinkBatch batch, List<Write> writes, Future<List<Bulk.Refused>> sent, CompletableFuture<Boolean> stored) {}

    private final Journal journal;
    private final Bulk bulk;
    private final Refusals refusals;
    private final ExecutorService executor;
    private final BlockingQueue<Flight> unstored = new LinkedBlockingQueue<>();

    // The runner's thread owns these two.
    private final Deque<Flight> flights = new ArrayDeque<>();
    private final Map<Index, Set<String>> ids = new HashMap<>();

    DirectWrites(Journal journal, Bulk bulk, Refusals refusals, ThreadFactory threads) {
        this.journal = journal;
        this.bulk = bulk;
        this.refusals = refusals;
        executor = Executors.newThreadPerTaskExecutor(threads);
        executor.execute(this::storeBookmarks);
    }

    /** @param writes all of the batch's, each to another document. The journal must hold none */
    CompletableFuture<?> send(SinkBatch batch, List<Write> writes) {
        while (!flights.isEmpty() && flights.getFirst().stored().isDone()) {
            awaitOldest();
        }
        Set<Index> indexes = Write.indexesOf(writes);
        if (indexes.stream().anyMatch(index -> index.fence() == null)) {
            await();
            journal.indexes().fence(indexes);
            journal.requireLeading();
        }
        for (Write write : writes) {
            while (!idsOf(write.index()).add(write.id())) {
                awaitOldest();
            }
        }
        // Each store gives a new version, and one has followed every earlier write to these documents.
        long version = journal.entry().version();
        boolean alone = flights.isEmpty();
        Future<List<Bulk.Refused>> sent =
                executor.submit(() -> alone ? bulk.send(writes, version) : bulk.sendTogether(writes, version));
        var flight = new Flight(batch, writes, sent, new CompletableFuture<>());
        flights.add(flight);
        unstored.add(flight);
        return flight.stored();
    }

    /** Returns once all that was sent is in the bookmark. It must precede any other use of the journal or the indexes. */
    void await() {
        while (!flights.isEmpty()) {
            awaitOldest();
        }
        ids.clear();
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }

    private Set<String> idsOf(Index index) {
        return ids.computeIfAbsent(index, _ -> new HashSet<>());
    }

    private void awaitOldest() {
        var _ = resultOf(flights.getFirst().stored());
        for (Write write : flights.removeFirst().writes()) {
            idsOf(write.index()).remove(write.id());
        }
    }

    private void storeBookmarks() {
        var arrived = new ArrayList<Flight>();
        try {
            while (true) {
                // A store waits in the server's queue behind the bulk requests, so it serves all that have arrived.
                do {
                    arrived.add(unstored.take());
                    refusals.settle(resultOf(arrived.getLast().sent()));
                } while (!unstored.isEmpty() && unstored.element().sent().isDone());
                SinkBatch last = arrived.getLast().batch();
                SinkBookmark end = last.end();
                journal.advance(end.text());
                last.onCommitted(end);
                arrived.forEach(flight -> flight.stored().complete(true));
                arrived.clear();
            }
        } catch (RuntimeException | Error e) {
            // Nobody waits for a later one before these.
            arrived.forEach(flight -> flight.stored().completeExceptionally(e));
        } catch (InterruptedException _) {
            // Closed.
        }
    }

    private static <T> T resultOf(Future<T> work) {
        try {
            return work.get();
        } catch (ExecutionException e) {
            throw Problem.of(Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException _) {
            throw Journal.ended();
        }
    }
}
