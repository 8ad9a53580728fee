package canal.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** A process that never outlives this JVM. Closing it kills it. */
public final class Child implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Process process;
    private final CompletableFuture<?> gone;

    private Child(Process process) {
        this.process = process;
        var will = new LastWill("kill -9 \"$1\"", Long.toString(process.pid()));
        // Not Process.onExit, which is late whenever a test keeps the common pool busy.
        this.gone = CompletableFuture.runAsync(() -> revokeAtExit(will), Thread::startVirtualThread);
    }

    public static Child start(ProcessBuilder builder) {
        try {
            return new Child(builder.start());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Process process() {
        return process;
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Waits for it to end by itself, and gives its exit code. */
    public int awaitExit(Duration limit) {
        try {
            gone.copy().orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS).join();
        } catch (CompletionException e) {
            throw new IllegalStateException("Process %d still runs after %s".formatted(process.pid(), limit), e);
        }
        return process.exitValue();
    }

    /** Sends SIGTERM, waits, and gives the exit code. */
    public int terminate() {
        process.toHandle().destroy();
        return awaitExit(PATIENCE);
    }

    /** Sends SIGKILL and waits. */
    public void kill() {
        process.toHandle().destroyForcibly();
        awaitExit(PATIENCE);
    }

    /** Sends a signal such as STOP or CONT. */
    public void signal(String name) {
        var kill = new ProcessBuilder("sh", "-c", "kill -s \"$1\" \"$2\"", "kill", name, Long.toString(process.pid()));
        if (start(kill).awaitExit(PATIENCE) != 0) {
            throw new IllegalStateException("Cannot send %s to process %d".formatted(name, process.pid()));
        }
    }

    @Override
    public void close() {
        kill();
    }

    private void revokeAtExit(LastWill will) {
        try {
            process.waitFor();
            will.revoke();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
