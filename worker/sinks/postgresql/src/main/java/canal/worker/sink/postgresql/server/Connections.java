package canal.worker.sink.postgresql.server;

import canal.worker.problem.Threads;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connections over which groups are written: the bookmark's, and further ones while there is a backlog. Thread-safe. */
public final class Connections implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

    private final TargetConnection first;
    private final TargetSettings settings;
    private final BookmarkRow bookmark;
    private final ThreadFactory threads;
    private final Deque<TargetConnection> idle = new ArrayDeque<>();
    private boolean firstIsIdle = true;

    /** Counts those that are being opened, and those that the server has refused. */
    private int further;

    private CompletableFuture<Boolean> nextIdle = new CompletableFuture<>();
    private boolean refused;
    private boolean closed;

    public Connections(TargetConnection first, TargetSettings settings, BookmarkRow bookmark, ThreadFactory threads) {
        this.first = first;
        this.settings = settings;
        this.bookmark = bookmark;
        this.threads = threads;
    }

    /** Null if all are busy. It then opens further ones, until there are that many in all. */
    public synchronized @Nullable TargetConnection poll(int wanted) {
        if (firstIsIdle) {
            firstIsIdle = false;
            return first;
        }
        for (; idle.isEmpty() && further + 1 < wanted; further++) {
            Threads.start(threads, "postgresql-connect", this::openFurther);
        }
        return idle.pollLast();
    }

    /** Completes when the next one is given back or has been opened. */
    public synchronized CompletableFuture<?> nextIdle() {
        return nextIdle;
    }

    @SuppressWarnings("ReferenceEquality")
    public synchronized void giveBack(TargetConnection connection) {
        if (closed) {
            connection.close();
        } else if (connection == first) {
            firstIsIdle = true;
        } else {
            idle.add(connection);
        }
        nextIdle.complete(true);
        nextIdle = new CompletableFuture<>();
    }

    /** While none is busy. One that the server has refused may be tried again afterwards. */
    public synchronized void closeFurther() {
        idle.forEach(TargetConnection::close);
        idle.clear();
        further = 0;
    }

    /** One that is busy is closed when it is given back. */
    @Override
    public synchronized void close() {
        closed = true;
        idle.forEach(TargetConnection::close);
        if (firstIsIdle) {
            first.close();
        }
    }

    private void openFurther() {
        TargetConnection connection = null;
        try {
            connection = new TargetConnection(settings, first);
            bookmark.join(connection);
            giveBack(connection);
        } catch (RuntimeException e) {
            if (connection != null) {
                connection.close();
            }
            onRefused(e);
        }
    }

    private synchronized void onRefused(RuntimeException why) {
        if (!refused && !closed) {
            LOG.warn("Going on with fewer connections to {}. {}", settings, why.getMessage());
        }
        refused = true;
    }
}
