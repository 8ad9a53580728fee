package canal.worker.sink.kafka;

import canal.worker.buffer.KeyPlacement.Layout;
import canal.worker.sink.broker.TopicLayouts;
import canal.worker.sink.kafka.producer.Placement;
import canal.worker.sink.route.BrokerMessage;
import canal.worker.sink.route.FrameReader;
import canal.worker.sink.route.RoutingRules;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends messages to partitions that exist, and spreads those that go by their key. */
final class KafkaPlacement {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaPlacement.class);

    private final KafkaTopics topics;
    private final RoutingRules routes;
    private final TopicLayouts layouts;
    private final Map<String, Integer> partitionsInUse = new HashMap<>();
    private final Map<String, Integer> outboxPartitions = new HashMap<>();
    /** By length, since Kafka's hash takes only a whole array. */
    private final byte[][] keys = new byte[32][];

    KafkaPlacement(KafkaTopics topics, RoutingRules routes, TopicLayouts layouts) {
        this.topics = topics;
        this.routes = routes;
        this.layouts = layouts;
    }

    /** Makes sure that the partitions of these messages exist, and that a later leader will choose the same. */
    Placement of(FrameReader messages) throws InterruptedException {
        var unknown = new LinkedHashSet<String>();
        var unknownOfOutboxes = new LinkedHashSet<String>();
        for (FrameReader message = messages.fromStart(); message.next(); ) {
            String topic = message.topic();
            if (BrokerMessage.isFromOutbox(message.partition())) {
                if (!outboxPartitions.containsKey(topic)) {
                    unknownOfOutboxes.add(topic);
                }
            } else if (!partitionsInUse.containsKey(topic)) {
                unknown.add(topic);
            }
        }
        if (!unknownOfOutboxes.isEmpty()) {
            prepareForOutboxes(unknownOfOutboxes);
        }
        if (!unknown.isEmpty()) {
            prepare(unknown);
        }
        layouts.store();
        return this::partitionOf;
    }

    /** Settles how many partitions of these topics are in use. Those that exist take one request between them. */
    void prepare(Collection<String> names) throws InterruptedException {
        for (Map.Entry<String, Integer> found : topics.partitionsOf(names).entrySet()) {
            String topic = found.getKey();
            int present = found.getValue();
            if (routes.spreadsByKey() && storedLayoutOf(topic).isEmpty()) {
                present = topics.requireAny(topic, present);
            }
            int used = routes.spreadsByKey() ? spreadOf(topic, present) : routes.partitionsOf(topic);
            topics.require(topic, present, used);
            partitionsInUse.put(topic, used);
        }
    }

    private void prepareForOutboxes(Collection<String> names) throws InterruptedException {
        for (Map.Entry<String, Integer> found : topics.partitionsOf(names).entrySet()) {
            String topic = found.getKey();
            int present = topics.requireAny(topic, found.getValue());
            Layout layout = storedLayoutOf(topic).orElse(new Layout(present, Map.of()));
            topics.require(topic, present, layout.partitions());
            layouts.put(topic, layout);
            outboxPartitions.put(topic, layout.partitions());
        }
    }

    private int partitionOf(String topic, FrameReader message) {
        return switch (message.partition()) {
            case BrokerMessage.FROM_OUTBOX, BrokerMessage.EMPTY_FROM_OUTBOX ->
                message.keyLength() == 0
                        ? 0
                        : Utils.toPositive(Utils.murmur2(keyOf(message)))
                                % Objects.requireNonNull(outboxPartitions.get(topic));
            // A key goes where Kafka's own producers would put it.
            case BrokerMessage.BY_KEY -> Utils.toPositive(Utils.murmur2(keyOf(message))) % inUse(topic);
            case BrokerMessage.ONLY_PARTITION -> inUse(topic) == 1 ? 0 : Placement.NOT_SENT;
            default -> message.partition();
        };
    }

    private int inUse(String topic) {
        return Objects.requireNonNull(partitionsInUse.get(topic));
    }

    private byte[] keyOf(FrameReader message) {
        int slot = message.keyLength() % keys.length;
        if (keys[slot] == null || keys[slot].length != message.keyLength()) {
            keys[slot] = new byte[message.keyLength()];
        }
        byte[] key = keys[slot];
        message.copyKey(key);
        return key;
    }

    private Optional<Layout> storedLayoutOf(String topic) {
        return layouts.of(topic).filter(layout -> layout.queues().isEmpty());
    }

    private int spreadOf(String topic, int present) throws InterruptedException {
        Layout stored = storedLayoutOf(topic).orElse(null);
        int used;
        if (stored != null) {
            used = stored.partitions();
        } else {
            used = present > 1 && layouts.beganUnspread() && topics.hasBeenWritten(topic) ? 1 : present;
            layouts.put(topic, new Layout(used, Map.of()));
        }
        if (used < present) {
            LOG.info(
                    "Keys stay on {} of the {} partitions of {}, where their earlier changes are. To use all, let the consumers catch up and change partitioning.revision.",
                    used,
                    present,
                    topic);
        }
        return used;
    }
}
