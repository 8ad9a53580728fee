package canal.worker.cli;

import canal.worker.manifest.Manifest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command is told its destination. */
final class ManifestOptions {
    @Option(
            names = {"-f", "--file"},
            required = true,
            paramLabel = "FILE",
            description =
                    "YAML with a CanalDestination and the Secrets that it names, or - for standard input. Can be repeated.")
    List<Path> files = new ArrayList<>();

    @Option(names = "--destination", paramLabel = "NAME", description = "Which one, if the files hold several.")
    @Nullable
    String destination;

    Manifest one() {
        return Manifest.read(paths(), destination);
    }

    List<Manifest> all() {
        return destination == null ? Manifest.readAll(paths()) : List.of(one());
    }

    private List<Path> paths() {
        return files.stream()
                .map(file -> file.toString().equals("-") ? Path.of("/dev/stdin") : file)
                .toList();
    }
}
