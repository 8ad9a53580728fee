package canal.worker.sink.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.broker.Publisher;
import canal.worker.sink.broker.TopicLayouts;
import canal.worker.sink.route.BrokerMessage;
import com.google.common.base.Utf8;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.jspecify.annotations.Nullable;

/** Sends each partition's messages through a producer of its own, which keeps their order. */
final class PartitionPublisher implements Publisher {
    /** Canal's name for the partition that the routing chose, before it is taken modulo the topic's count. */
    private static final String PARTITION_PROPERTY = "partitionNum";

    private final Client client;
    private final PulsarTopics topics;
    private final TopicLayouts layouts;
    private final SinkTerm term;
    private final Fence fence;
    private final Map<String, List<String>> partitionsByTopic = new HashMap<>();
    private final Map<String, Partition> partitions = new HashMap<>();
    private volatile @Nullable Problem failure;

    PartitionPublisher(Client client, PulsarTopics topics, TopicLayouts layouts, SinkTerm term, Fence fence) {
        this.client = client;
        this.topics = topics;
        this.layouts = layouts;
        this.term = term;
        this.fence = fence;
    }

    /** Opens the topic's producers before there is anything to send, so that an earlier leader is fenced at once. */
    void claim(String topic) throws InterruptedException {
        List<String> names = partitionsOf(topic);
        for (int number = 0; number < names.size(); number++) {
            if (topics.isRoutedTo(topic, number, names.size())) {
                var _ = open(names.get(number));
            }
        }
    }

    @Override
    public CompletableFuture<?> publish(List<BrokerMessage> messages, SinkBookmark end) throws InterruptedException {
        var used = new HashSet<Partition>();
        for (BrokerMessage message : messages) {
            List<String> names = partitionsOf(message.topic());
            Partition partition = open(names.get(numberOf(message) % names.size()));
            requireNoFailure();
            partition.send(message);
            used.add(partition);
        }
        return CompletableFuture.allOf(used.stream().map(Partition::flush).toArray(CompletableFuture[]::new))
                .thenRun(this::requireNoFailure);
    }

    @Override
    public void close() {
        client.close();
    }

    /** For an outbox, Pulsar's own Java client gives a key the same partition. */
    private static int numberOf(BrokerMessage message) {
        if (!BrokerMessage.isFromOutbox(message.partition())) {
            return Math.max(message.partition(), 0);
        }
        return message.key() == null ? 0 : spelled(message.key()).hashCode() & Integer.MAX_VALUE;
    }

    /** Pulsar's keys are text. */
    private static String spelled(byte[] key) {
        return Utf8.isWellFormed(key)
                ? new String(key, UTF_8)
                : Base64.getEncoder().encodeToString(key);
    }

    private List<String> partitionsOf(String topic) throws InterruptedException {
        List<String> names = partitionsByTopic.get(topic);
        if (names == null) {
            names = topics.partitionsInUse(topic, layouts);
            layouts.store();
            partitionsByTopic.put(topic, names);
        }
        return names;
    }

    private Partition open(String name) throws InterruptedException {
        Partition partition = partitions.get(name);
        if (partition == null) {
            fence.requireLowered(term.epoch());
            if (!term.isLeading()) {
                throw client.failures().problem(Reason.SINK_FAILED, "is left to the next leader.");
            }
            partition = new Partition(name, client.newProducer(name));
            partitions.put(name, partition);
        }
        return partition;
    }

    private void requireNoFailure() {
        Problem problem = failure;
        if (problem != null) {
            throw problem;
        }
    }

    private synchronized void fail(Throwable cause, String partition) {
        if (failure == null) {
            Problem problem = client.failures().of(cause, partition);
            if (Failures.isFenced(cause)) {
                fence.raise(term.epoch(), problem);
            }
            failure = problem;
        }
    }

    private final class Partition {
        private final String name;
        private final Producer<byte[]> producer;
        private CompletableFuture<?> last = CompletableFuture.allOf();
        private byte @Nullable [] lastKey;
        private int largestConfirmed = ClientSettings.BATCH_BYTES;

        Partition(String name, Producer<byte[]> producer) {
            this.name = name;
            this.producer = producer;
        }

        void send(BrokerMessage message) throws InterruptedException {
            // Key_Shared subscriptions route a whole entry by its first key.
            if (!Arrays.equals(message.key(), lastKey)) {
                var _ = flush();
                lastKey = message.key();
            }
            last = built(message).sendAsync().exceptionally(cause -> {
                fail(cause, name);
                return null;
            });
            // A broker that refuses an entry for its size takes those behind it, so none follows until that is known.
            int size = message.body().length + (lastKey == null ? 0 : lastKey.length);
            if (size > largestConfirmed) {
                var _ = client.await(flush(), name);
                largestConfirmed = size;
            }
        }

        /** Completes once every message so far is confirmed, or has set {@link #failure}. */
        CompletableFuture<?> flush() {
            var _ = producer.flushAsync();
            return last;
        }

        private TypedMessageBuilder<byte[]> built(BrokerMessage message) {
            TypedMessageBuilder<byte[]> built = producer.newMessage().value(message.body());
            message.headers().forEach(built::property);
            if (!BrokerMessage.isFromOutbox(message.partition())) {
                built.property(PARTITION_PROPERTY, Integer.toString(numberOf(message)));
            }
            byte[] key = message.key();
            if (key == null || key.length == 0) {
                return built;
            }
            return Utf8.isWellFormed(key) ? built.key(new String(key, UTF_8)) : built.keyBytes(key);
        }
    }
}
