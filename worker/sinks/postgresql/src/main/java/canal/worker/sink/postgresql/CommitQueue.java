package canal.worker.sink.postgresql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Threads;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.postgresql.rows.RowGroup;
import canal.worker.sink.postgresql.server.BookmarkRow;
import canal.worker.sink.postgresql.server.Connections;
import canal.worker.sink.postgresql.server.TargetConnection;
import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * The groups that are being written, each by a thread and over a connection of its own. They commit in order, and none
 * after one that has failed. Only the sink's thread calls it, and any call may throw the failure of a group.
 */
final class CommitQueue implements AutoCloseable {
    /** The runner times only the batch that it waits for, so it must wait for one if a group takes long. */
    private static final Duration OVERDUE = Duration.ofSeconds(1);

    private record Entry(
            RowGroup rows, Runnable onCommitted, CompletableFuture<?> committed, Thread thread, long startNanos) {}

    private final Connections connections;
    private final BookmarkRow bookmark;
    private final SinkTerm term;
    private final long maxBytes;
    private final Deque<Entry> entries = new ArrayDeque<>();
    private final Width width;
    private long bytes;
    private boolean hasWaited;

    /** @param maxBytes of its groups and the next one together. A large transaction may make a group larger than its share */
    CommitQueue(Connections connections, Width width, BookmarkRow bookmark, SinkTerm term, long maxBytes) {
        this.width = width;
        this.connections = connections;
        this.bookmark = bookmark;
        this.term = term;
        this.maxBytes = maxBytes;
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** The size at which the next group should end. */
    long groupBytes() {
        return maxBytes / (width.get() + 1);
    }

    /** Waits for room and for a connection. */
    void add(RowGroup rows, SinkBookmark reached, Runnable onCommitted) {
        long start = System.nanoTime();
        collect();
        hasWaited |= !entries.isEmpty();
        while (entries.size() >= width.get() || (!entries.isEmpty() && bytes + rows.bytes() > maxBytes)) {
            awaitOldest();
        }
        TargetConnection target = awaitConnection();
        long now = System.nanoTime();
        width.onGroup(rows.bytes(), now - start, now);
        var commit = new GroupCommit(
                rows,
                reached,
                entries.isEmpty()
                        ? CompletableFuture.completedFuture(true)
                        : entries.getLast().committed(),
                target,
                bookmark);
        List<RowGroup> earlier = entries.stream().map(Entry::rows).toList();
        var committed = new CompletableFuture<Boolean>();
        Thread thread =
                Threads.start(term.threads().virtual(), "postgresql-commit", () -> run(commit, earlier, committed));
        entries.add(new Entry(rows, onCommitted, committed, thread, System.nanoTime()));
        bytes += rows.bytes();
    }

    /** Reports the groups that have been committed. */
    void collect() {
        while (!entries.isEmpty() && entries.getFirst().committed().isDone()) {
            awaitOldest();
        }
    }

    void awaitOverdue() {
        collect();
        while (!entries.isEmpty() && System.nanoTime() - entries.getFirst().startNanos() > OVERDUE.toNanos()) {
            awaitOldest();
        }
    }

    /** Afterwards no other thread uses a connection. */
    void awaitAll() {
        while (!entries.isEmpty()) {
            awaitOldest();
        }
    }

    /** Every few seconds while it is empty. Without a backlog, one connection is enough. */
    void rest() {
        if (!hasWaited) {
            connections.closeFurther();
            width.reset(System.nanoTime());
        }
        hasWaited = false;
    }

    /** A group may still commit. The next connection then finds its bookmark, or is refused by it. */
    @Override
    public void close() {
        connections.close();
        entries.forEach(entry -> entry.thread().interrupt());
    }

    private void run(GroupCommit commit, List<RowGroup> earlier, CompletableFuture<Boolean> committed) {
        try {
            commit.run(earlier);
            commit.rows().free();
            connections.giveBack(commit.target());
            committed.complete(true);
        } catch (InterruptedException | ExecutionException | RuntimeException | Error e) {
            // An earlier group may be waiting for its locks.
            commit.target().close();
            committed.completeExceptionally(e);
        }
        term.wake();
    }

    private TargetConnection awaitConnection() {
        while (true) {
            CompletableFuture<?> idle = connections.nextIdle();
            TargetConnection target = connections.poll(width.get());
            if (target != null) {
                return target;
            }
            await(CompletableFuture.anyOf(idle, entries.getFirst().committed()));
            collect();
        }
    }

    private static void await(CompletableFuture<?> event) {
        try {
            event.get();
        } catch (ExecutionException e) {
            Throwable cause = e.getCause() == null ? e : e.getCause();
            Throwables.throwIfUnchecked(cause);
            throw Problem.of(cause);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new Problem(Reason.SINK_FAILED, "The term has ended during a commit.");
        }
    }

    private void awaitOldest() {
        await(entries.getFirst().committed());
        Entry oldest = entries.removeFirst();
        bytes -= oldest.rows().bytes();
        oldest.onCommitted().run();
    }
}
