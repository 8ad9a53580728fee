package canal.worker.sink.rocketmq;

import static java.util.Objects.requireNonNullElse;

import canal.api.RocketMqSpec;
import canal.worker.buffer.KeyPlacement.Layout;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.broker.TopicLayouts;
import canal.worker.sink.route.RoutingRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.rocketmq.remoting.protocol.NamespaceUtil;

/**
 * Finds the queue of a partition as Canal does: modulo the topic's writable queues, by broker name and then by number.
 * But it counts the queues only once, and waits for one that is away, so that no key moves.
 */
final class QueueSelector {
    private static final Duration ROUTE_TTL = Duration.ofSeconds(5);

    /** Asking a name server that is away can take as long as the timeout. */
    private static final Duration ROUTE_TTL_IN_AN_OUTAGE = Duration.ofMinutes(1);

    private static final String OR_MOVE_KEYS =
            "If that is meant, let the consumers catch up and change partitioning.revision, which moves keys.";

    /** @param topic with its namespace */
    record Queue(String topic, String broker, int number) {}

    private record CachedRoute(TopicRoute route, long expiresNanos) {}

    private final RocketMqSpec spec;
    private final RoutingRules routes;
    private final RocketMqClient client;
    private final RocketMqTopics topics;
    private final Map<String, List<Queue>> byTopic = new HashMap<>();
    private final Map<String, CachedRoute> routeCache = new HashMap<>();

    QueueSelector(RocketMqSpec spec, RoutingRules routes, RocketMqClient client) {
        this.spec = spec;
        this.routes = routes;
        this.client = client;
        this.topics = new RocketMqTopics(client);
    }

    Queue of(String topic, int partition, TopicLayouts layouts) throws InterruptedException {
        List<Queue> queues = byTopic.get(topic);
        if (queues == null) {
            String name = inNamespace(topic);
            Layout layout = layOut(name, routes.partitionsOf(topic), layouts);
            layouts.put(name, layout);

            queues = listed(name, layout);
            byTopic.put(topic, queues);
        }
        return queues.get(Math.abs(partition % queues.size()));
    }

    /** Where the queue's master is now. Throws if the queue must not be written. */
    String addressOf(Queue queue) throws InterruptedException {
        TopicRoute.Share share = routeOf(queue.topic()).shares().get(queue.broker());
        String master = share == null ? null : share.master();
        if (share == null || master == null) {
            throw client.problem(
                    Reason.SINK_UNREACHABLE,
                    "lists no master of %s for topic %s. Bring it back. %s"
                            .formatted(queue.broker(), queue.topic(), OR_MOVE_KEYS));
        }
        if (!share.writable()) {
            throw client.problem(
                    Reason.SINK_FAILED,
                    "has topic %s read-only on %s. Make it writable. %s"
                            .formatted(queue.topic(), queue.broker(), OR_MOVE_KEYS));
        }
        // A broker takes messages for a queue that consumers are not told of.
        if (queue.number() >= Math.min(share.writeQueues(), share.readQueues())) {
            throw client.problem(
                    Reason.TOPIC_MISSING,
                    "has no queue %d of topic %s on %s that is both written and read. Raise the topic's queue counts. %s"
                            .formatted(queue.number(), queue.topic(), queue.broker(), OR_MOVE_KEYS));
        }
        return master;
    }

    /** The problem that keeps the topic from being used for the first time, if any. */
    Optional<Problem> checkTopic(String topic) throws InterruptedException {
        return checkTopic(inNamespace(topic), routes.partitionsOf(topic), topics.route(inNamespace(topic)));
    }

    private Optional<Problem> checkTopic(String topic, int partitions, TopicRoute route) {
        if (route.shares().isEmpty() && !spec.createTopics()) {
            return Optional.of(client.problem(
                    Reason.TOPIC_MISSING,
                    "has no broker that takes messages for topic %s. Create it with a queue count of %d, or set createTopics."
                            .formatted(topic, partitions)));
        }
        if (!route.shares().isEmpty() && route.writableQueues().isEmpty()) {
            return Optional.of(client.problem(
                    Reason.SINK_FAILED,
                    "has topic %s read-only. Make it writable, or name another topic.".formatted(topic)));
        }
        return Optional.empty();
    }

    /** Another partition count moves keys in any case, so the queues are then counted anew. */
    private Layout layOut(String topic, int partitions, TopicLayouts layouts) throws InterruptedException {
        Layout stored = layouts.of(topic)
                .filter(layout ->
                        layout.partitions() == partitions && !layout.queues().isEmpty())
                .orElse(null);
        TopicRoute route = routeOf(topic);
        if (route.shares().isEmpty() && spec.createTopics()) {
            route = remember(topic, topics.create(topic, stored == null ? topics.spread(partitions) : stored.queues()));
        }
        if (stored != null) {
            return stored;
        }
        checkTopic(topic, partitions, route).ifPresent(problem -> {
            throw problem;
        });
        return new Layout(partitions, route.writableQueues());
    }

    private TopicRoute routeOf(String topic) throws InterruptedException {
        CachedRoute last = routeCache.get(topic);
        if (last != null && System.nanoTime() - last.expiresNanos() < 0) {
            return last.route();
        }
        try {
            return remember(topic, topics.route(topic));
        } catch (Problem problem) {
            if (last == null || problem.reason() != Reason.SINK_UNREACHABLE) {
                throw problem;
            }
            // The brokers work without a name server, and every other topic would wait for it in turn.
            long later = System.nanoTime() + ROUTE_TTL_IN_AN_OUTAGE.toNanos();
            routeCache.replaceAll((_, cached) -> new CachedRoute(cached.route(), later));
            return last.route();
        }
    }

    private TopicRoute remember(String topic, TopicRoute route) {
        routeCache.put(topic, new CachedRoute(route, System.nanoTime() + ROUTE_TTL.toNanos()));
        return route;
    }

    private static List<Queue> listed(String topic, Layout layout) {
        var queues = new ArrayList<Queue>();
        new TreeMap<>(layout.queues()).forEach((broker, count) -> {
            for (int number = 0; number < count; number++) {
                queues.add(new Queue(topic, broker, number));
            }
        });
        return queues;
    }

    private String inNamespace(String topic) {
        return NamespaceUtil.wrapNamespace(requireNonNullElse(spec.namespace(), ""), topic);
    }
}
