package canal.worker.sink.outbox;

import canal.api.BrokerSpec;
import canal.api.KafkaSpec;
import canal.api.PulsarSpec;
import canal.api.RocketMqSpec;
import canal.api.TopicSyntax;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A topic's name with columns in braces, such as <code>outbox.event.{aggregatetype}</code>. Immutable. */
final class TopicTemplate {
    private static final String CURSOR_TOPICS = "canal-cursor.";

    /** Text at the even places, and columns at the odd. */
    private final List<String> parts;

    private final TopicSyntax syntax;
    private final Predicate<String> reserved;

    TopicTemplate(String template, BrokerSpec broker) {
        parts = Splitter.on(CharMatcher.anyOf("{}")).splitToList(template);
        syntax = broker.topicSyntax();
        reserved = reservedBy(broker).or(parts.size() == 1 ? _ -> false : ofChanges(broker, parts.getFirst()));
    }

    List<String> columns() {
        return IntStream.range(0, parts.size() / 2)
                .mapToObj(i -> parts.get(2 * i + 1))
                .toList();
    }

    /** @param values one for each column */
    String fill(List<String> values) {
        var topic = new StringBuilder();
        for (int i = 0; i < parts.size(); i++) {
            topic.append(i % 2 == 0 ? parts.get(i) : values.get(i / 2));
        }
        return topic.toString();
    }

    /** Why no message may go to that topic. It does not quote the name, which holds a row's values. */
    Optional<String> objectionTo(String topic) {
        if (!syntax.allows(topic) || CharMatcher.javaIsoControl().matchesAnyOf(topic)) {
            return Optional.of("its topic is not " + syntax + ", with no control character");
        }
        return reserved.test(topic)
                ? Optional.of("its topic is one that the worker or the broker keeps for itself")
                : Optional.empty();
    }

    private static Predicate<String> reservedBy(BrokerSpec broker) {
        return switch (broker) {
            case KafkaSpec kafka ->
                topic -> topic.equals(kafka.cursorTopic())
                        || topic.startsWith(CURSOR_TOPICS)
                        // Kafka's own topics, and those of the schema registry and other services around it.
                        || topic.startsWith("_")
                        || topic.equals(".")
                        || topic.equals("..");
            case RocketMqSpec _ ->
                // A percent sign marks retry and dead-letter topics, and sets a namespace apart.
                topic -> topic.contains("%")
                        || topic.equals("TBW102")
                        || Stream.of("rmq_sys_", "RMQ_SYS_", "SCHEDULE_TOPIC_", "TRANS_CHECK_")
                                .anyMatch(topic::startsWith);
            // Pulsar's own topics, and the names of another topic's partitions.
            case PulsarSpec _ ->
                topic -> topic.startsWith("__") || topic.contains("-partition-") || topic.matches("\\.+");
            default -> _ -> false;
        };
    }

    /** A row must not be able to pass for a change of another table. */
    private static Predicate<String> ofChanges(BrokerSpec broker, String fixedStart) {
        List<String> named = Stream.of(
                        Stream.of(broker.defaultTopic()),
                        Stream.ofNullable(broker.statementTopic()),
                        broker.topicRules().stream().flatMap(rule -> Stream.ofNullable(rule.topic())))
                .flatMap(topics -> topics)
                .toList();
        String prefix = broker.topicPrefix();
        // A template that itself lies under the prefix is meant to.
        return prefix == null || fixedStart.startsWith(prefix)
                ? named::contains
                : topic -> named.contains(topic) || topic.startsWith(prefix + ".") || topic.startsWith(prefix + "_");
    }
}
