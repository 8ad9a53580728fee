package canal.operator.workers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.Names;
import canal.api.WorkerReport;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportClientTest {
    private static final Duration AMPLE = Duration.ofMinutes(1);

    @Test
    void readsTheReportOfALaterVersion() throws IOException {
        assertThat(fetch(answer("{\"role\": \"Standby\", \"addedLater\": 1}"), AMPLE))
                .contains(WorkerReport.standby(null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"<html>", "{}", "{\"role\": \"Leader\", \"sources\": ["})
    void takesAnythingElseForSilence(String body) throws IOException {
        assertThat(fetch(answer(body), AMPLE)).isEmpty();
    }

    @Test
    void givesUpOnAWorkerThatFreezesInMidAnswer() throws IOException {
        assertThat(fetch(exchange -> exchange.sendResponseHeaders(200, 100), Duration.ofMillis(200)))
                .isEmpty();
    }

    private static HttpHandler answer(String body) {
        return exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(body.getBytes(UTF_8));
            }
        };
    }

    private static Optional<WorkerReport> fetch(HttpHandler worker, Duration limit) throws IOException {
        var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        HttpServer server = HttpServer.create(loopback, 0, Names.STATUS_PATH, worker);
        server.start();
        try (var client = new ReportClient()) {
            return client.fetch(
                            loopback.getAddress().getHostAddress(),
                            server.getAddress().getPort(),
                            limit)
                    .join();
        } finally {
            server.stop(0);
        }
    }
}
