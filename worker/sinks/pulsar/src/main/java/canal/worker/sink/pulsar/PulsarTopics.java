package canal.worker.sink.pulsar;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_NO_CONTENT;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;

import canal.api.PulsarSpec;
import canal.worker.buffer.KeyPlacement.Layout;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.broker.TopicLayouts;
import canal.worker.sink.route.RoutingRules;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds and creates topics. It counts a topic's partitions only once, so that no key moves when more are added. */
final class PulsarTopics {
    /** Under this name a layout holds the topic's own count. */
    private static final String IN_USE = "partitions";

    private final PulsarSpec spec;
    private final RoutingRules routes;
    private final Client client;

    PulsarTopics(PulsarSpec spec, RoutingRules routes, Client client) {
        this.spec = spec;
        this.routes = routes;
        this.client = client;
    }

    /** The full names of the partitions that get the topic's messages. */
    List<String> partitionsInUse(String topic, TopicLayouts layouts) throws InterruptedException {
        String name = fullName(topic);
        int wanted = routes.partitionsOf(topic);
        // Another count in the spec moves keys in any case, so the partitions are then counted anew.
        Optional<Integer> stored = layouts.of(name)
                .filter(layout -> layout.partitions() == wanted)
                .map(layout -> layout.queues().get(IN_USE));
        List<String> partitions = client.partitions(name, false);
        if (partitions.isEmpty()) {
            partitions = create(topic, stored.orElse(wanted));
        }
        int count = stored.orElse(partitions.size());
        if (partitions.size() < count) {
            throw problem(
                    Reason.TOPIC_MISSING,
                    "has %d partitions of %s, which had %d. Add the others. If that is meant, let the consumers catch up and change partitioning.revision, which moves keys."
                            .formatted(partitions.size(), name, count));
        }
        layouts.put(name, new Layout(wanted, Map.of(IN_USE, count)));
        return partitions.subList(0, count);
    }

    /** Whether messages of the stream itself can go to that partition, as opposed to only those of an outbox. */
    boolean isRoutedTo(String topic, int partition, int count) {
        return spec.partitioning().rules().isEmpty()
                ? partition == spec.partitioning().fixedPartition() % count
                : partition < routes.partitionsOf(topic);
    }

    /** The problem that keeps the topic from being used for the first time, if any. */
    Optional<Problem> check(String topic) throws InterruptedException {
        return client.partitions(fullName(topic), false).isEmpty()
                ? objectionToCreating(topic, routes.partitionsOf(topic))
                : Optional.empty();
    }

    private Optional<Problem> objectionToCreating(String topic, int partitions) {
        if (spec.createTopics() && (partitions == 1 || spec.adminUrl() != null)) {
            return Optional.empty();
        }
        String remedy = partitions == 1
                ? "Create it, or set createTopics."
                : "Create it with %d partitions, or set createTopics and adminUrl.".formatted(partitions);
        return Optional.of(problem(Reason.TOPIC_MISSING, "has no topic %s. %s".formatted(fullName(topic), remedy)));
    }

    private List<String> create(String topic, int partitions) throws InterruptedException {
        objectionToCreating(topic, partitions).ifPresent(problem -> {
            throw problem;
        });
        String adminUrl = spec.adminUrl();
        if (adminUrl != null) {
            createThrough(adminUrl, topic, partitions);
        }
        List<String> created = client.partitions(fullName(topic), adminUrl == null);
        if (created.isEmpty()) {
            throw problem(
                    Reason.TOPIC_MISSING,
                    "has not created %s. Check that its namespace exists. Then create the topic, or give the adminUrl of this cluster."
                            .formatted(fullName(topic)));
        }
        return created;
    }

    /** Always a partitioned topic, which any broker can create, and which can grow later. */
    private void createThrough(String adminUrl, String topic, int partitions) throws InterruptedException {
        String path = "/admin/v2/persistent/%s/%s/partitions".formatted(spec.namespace(), topic);
        HttpResponse<String> response = client.put(URI.create(adminUrl).resolve(path), Integer.toString(partitions));
        String refused = "did not create " + fullName(topic);
        switch (response.statusCode()) {
            case HTTP_OK, HTTP_NO_CONTENT, HTTP_CONFLICT -> {}
            case HTTP_UNAUTHORIZED, HTTP_FORBIDDEN ->
                throw problem(
                        Reason.GRANT_MISSING,
                        refused + " for this role. Create it, or make the role an administrator of the tenant.");
            case HTTP_NOT_FOUND ->
                throw problem(Reason.TOPIC_MISSING, refused + ". Create the namespace, and check adminUrl.");
            default ->
                throw problem(
                        Reason.SINK_FAILED,
                        "%s (HTTP %d: %s). Create it, or check adminUrl."
                                .formatted(refused, response.statusCode(), Failures.quoted(response.body())));
        }
    }

    private String fullName(String topic) {
        return "persistent://" + spec.namespace() + "/" + topic;
    }

    private Problem problem(Reason reason, String rest) {
        return client.failures().problem(reason, rest);
    }
}
