package canal.operator.workers;

import canal.api.Names;
import canal.api.WorkerReport;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Fetches reports without blocking. */
final class ReportClient implements AutoCloseable {
    private static final int MAX_BYTES = 512 * 1024;
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .executor(Executors.newVirtualThreadPerTaskExecutor())
            .build();

    /** Completes within the limit, with nothing unless the worker gave a whole report. */
    CompletableFuture<Optional<WorkerReport>> fetch(String address, int port, Duration limit) {
        String host = address.contains(":") ? "[" + address + "]" : address;
        var request = HttpRequest.newBuilder(URI.create("http://" + host + ":" + port + Names.STATUS_PATH))
                .build();
        var response = http.sendAsync(request, BodyHandlers.limiting(BodyHandlers.ofString(), MAX_BYTES));
        return response.thenApply(ReportClient::parse)
                .orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(_ -> {
                    response.cancel(true);
                    return Optional.empty();
                });
    }

    private static Optional<WorkerReport> parse(HttpResponse<String> response) {
        return response.statusCode() == 200
                ? Optional.of(JSON.unmarshal(response.body(), WorkerReport.class))
                : Optional.empty();
    }

    @Override
    public void close() {
        http.shutdownNow();
    }
}
