package canal.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the repository and the programs that {@code e2e/bin/tool} installs. */
public final class Tools {
    private static final Map<String, Path> PREFIXES = new ConcurrentHashMap<>();

    private Tools() {}

    public static Path repository() {
        return Path.of(Objects.requireNonNull(
                        System.getProperty("canal.root"), "Set the system property canal.root to the repository."))
                .toAbsolutePath();
    }

    /** Where installed tools and other things worth keeping between runs are. */
    public static Path folder() {
        return repository().resolve(System.getenv().getOrDefault("CANAL_TOOLS", ".tools"));
    }

    /** The prefix of a tool, which is installed first if it is missing. */
    public static Path prefix(String name) {
        return PREFIXES.computeIfAbsent(name, Tools::install);
    }

    private static Path install(String name) {
        try {
            Process tool = new ProcessBuilder(
                            repository().resolve("e2e/bin/tool").toString(), name)
                    .redirectError(Redirect.INHERIT)
                    .start();
            String prefix = new String(tool.getInputStream().readAllBytes(), UTF_8).strip();
            if (tool.onExit().join().exitValue() != 0) {
                throw new IllegalStateException("e2e/bin/tool could not install " + name);
            }
            return Path.of(prefix);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
