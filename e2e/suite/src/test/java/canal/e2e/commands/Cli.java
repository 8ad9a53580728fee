package canal.e2e.commands;

import canal.e2e.Manifest;
import canal.testbed.Child;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of {@code canal-worker}, with no locale, as in a container. */
public final class Cli implements AutoCloseable {
    public record Result(int code, String out, String err) {}

    private final Scratch scratch = new Scratch("command");
    private final Child process;

    Cli(Object... arguments) {
        var builder = new ProcessBuilder(Stream.concat(
                                Stream.of(Tools.repository().resolve("dist/bin/canal-worker")),
                                Arrays.stream(arguments))
                        .map(Object::toString)
                        .toList())
                .redirectOutput(scratch.resolve("out").toFile())
                .redirectError(scratch.resolve("err").toFile());
        builder.environment().keySet().removeIf(name -> name.equals("LANG") || name.startsWith("LC_"));
        process = Child.start(builder);
    }

    static Result run(Object... arguments) {
        try (var cli = new Cli(arguments)) {
            return new Result(cli.process.awaitExit(Duration.ofMinutes(2)), cli.out(), cli.err());
        }
    }

    public static Result check(Manifest... manifests) {
        return on(List.of(manifests), "check");
    }

    /** With all of them in one file, where the Secrets that they share stand once. */
    public static Result on(List<Manifest> manifests, Object... arguments) {
        String text = manifests.stream()
                .flatMap(manifest -> Stream.of(manifest.yaml().strip().split("\n---\n")))
                .distinct()
                .collect(Collectors.joining("\n---\n"));
        try (var folder = new Scratch("manifests")) {
            return run(Stream.concat(Arrays.stream(arguments), Stream.of("-f", folder.write("all.yaml", text)))
                    .toArray());
        }
    }

    String out() {
        return scratch.read("out");
    }

    String err() {
        return scratch.read("err");
    }

    int terminate() {
        return process.terminate();
    }

    @Override
    public void close() {
        process.close();
        scratch.close();
    }
}
