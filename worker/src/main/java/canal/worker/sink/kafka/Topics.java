package canal.worker.sink.kafka;

import static canal.worker.sink.kafka.Clients.await;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.route.Message;
import canal.worker.sink.route.Routes;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Sees to it that a topic has its partitions before anything is sent there. A producer would only wait. */
final class Topics {
    private static final String CLEANUP_POLICY = "cleanup.policy";
    private static final String COMPACT = "compact";
    private static final int CURSOR_REPLICAS = 3;
    /** Only full segments are compacted. */
    private static final String CURSOR_SEGMENT_BYTES = Integer.toString(16 * 1024 * 1024);

    private final Admin admin;
    private final Routes routes;
    private final boolean create;
    private final Set<String> known = new HashSet<>();

    Topics(Clients clients, Routes routes, boolean create) {
        this.admin = clients.admin();
        this.routes = routes;
        this.create = create;
    }

    void requireAll(List<Message> messages) throws InterruptedException {
        for (Message message : messages) {
            require(message.topic());
        }
    }

    void require(String topic) throws InterruptedException {
        if (known.contains(topic)) {
            return;
        }
        int needed = routes.partitionsOf(topic);
        int present = partitionsOf(topic);
        lack(topic, present).ifPresent(problem -> {
            throw problem;
        });
        if (present == 0) {
            create(new NewTopic(topic, Optional.of(needed), Optional.empty()));
        } else if (present < needed) {
            await(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(needed)))
                    .all());
        }
        known.add(topic);
    }

    /** What the user must mend, if the topic has too few partitions and none may be made. */
    Optional<Problem> lack(String topic, int present) {
        int needed = routes.partitionsOf(topic);
        if (present >= needed || create) {
            return Optional.empty();
        }
        String lack = present == 0
                ? "Kafka has no topic %s. Create it with a partition count of %d".formatted(topic, needed)
                : "Topic %s has no partition %d. Raise its partition count to %d".formatted(topic, present, needed);
        return Optional.of(new Problem(Reason.TOPIC_MISSING, lack + ", or set createTopics."));
    }

    /** Retention would delete the cursor of an idle destination, and a consumer group's offsets would expire. */
    void requireCompacted(String topic) throws InterruptedException {
        if (partitionsOf(topic) == 0) {
            int replicas = Math.min(
                    CURSOR_REPLICAS, await(admin.describeCluster().nodes()).size());
            create(new NewTopic(topic, 1, (short) replicas)
                    .configs(Map.of(CLEANUP_POLICY, COMPACT, "segment.bytes", CURSOR_SEGMENT_BYTES)));
            return;
        }
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        String policy = await(admin.describeConfigs(List.of(resource)).all())
                .values()
                .iterator()
                .next()
                .get(CLEANUP_POLICY)
                .value();
        if (!COMPACT.equals(policy)) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "Topic %s has cleanup.policy=%s, so Kafka could delete the cursor in it. Set it to compact, or name another cursorTopic."
                            .formatted(topic, policy));
        }
    }

    int partitionsOf(String topic) throws InterruptedException {
        try {
            return await(admin.describeTopics(List.of(topic)).allTopicNames())
                    .values()
                    .iterator()
                    .next()
                    .partitions()
                    .size();
        } catch (UnknownTopicOrPartitionException _) {
            return 0;
        }
    }

    private void create(NewTopic topic) throws InterruptedException {
        try {
            await(admin.createTopics(List.of(topic)).all());
        } catch (TopicExistsException _) {
            // Another worker was faster, or the broker that we asked had not heard of it yet.
        }
    }
}
