package canal.testbed.kubernetes;

import static org.awaitility.Awaitility.await;

import canal.testbed.Child;
import canal.testbed.Scratch;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;

/** A server process that can be killed and started again on the same data. */
final class Daemon {
    private final Scratch folder;
    private final List<String> command;
    private final List<String> probe;
    private Child child;

    /** @param probe a command that succeeds once the server is ready */
    Daemon(Scratch folder, List<String> command, List<String> probe) {
        this.folder = folder;
        this.command = command;
        this.probe = probe;
        this.child = launch();
    }

    private Child launch() {
        Child started = Child.start(new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(folder.resolve("log").toFile())));
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(300))
                .ignoreExceptions()
                .until(() -> !started.isAlive() || !folder.run(probe).isEmpty());
        if (!started.isAlive()) {
            throw new IllegalStateException(command.getFirst() + " did not start: " + folder.read("log"));
        }
        return started;
    }

    void kill() {
        child.kill();
    }

    void restart() {
        kill();
        child = launch();
    }

    void signal(String name) {
        child.signal(name);
    }
}
