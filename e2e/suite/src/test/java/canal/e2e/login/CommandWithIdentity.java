package canal.e2e.login;

import canal.e2e.Manifest;
import canal.testbed.Child;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code canal-worker} with the identity that a test gives it, and never this machine's. */
final class CommandWithIdentity implements AutoCloseable {
    private final Scratch folder = new Scratch("login");
    private final Child process;

    private CommandWithIdentity(String command, Manifest manifest, Map<String, String> environment) {
        var words = new ArrayList<>(List.of(
                Tools.repository().resolve("dist/bin/canal-worker").toString(),
                command,
                "-f",
                folder.write("manifest.yaml", manifest.yaml()).toString()));
        if (command.equals("run")) {
            words.addAll(List.of(
                    "--state-dir", folder.resolve("state").toString(), "--http-port", Integer.toString(Ports.free())));
        }
        var builder = new ProcessBuilder(words)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("out").toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        builder.environment().putAll(environment);
        process = Child.start(builder);
    }

    static CommandWithIdentity run(Manifest manifest, Map<String, String> environment) {
        return new CommandWithIdentity("run", manifest, environment);
    }

    /** All that it prints. */
    static String check(Manifest manifest, Map<String, String> environment) {
        try (var check = new CommandWithIdentity("check", manifest, environment)) {
            check.process.awaitExit(Duration.ofMinutes(2));
            return check.output();
        }
    }

    String output() {
        return folder.read("out");
    }

    @Override
    public void close() {
        process.close();
        folder.close();
    }
}
