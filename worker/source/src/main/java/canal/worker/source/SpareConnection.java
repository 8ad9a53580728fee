package canal.worker.source;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Hands a connection from one step to the next, for a series of steps on one thread. A login costs several round trips
 * and often a TLS handshake, and finding a start position takes many steps.
 */
final class SpareConnection implements AutoCloseable {
    /** One that has waited beside a long scan may have been closed by the server, or by something in between. */
    private static final long MAX_IDLE_NANOS = Duration.ofSeconds(2).toNanos();

    private @Nullable ServerQueries kept;
    private long keptSince;

    @Nullable
    ServerQueries take() {
        if (System.nanoTime() - keptSince > MAX_IDLE_NANOS) {
            close();
        }
        ServerQueries taken = kept;
        kept = null;
        return taken;
    }

    void keep(ServerQueries idle) {
        close();
        kept = idle;
        keptSince = System.nanoTime();
    }

    @Override
    public void close() {
        if (kept != null) {
            kept.connection().close();
            kept = null;
        }
    }
}
