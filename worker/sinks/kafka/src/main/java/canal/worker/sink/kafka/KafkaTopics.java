package canal.worker.sink.kafka;

import static canal.worker.sink.kafka.KafkaClients.await;
import static java.util.Objects.requireNonNull;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Makes sure that a topic has its partitions before anything is sent there. A producer would wait for them with no error. */
final class KafkaTopics {
    static final String KEYS_REMEDY = "Set recordKeys, or give the topic cleanup.policy=delete.";

    private static final String CLEANUP_POLICY = "cleanup.policy";
    private static final String COMPACT = "compact";
    private static final int MAX_POLLS = 200;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    /** Only full segments are compacted. */
    private static final String CURSOR_SEGMENT_BYTES = Integer.toString(16 * 1024 * 1024);

    private final Admin admin;
    private final boolean create;

    KafkaTopics(KafkaClients clients, boolean create) {
        this.admin = clients.admin();
        this.create = create;
    }

    void require(String topic, int present, int needed) throws InterruptedException {
        shortage(topic, present, needed).ifPresent(problem -> {
            throw problem;
        });
        if (present == 0) {
            create(topic, Optional.of(needed), Map.of());
        } else if (present < needed) {
            await(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(needed)))
                    .all());
        }
    }

    /** Gives the topic's partition count, which for a new one is the cluster's default. */
    int requireAny(String topic, int found) throws InterruptedException {
        int present = found;
        shortage(topic, present, 1).ifPresent(problem -> {
            throw problem;
        });
        if (present == 0) {
            create(topic, Optional.empty(), Map.of());
        }
        for (int poll = 0; present == 0; poll++) {
            if (poll == MAX_POLLS) {
                throw new TimeoutException("the new topic " + topic + " is not listed");
            }
            Thread.sleep(POLL_INTERVAL);
            present = partitionsOf(topic);
        }
        return present;
    }

    /** What the user must mend, if the topic has too few partitions and none may be made. */
    Optional<Problem> shortage(String topic, int present, int needed) {
        if (present >= needed || create) {
            return Optional.empty();
        }
        String shortage = present == 0
                ? "Kafka has no topic %s. Create it with a partition count of %d".formatted(topic, needed)
                : "Topic %s has no partition %d. Raise its partition count to %d".formatted(topic, present, needed);
        return Optional.of(new Problem(Reason.TOPIC_MISSING, shortage + ", or set createTopics."));
    }

    /** Why the topic would refuse records with no key. Empty if the account may not read its settings, which publishing does not need. */
    Optional<Problem> checkAcceptsNullKeys(String topic) throws InterruptedException {
        try {
            return cleanupPolicy(topic).contains(COMPACT)
                    ? Optional.of(new Problem(
                            Reason.SINK_FAILED,
                            "Topic %s is compacted, so it refuses records with no key. %s"
                                    .formatted(topic, KEYS_REMEDY)))
                    : Optional.empty();
        } catch (AuthorizationException _) {
            return Optional.empty();
        }
    }

    /** Retention would delete the cursor of an idle destination, and a consumer group's offsets would expire. */
    void requireCompacted(String topic) throws InterruptedException {
        if (partitionsOf(topic) == 0) {
            create(topic, Optional.of(1), Map.of(CLEANUP_POLICY, COMPACT, "segment.bytes", CURSOR_SEGMENT_BYTES));
            return;
        }
        String policy = cleanupPolicy(topic);
        if (!COMPACT.equals(policy)) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "Topic %s has cleanup.policy=%s, so Kafka could delete the cursor in it. Set it to compact, or name another cursorTopic."
                            .formatted(topic, policy));
        }
    }

    int partitionsOf(String topic) throws InterruptedException {
        return partitionsOf(List.of(topic)).getOrDefault(topic, 0);
    }

    /** Asks for all at once, and keeps their order. A topic that is missing has 0. */
    Map<String, Integer> partitionsOf(Collection<String> topics) throws InterruptedException {
        var described = admin.describeTopics(topics).topicNameValues();
        var counts = new LinkedHashMap<String, Integer>();
        for (String topic : topics) {
            try {
                counts.put(
                        topic,
                        await(requireNonNull(described.get(topic))).partitions().size());
            } catch (UnknownTopicOrPartitionException _) {
                counts.put(topic, 0);
            }
        }
        return counts;
    }

    /** Whether its partition 0 has ever had a record. */
    boolean hasBeenWritten(String topic) throws InterruptedException {
        var first = new TopicPartition(topic, 0);
        return await(admin.listOffsets(Map.of(first, OffsetSpec.latest())).partitionResult(first))
                        .offset()
                > 0;
    }

    private String cleanupPolicy(String topic) throws InterruptedException {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return await(admin.describeConfigs(List.of(resource)).all())
                .values()
                .iterator()
                .next()
                .get(CLEANUP_POLICY)
                .value();
    }

    private void create(String topic, Optional<Integer> partitions, Map<String, String> settings)
            throws InterruptedException {
        try {
            await(admin.createTopics(List.of(ReplicationFactor.newTopic(admin, topic, partitions, settings)))
                    .all());
        } catch (TopicExistsException _) {
            // Another worker was faster, or the broker that we asked had not heard of it yet.
        }
    }
}
