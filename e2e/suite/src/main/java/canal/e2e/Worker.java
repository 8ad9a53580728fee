package canal.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import canal.api.Names;
import canal.api.WorkerReport;
import canal.testbed.Child;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/** {@code canal-worker run} as a process, with a state folder that lasts through restarts until it is closed. */
public final class Worker implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Scratch scratch = new Scratch("worker");
    private final int httpPort = Ports.free();
    private final Path stateFolder;
    private final String javaOptions;
    private Manifest manifest;
    private Child process;

    private Worker(Manifest manifest, String javaOptions, @Nullable Path sharedState) {
        this(manifest, javaOptions, sharedState, built());
    }

    private Worker(Manifest manifest, String javaOptions, @Nullable Path sharedState, Path program) {
        this.stateFolder = sharedState == null ? scratch.resolve("state") : sharedState;
        this.manifest = manifest;
        this.javaOptions = javaOptions;
        this.process = launch(program);
    }

    /** Returns at once. See {@link #awaitStreaming}. */
    public static Worker start(Manifest manifest) {
        return start(manifest, "");
    }

    public static Worker start(Manifest manifest, String javaOptions) {
        return new Worker(manifest, javaOptions, null);
    }

    /** Starts another build's program. A {@link #restart} goes on with the present one. */
    public static Worker startReleased(Path program, Manifest manifest) {
        return new Worker(manifest, "", null, program);
    }

    /** Starts one and waits until it streams. */
    public static Worker streaming(Manifest manifest) {
        Worker worker = start(manifest);
        try {
            worker.awaitStreaming();
            return worker;
        } catch (RuntimeException e) {
            worker.close();
            throw e;
        }
    }

    /** Starts another on the same state folder. */
    public Worker standby(Manifest own) {
        return new Worker(own, javaOptions, stateFolder);
    }

    /** Starts on a copy of the other's state, so that the other never learns of the new term. Both must stand still. */
    public void restartOnStateOf(Worker other) {
        var copy = new ProcessBuilder("cp", "-RT", other.stateFolder.toString(), stateFolder.toString());
        if (Child.start(copy).awaitExit(Duration.ofMinutes(1)) != 0) {
            throw new IllegalStateException("Cannot copy " + other.stateFolder);
        }
        restart();
    }

    public Manifest manifest() {
        return manifest;
    }

    /** Where its TCP sink listens. */
    public InetSocketAddress address() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), manifest.tcpPort());
    }

    public int httpPort() {
        return httpPort;
    }

    public Path stateFolder() {
        return stateFolder;
    }

    /** The running process, for signals, its exit code and measurements. */
    public Child process() {
        return process;
    }

    /** Its status now, if it answers. */
    public Optional<WorkerReport> report() {
        try {
            return Optional.of(JSON.readValue(get(Names.STATUS_PATH), WorkerReport.class));
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    public String metrics() {
        try {
            return get(Names.METRICS_PATH);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String get(String path) throws IOException {
        var connection =
                URI.create("http://127.0.0.1:" + httpPort + path).toURL().openConnection(Proxy.NO_PROXY);
        connection.setReadTimeout(10_000);
        try (InputStream body = connection.getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    public WorkerReport awaitReport(String what, Predicate<WorkerReport> condition) {
        return awaitPresent(what, () -> report().filter(condition));
    }

    public WorkerReport awaitStreaming() {
        return awaitReport("stream", WorkerReport::streaming);
    }

    public WorkerReport.Notice awaitProblem() {
        return Objects.requireNonNull(awaitReport("report a problem", report -> report.problem() != null)
                .problem());
    }

    /** Standard error, of every run so far. */
    public String log() {
        return scratch.read("stderr");
    }

    public Path outputFile() {
        return scratch.resolve("stdout");
    }

    /** The whole lines on standard output, of every run so far. */
    public List<String> output() {
        String text = scratch.read("stdout");
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }

    public List<String> awaitOutput(String what, Predicate<List<String>> condition) {
        return awaitPresent(what, () -> Optional.of(output()).filter(condition));
    }

    /** Sends SIGTERM, waits, and gives the exit code. */
    public int terminate() {
        return process.terminate();
    }

    /** As kill -9. */
    public void kill() {
        process.kill();
    }

    /** Terminates it if it runs, and starts it on the same state and ports without waiting. */
    public void restart() {
        restart(manifest);
    }

    public void restart(Manifest changed) {
        terminate();
        manifest = changed;
        process = launch(built());
    }

    @Override
    public void close() {
        kill();
        scratch.close();
    }

    private <T> T awaitPresent(String what, Supplier<Optional<T>> probe) {
        try {
            return await().atMost(PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(50))
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .until(probe::get, found -> found.isPresent() || !process.isAlive())
                    .or(probe)
                    .orElseThrow(() -> failedTo(what));
        } catch (ConditionTimeoutException _) {
            throw failedTo(what);
        }
    }

    private IllegalStateException failedTo(String what) {
        String state = process.isAlive() ? "reports " + report().orElse(null) : "has exited";
        return new IllegalStateException("The worker did not %s. It %s. Its log:%n%s".formatted(what, state, log()));
    }

    private static Path built() {
        return Tools.repository().resolve("dist/bin/canal-worker");
    }

    private Child launch(Path program) {
        if (!Files.isExecutable(program)) {
            throw new IllegalStateException(program + " is missing. Run make dist.");
        }
        var builder = new ProcessBuilder(
                        program.toString(),
                        "run",
                        "-f",
                        scratch.write("manifest.yaml", manifest.yaml()).toString(),
                        "--state-dir",
                        stateFolder().toString(),
                        "--http-port",
                        Integer.toString(httpPort))
                .redirectOutput(Redirect.appendTo(outputFile().toFile()))
                .redirectError(Redirect.appendTo(scratch.resolve("stderr").toFile()));
        builder.environment().merge("JAVA_OPTS", javaOptions, (inherited, own) -> inherited + " " + own);
        return Child.start(builder);
    }
}
