package canal.worker.binlog;

import canal.worker.mysql.EventBytes;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.time.Duration;
import java.util.concurrent.CancellationException;

/** Waits for a dump's bytes, tells the reader when there is a pause, and gives up on a silent server. */
public final class Feed implements Frames.Input, AutoCloseable {
    /** A server that has sent nothing for this long has nothing more to send. */
    private static final Duration QUIET = Duration.ofMillis(250);

    private static final long MAX_NANOS_BETWEEN_PAUSES = Duration.ofMillis(100).toNanos();

    /** Called on the reading thread, perhaps in the middle of an event. */
    public interface Listener {
        Listener NONE = new Listener() {};

        /** The time to hand on what was gathered: reading is about to wait, or has not done so for a while. */
        default void onPause() {}

        default void onCaughtUp() {}

        default void onRead(int bytes) {}
    }

    private final EventBytes bytes;
    private final Duration silence;
    private final Listener listener;
    private long lastPause = System.nanoTime();

    public Feed(EventBytes bytes, Duration silence, Listener listener) {
        this.bytes = bytes;
        this.silence = silence;
        this.listener = listener;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException();
        }
        int read = bytes.read(into, offset, length, Duration.ZERO);
        if (read == 0 || System.nanoTime() - lastPause > MAX_NANOS_BETWEEN_PAUSES) {
            listener.onPause();
            lastPause = System.nanoTime();
        }
        if (read == 0) {
            read = bytes.read(into, offset, length, QUIET);
        }
        if (read == 0) {
            listener.onCaughtUp();
            read = bytes.read(into, offset, length, silence.minus(QUIET));
        }
        if (read == 0) {
            throw new Problem(
                    Reason.SOURCE_UNREACHABLE,
                    "The server has sent nothing, not even a heartbeat, for %d seconds. Check it and the network to it."
                            .formatted(silence.toSeconds()));
        }
        listener.onRead(read);
        return read;
    }

    @Override
    public void close() {
        bytes.close();
    }
}
