package canal.testbed;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One OpenSearch node with no login and no TLS, which conda-forge's build lacks. Of its modules it has only HTTP. */
public final class OpenSearchServer implements AutoCloseable {
    private static final String SETTINGS = """
            discovery.type: single-node
            http.host: %s
            http.port: %d
            transport.host: 127.0.0.1
            transport.port: %d
            cluster.routing.allocation.disk.threshold_enabled: false
            # The serial collector leaves garbage until the heap is full, which would count as memory in use.
            indices.breaker.total.use_real_memory: false
            """;

    private static final String LOGGING = """
            appender.console.type = Console
            appender.console.name = console
            appender.console.layout.type = PatternLayout
            appender.console.layout.pattern = %d %p %c{1} %m%n
            rootLogger.level = warn
            rootLogger.appenderRef.console.ref = console
            logger.gateway.name = org.opensearch.gateway.GatewayService
            logger.gateway.level = info
            """;

    private static final List<String> QUICK_START = List.of(
            "-XX:TieredStopAtLevel=1", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote", "-Xmx640m");

    private static final class Shared {
        static final OpenSearchServer SERVER = new OpenSearchServer();
    }

    private final Scratch folder = new Scratch("opensearch");
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String url;
    private final Daemon daemon;

    public OpenSearchServer() {
        this("127.0.0.1");
    }

    public OpenSearchServer(String host) {
        this(host, QUICK_START);
    }

    private OpenSearchServer(String host, List<String> jvmOptions) {
        int port = Ports.free();
        url = "http://%s:%d".formatted(host, port);
        Path installed = Tools.prefix("opensearch").resolve("libexec/opensearch");
        Path home = folder.resolve("home");
        try {
            for (String name : List.of("config", "modules", "plugins", "bin", "lib", "tmp")) {
                Files.createDirectories(home.resolve(name));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        folder.run(List.of("cp", "-RL", installed + "/modules/transport-netty4", home + "/modules"));
        // The server needs the classes of its sandbox, but not the agent that rewrites the JDK to enforce it.
        folder.run(List.of("sh", "-c", "cp \"$1\"/agent/*bootstrap*.jar home/lib", "cp", installed.toString()));
        folder.write("home/config/opensearch.yml", SETTINGS.formatted(host, port, Ports.free()));
        folder.write("home/config/log4j2.properties", LOGGING);
        var command = new ArrayList<String>();
        // It refuses to run as root.
        if (folder.run(List.of("id", "-u")).strip().equals("0")) {
            folder.run(List.of("chown", "-R", "65534:65534", folder.resolve("").toString()));
            command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
        }
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-Dlog4j2.disable.jmx=true",
                "-Djava.io.tmpdir=" + home.resolve("tmp"),
                "-Duser.home=" + home,
                "-Dopensearch.path.home=" + home,
                "-Dopensearch.path.conf=" + home.resolve("config"),
                "-Dopensearch.distribution.type=tar",
                "-cp",
                installed + "/lib/*:" + home + "/lib/*",
                "org.opensearch.bootstrap.OpenSearch"));
        daemon = Daemon.logging("indices into cluster_state", folder, command);
        awaitShards();
    }

    /** For a benchmark: it starts more slowly, and runs at full speed. */
    public static OpenSearchServer withFullCompiler() {
        return new OpenSearchServer("127.0.0.1", List.of("-Xms1g", "-Xmx1g", "--add-modules=jdk.incubator.vector"));
    }

    /** One for this JVM, which ends with it. Do not close it. */
    public static OpenSearchServer shared() {
        return Shared.SERVER;
    }

    public String url() {
        return url;
    }

    /** Gives the answer's body, or throws it if the status is not 2xx. */
    public String request(String method, String path, String body) {
        HttpResponse<String> answer = send(method, path, body);
        if (answer.statusCode() / 100 != 2) {
            throw new IllegalStateException("%s %s: %s".formatted(method, path, answer.body()));
        }
        return answer.body();
    }

    /** @param body JSON, lines of JSON, or empty */
    public HttpResponse<String> send(String method, String path, String body) {
        var request = HttpRequest.newBuilder(URI.create(url + path))
                .timeout(Duration.ofMinutes(3))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        try {
            return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    public void kill() {
        daemon.kill();
    }

    /** On the same port and data. */
    public void restart() {
        daemon.restart();
        awaitShards();
    }

    /** STOP makes an outage that costs no second start, and CONT ends it. */
    public void signal(String name) {
        daemon.signal(name);
    }

    @Override
    public void close() {
        daemon.kill();
        client.shutdownNow();
        folder.close();
    }

    private void awaitShards() {
        await().atMost(Duration.ofMinutes(3))
                .ignoreExceptions()
                .until(() -> !request("GET", "/_cluster/health?wait_for_status=yellow", "")
                        .isEmpty());
    }
}
