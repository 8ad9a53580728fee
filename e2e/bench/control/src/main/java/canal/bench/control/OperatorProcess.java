package canal.bench.control;

import static java.util.Objects.requireNonNull;

import canal.testbed.Child;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The operator as the chart runs it: with its rights, its JVM options, and the heap of its memory limit. */
final class OperatorProcess implements AutoCloseable {
    private final Scratch folder = new Scratch("operator");
    private final ProcessBuilder command;
    private @Nullable Child running;

    OperatorProcess(String kubeconfig) {
        command = new ProcessBuilder(Tools.repository()
                        .resolve("target/operator/bin/canal-operator")
                        .toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile());
        command.environment().clear();
        command.environment()
                .putAll(Map.of(
                        "KUBECONFIG", folder.write("kubeconfig", kubeconfig).toString(),
                        "WORKER_IMAGE", "worker",
                        "JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xms192m -Xmx192m"));
    }

    /** Kills the one that runs. */
    void start() {
        Optional.ofNullable(running).ifPresent(Child::kill);
        running = Child.start(command);
    }

    void requireAlive() {
        if (!process().isAlive()) {
            throw new IllegalStateException("The operator has ended: " + folder.read("log"));
        }
    }

    Duration cpu() {
        requireAlive();
        return process().info().totalCpuDuration().orElseThrow();
    }

    long peakRssMib() throws IOException {
        String status = Files.readString(Path.of("/proc/" + process().pid() + "/status"));
        return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+) kB.*", "$1")) / 1024;
    }

    private Process process() {
        return requireNonNull(running).process();
    }

    @Override
    public void close() {
        Optional.ofNullable(running).ifPresent(Child::kill);
        folder.close();
    }
}
