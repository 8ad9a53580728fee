package canal.testbed;

import static org.awaitility.Awaitility.await;

import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** A server process that can be killed and started again on the same data. */
public final class Daemon {
    private final Scratch folder;
    private final List<String> command;
    private final BooleanSupplier isReady;
    private Child child;

    /** @param probe a command that succeeds once the server is ready */
    public Daemon(Scratch folder, List<String> command, List<String> probe) {
        this(folder, command, () -> !folder.run(probe).isEmpty());
    }

    /** Ready once it has logged these words since its start. Nothing else may log them to this folder. */
    public static Daemon logging(String words, Scratch folder, List<String> command) {
        var starts = new AtomicLong();
        return new Daemon(folder, command, () -> {
            long logged = folder.read("log")
                    .lines()
                    .filter(line -> line.contains(words))
                    .count();
            return starts.getAndSet(logged) < logged;
        });
    }

    public Daemon(Scratch folder, List<String> command, BooleanSupplier isReady) {
        this.folder = folder;
        this.command = command;
        this.isReady = isReady;
        this.child = launch();
    }

    private Child launch() {
        Child started = Child.start(new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(folder.resolve("log").toFile())));
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(300))
                .ignoreExceptions()
                .until(() -> !started.isAlive() || isReady.getAsBoolean());
        if (!started.isAlive()) {
            throw new IllegalStateException(command.getFirst() + " did not start: " + folder.read("log"));
        }
        return started;
    }

    public void kill() {
        child.kill();
    }

    /** Sends a signal at which it ends, and waits for that. */
    public void stop(String signal) {
        if (child.isAlive()) {
            child.signal(signal);
            child.awaitExit(Duration.ofMinutes(2));
        }
    }

    public void restart() {
        kill();
        child = launch();
    }

    public void signal(String name) {
        child.signal(name);
    }
}
