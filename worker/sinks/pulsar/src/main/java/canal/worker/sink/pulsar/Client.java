package canal.worker.sink.pulsar;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import javax.net.ssl.SSLException;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/** Pulsar's client, whose calls wait and fail with a problem. A topic's name is a full one here. */
final class Client implements AutoCloseable {
    private final ClientSettings settings;
    private final Failures failures;
    private final PulsarClient pulsar;
    private volatile @Nullable SSLException tlsFailure;

    Client(ClientSettings settings, Failures failures) {
        this.settings = settings;
        this.failures = failures;
        try {
            pulsar = settings.newClient(failure -> tlsFailure = failure);
        } catch (PulsarClientException e) {
            throw failures.of(e, "any topic");
        }
    }

    Failures failures() {
        return failures;
    }

    /**
     * The topic's partitions in order, or its own name if it is not partitioned, or nothing if it is missing.
     *
     * @param create lets the broker create it, as its settings say
     */
    List<String> partitions(String topic, boolean create) throws InterruptedException {
        try {
            return await(pulsar.getPartitionsForTopic(topic, create), topic);
        } catch (Problem problem) {
            if (problem.reason() == Reason.TOPIC_MISSING) {
                return List.of();
            }
            throw problem;
        }
    }

    Producer<byte[]> newProducer(String partition) throws InterruptedException {
        return await(settings.producer(pulsar, partition).createAsync(), partition);
    }

    HttpResponse<String> put(URI uri, String json) throws InterruptedException {
        HttpRequest request = settings.adminRequest()
                .uri(uri)
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString(json))
                .build();
        try (HttpClient admin = settings.newAdminClient()) {
            return admin.send(request, HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw failures.ofAdmin(e, uri);
        }
    }

    <T> T await(CompletableFuture<T> call, String topic) throws InterruptedException {
        try {
            return call.get();
        } catch (ExecutionException e) {
            Problem problem = failures.of(e, topic);
            SSLException handshake = tlsFailure;
            throw handshake != null && problem.reason() == Reason.SINK_UNREACHABLE
                    ? failures.of(handshake, topic)
                    : problem;
        }
    }

    /** It waits for its threads, so nobody waits for it. */
    @Override
    public void close() {
        Thread.startVirtualThread(() -> {
            try {
                pulsar.shutdown();
            } catch (PulsarClientException _) {
                // It has closed all that it could.
            }
        });
    }
}
