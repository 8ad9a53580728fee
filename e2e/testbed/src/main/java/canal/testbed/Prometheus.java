package canal.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;

/** A Prometheus that scrapes and evaluates its rules every second. */
public final class Prometheus implements AutoCloseable {
    private final Scratch folder = new Scratch("prometheus");
    private final int port = Ports.free();
    private final Daemon daemon;

    /** Both arguments are YAML: a file of rules, and a list of scrape configurations on one line. */
    public Prometheus(String rules, String jobs) {
        folder.write("rules.yaml", rules);
        Path settings = folder.write("prometheus.yaml", """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: [rules.yaml]
                scrape_configs: %s
                """.formatted(jobs));
        daemon = Daemon.logging(
                "ready to receive web requests",
                folder,
                List.of(
                        Tools.prefix("prometheus").resolve("bin/prometheus").toString(),
                        "--config.file=" + settings,
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=127.0.0.1:" + port));
    }

    /** The answer's JSON. A query that is not valid throws. */
    public String query(String expression) {
        return get("query?query=" + URLEncoder.encode(expression, UTF_8));
    }

    /** The JSON of the alerts that are pending or firing. */
    public String alerts() {
        return get("alerts");
    }

    private String get(String path) {
        try (InputStream body = URI.create("http://127.0.0.1:" + port + "/api/v1/" + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        daemon.kill();
        folder.close();
    }
}
