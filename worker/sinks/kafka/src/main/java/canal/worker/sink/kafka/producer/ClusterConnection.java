package canal.worker.sink.kafka.producer;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.RequestCompletionHandler;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.internals.ProducerMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.internals.ClusterResourceListeners;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;
import org.jspecify.annotations.Nullable;

/** The network client and the metadata that Kafka's own producer works with. Only the sender's thread uses it, but for two methods. */
final class ClusterConnection implements AutoCloseable {
    private final Metrics metrics = new Metrics();
    private final ApiVersions versions = new ApiVersions();
    private final ProducerMetadata metadata;
    private final NetworkClient client;

    ClusterConnection(ProducerConfig config) {
        var log = new LogContext();
        List<String> servers = config.getList("bootstrap.servers");
        metadata = new ProducerMetadata(
                config.getLong("retry.backoff.ms"),
                config.getLong("retry.backoff.max.ms"),
                config.getLong("metadata.max.age.ms"),
                config.getLong("metadata.max.idle.ms"),
                log,
                new ClusterResourceListeners());
        ClientUtils.maybeBootstrapMetadataSynchronously(config, servers, metadata);
        client = ClientUtils.createNetworkClient(
                config,
                servers,
                metrics,
                "producer",
                log,
                versions,
                Time.SYSTEM,
                config.getInt("max.in.flight.requests.per.connection"),
                metadata,
                null,
                null);
    }

    /** Null until it is known. Asking keeps the topic in the metadata, and has an unknown leader looked for. */
    @Nullable
    Node leaderOf(TopicPartition partition) {
        metadata.add(partition.topic(), now());
        Node leader = metadata.fetch().leaderFor(partition);
        if (leader == null || leader.isEmpty()) {
            metadata.requestUpdateForTopic(partition.topic());
            return null;
        }
        return leader;
    }

    Uuid idOf(String topic) {
        return metadata.fetch().topicId(topic);
    }

    void refreshMetadata() {
        metadata.requestUpdate(false);
    }

    /** Throws if the cluster has refused the login, or access to a topic. */
    void requireAccess() {
        metadata.maybeThrowAnyException();
    }

    @Nullable
    Node anyBroker() {
        return client.leastLoadedNode(now()).node();
    }

    /** Whether a request can be sent to it now. If there is no connection, one is begun. */
    boolean isReady(Node broker) {
        return client.ready(broker, now());
    }

    /** Why the last attempt to connect to it failed, until the next attempt begins. */
    @Nullable
    KafkaException failureOf(Node broker) {
        if (!client.connectionFailed(broker)) {
            return null;
        }
        KafkaException refusal = client.authenticationException(broker);
        return refusal != null ? refusal : new DisconnectException("cannot connect to " + broker);
    }

    /** The handler is called from {@link #poll}, also if the connection is lost. */
    void send(Node broker, AbstractRequest.Builder<?> request, int timeoutMillis, RequestCompletionHandler handler) {
        long now = now();
        client.send(client.newClientRequest(broker.idString(), request, now, true, timeoutMillis, handler), now);
    }

    void poll(long timeoutMillis) {
        client.poll(timeoutMillis, now());
    }

    /** Ends a {@link #poll}, from any thread. */
    void wakeUp() {
        client.wakeup();
    }

    /** For any thread, once a broker has answered. */
    boolean hasTransactionsV2() {
        Map<String, Short> features = versions.getFinalizedFeaturesInfo().finalizedFeatures;
        return features != null && features.getOrDefault("transaction.version", (short) 0) >= 2;
    }

    @Override
    public void close() {
        try (metrics) {
            client.close();
        }
    }

    private static long now() {
        return Time.SYSTEM.milliseconds();
    }
}
