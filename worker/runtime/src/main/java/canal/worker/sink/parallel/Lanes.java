package canal.worker.sink.parallel;

import canal.worker.problem.Problem;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.IntFunction;

/** Writes the groups of a wave at once, and commits them in order. Only the runner's thread calls it. */
public final class Lanes<C> implements AutoCloseable {
    public static final int MAX_CONNECTIONS = 16;

    /** Fewer are not worth a commit of their own. */
    private static final int MIN_ROWS_IN_A_GROUP = 250;

    /** About what a target takes. */
    private static final double NANOS_FOR_A_ROW = 10_000;

    private static final long SHORTEST_PAUSE = Duration.ofMillis(100).toNanos();
    private static final long LONGEST_PAUSE = Duration.ofSeconds(30).toNanos();

    private final SinkThreads threads;
    private final int connections;
    private final long roundTripNanos;
    private final IntFunction<Lane<C>> opening;
    private final List<LaneThread<C>> further = new ArrayList<>();

    /** After a wave that was cut short there is none for a while, since the next would probably meet the same. */
    private long pauseNanos;

    private long pausedAt;

    /** How many connections the target has allowed, which counts during the longest pause after a refusal. */
    private int allowed;

    private long refusedAt;

    /**
     * @param connections with the caller's own
     * @param opening is given the lane's number, from 1, on that lane's thread. It throws a {@link Problem} if it cannot
     *     connect, or the term is over
     */
    public Lanes(SinkThreads threads, int connections, Duration roundTrip, IntFunction<Lane<C>> opening) {
        this.threads = threads;
        this.connections = connections;
        this.allowed = connections;
        this.roundTripNanos = Math.max(1, roundTrip.toNanos());
        this.opening = opening;
    }

    /**
     * How many groups to make of that many rows. With n groups the writing takes 1/n of the time, and the commits take n
     * round trips, so a long link gets few and large groups.
     */
    public int width(long rows) {
        long now = System.nanoTime();
        if (pauseNanos > 0 && now - pausedAt < pauseNanos) {
            return 1;
        }
        if (allowed < connections && now - refusedAt > LONGEST_PAUSE) {
            allowed = connections;
        }
        long best = Math.round(Math.sqrt(rows * NANOS_FOR_A_ROW / roundTripNanos));
        return Math.clamp(Math.min(best, rows / MIN_ROWS_IN_A_GROUP), 1, allowed);
    }

    /**
     * Returns how many of the groups have been committed. The others have been rolled back, and the caller applies them
     * over its own connection, where a refusal can be put down to a row. If it throws, call {@link #close} and nothing
     * else.
     *
     * @param own the caller's connection, with no open transaction. It writes the first group
     */
    public int apply(SinkBatch batch, Lane<C> own, List<Wave.Group<C>> groups) throws InterruptedException {
        List<SinkBookmark> bookmarks = groups.stream()
                .map(group -> batch.bookmarkAfter(group.commit()))
                .toList();
        var order = new CommitOrder();
        var results = new ArrayList<CompletableFuture<Boolean>>();
        try {
            for (int place = 1; place < groups.size(); place++) {
                results.add(thread(place).start(groups.get(place), place, bookmarks.get(place), order));
            }
            if (own.commit(groups.getFirst().early(), bookmarks.getFirst())) {
                order.onCommitted();
            } else {
                order.abandonFrom(0);
            }
            awaitAll(results);
        } finally {
            int committed = order.committed();
            order.abandonFrom(0);
            if (committed > 0) {
                batch.onCommitted(bookmarks.get(committed - 1));
            }
        }
        pauseNanos = order.committed() == groups.size() ? 0 : Math.clamp(2 * pauseNanos, SHORTEST_PAUSE, LONGEST_PAUSE);
        pausedAt = System.nanoTime();
        return order.committed();
    }

    /** Once it returns, no further connection is open. */
    @Override
    public void close() {
        further.forEach(LaneThread::interrupt);
        further.forEach(LaneThread::close);
    }

    private void awaitAll(List<CompletableFuture<Boolean>> results) throws InterruptedException {
        int connected = 1;
        for (CompletableFuture<Boolean> result : results) {
            try {
                connected += result.get() ? 1 : 0;
            } catch (ExecutionException e) {
                throw Problem.of(e.getCause() == null ? e : e.getCause());
            }
        }
        if (connected <= results.size()) {
            // The lanes that got a connection need not be the first ones, and the others would keep theirs.
            close();
            further.clear();
            allowed = connected;
            refusedAt = System.nanoTime();
        }
    }

    private LaneThread<C> thread(int number) {
        if (further.size() < number) {
            further.add(new LaneThread<>(threads.platform(), "row-sink-" + number, () -> opening.apply(number)));
        }
        return further.get(number - 1);
    }
}
