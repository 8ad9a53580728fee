package canal.worker.sink.route;

import canal.worker.schema.TableName;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How changes become messages, and where those go. Patterns are RE2, and match a whole name, ignoring case.
 *
 * @param topic for all that no topic rule matches
 * @param legalizeTopic makes a name that the broker accepts out of a table's or schema's name
 * @param recordKeys whether each row is a message of its own, keyed by its primary key
 * @param skipOversizedRows whether a row that fits no message is left out with a warning, or stops the stream
 */
public record RoutingSettings(
        String topic,
        List<TopicRouting> topicRules,
        UnaryOperator<String> legalizeTopic,
        Partitions partitioning,
        MessageFormat format,
        boolean recordKeys,
        int maxMessageBytes,
        boolean skipOversizedRows,
        OwnTopics ownTopics) {

    /** With no topic for each table, and none for statements. */
    public RoutingSettings(
            String topic,
            List<TopicRouting> topicRules,
            UnaryOperator<String> legalizeTopic,
            Partitions partitioning,
            MessageFormat format,
            boolean recordKeys,
            int maxMessageBytes,
            boolean skipOversizedRows) {
        this(
                topic,
                topicRules,
                legalizeTopic,
                partitioning,
                format,
                recordKeys,
                maxMessageBytes,
                skipOversizedRows,
                new OwnTopics(null, null));
    }

    /** The topic of all but an outbox's messages, if there is one and its name has no bearing on their bytes. */
    public @Nullable String onlyTopic() {
        boolean plain = topicRules.isEmpty()
                && ownTopics.ofTable() == null
                && ownTopics.ofStatements() == null
                && partitioning.topicCounts().isEmpty();
        return plain && !(format instanceof MessageFormat.ByRow) ? topic : null;
    }

    /**
     * @param ofTable names the topic of a table that no rule matches, in place of the one topic
     * @param ofStatements takes statements away from their tables' topics
     */
    public record OwnTopics(
            @Nullable Function<TableName, String> ofTable,
            @Nullable String ofStatements) {}

    /** One of the two patterns is set. With no topic, the topic is named after what matched. */
    public record TopicRouting(
            @Nullable String tables,
            @Nullable String schemas,
            @Nullable String topic) {}

    /**
     * How rows are spread over a topic's partitions.
     *
     * @param partition where everything goes if there are no rules
     * @param count how many partitions the rules hash over
     * @param splitKeyChanges whether an update that changes a row's partition or key becomes a delete and an insert
     */
    public record Partitions(
            @Nullable Integer partition,
            List<HashRule> rules,
            @Nullable Integer count,
            List<PartitionCount> topicCounts,
            boolean hashSchema,
            boolean splitKeyChanges) {
        /** The partition of everything that is not hashed. */
        public int fixedPartition() {
            return partition == null ? 0 : partition;
        }
    }

    public record HashRule(String tables, HashBy by, List<String> columns) {}

    public record PartitionCount(String topics, int count) {}

    public enum HashBy {
        PRIMARY_KEY,
        COLUMNS,
        TABLE
    }
}
