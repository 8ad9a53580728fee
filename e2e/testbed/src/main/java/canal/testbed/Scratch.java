package canal.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A temporary folder that goes when it is closed, or else with this JVM. */
public final class Scratch implements AutoCloseable {
    private static final Duration COMMAND_LIMIT = Duration.ofMinutes(30);

    private final Path path;
    private final LastWill will;

    public Scratch(String purpose) {
        try {
            path = Files.createTempDirectory("canal-" + purpose + "-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // The pause lets the processes that write here die first.
        will = new LastWill("sleep 1; rm -rf \"$1\"", path.toString());
    }

    public Path resolve(String name) {
        return path.resolve(name);
    }

    public Path write(String name, String text) {
        return write(name, text.getBytes(UTF_8));
    }

    public Path write(String name, byte[] content) {
        try {
            return Files.write(resolve(name), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A file's text so far, which is empty if there is no such file yet. */
    public String read(String name) {
        try {
            return Files.exists(resolve(name)) ? new String(Files.readAllBytes(resolve(name)), UTF_8) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command in this folder to its end. It gives the output, or throws it if the command fails. */
    public String run(List<String> command) {
        return run(command, new byte[0]);
    }

    public String run(List<String> command, byte[] input) {
        try {
            Path in = Files.write(Files.createTempFile(path, "in", ""), input);
            Path out = Files.createTempFile(path, "out", "");
            var builder = new ProcessBuilder(command)
                    .directory(path.toFile())
                    .redirectInput(in.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(out.toFile());
            try (var child = Child.start(builder)) {
                int code = child.awaitExit(COMMAND_LIMIT);
                String output = read(out.toString());
                if (code != 0) {
                    throw new IllegalStateException("%s ended with %d: %s".formatted(command.getFirst(), code, output));
                }
                return output;
            } finally {
                Files.delete(in);
                Files.delete(out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        var remove = new ProcessBuilder("rm", "-rf", path.toString()).redirectError(Redirect.DISCARD);
        Child.start(remove).awaitExit(COMMAND_LIMIT);
        will.revoke();
    }
}
