package canal.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;

/** A shell command that runs when this JVM dies. Unlike a shutdown hook, it also runs after kill -9. */
final class LastWill {
    private final Process shell;

    /** The command sees its argument as {@code $1}. */
    LastWill(String command, String argument) {
        // The shell waits on a pipe whose other end only this JVM holds.
        String script = "trap '' HUP INT TERM; read -r _; " + command;
        try {
            shell = new ProcessBuilder("sh", "-c", script, "last-will", argument)
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void revoke() {
        shell.toHandle().destroyForcibly();
    }
}
