package canal.worker.sink.route;

import static java.util.Objects.requireNonNullElse;

import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Encoder;
import canal.worker.filter.TablePatterns;
import canal.worker.problem.Warnings;
import canal.worker.schema.TableName;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses topics and partition counts, by the compiled patterns of the settings. Immutable. */
public final class RoutingRules {
    private final RoutingSettings settings;
    private final FirstMatch<RoutingSettings.TopicRouting> topicsByTable;
    private final FirstMatch<RoutingSettings.TopicRouting> topicsBySchema;
    private final FirstMatch<RoutingSettings.HashRule> hashing;
    private final FirstMatch<RoutingSettings.PartitionCount> counts;

    public RoutingRules(RoutingSettings settings) {
        this.settings = settings;
        topicsByTable = new FirstMatch<>(settings.topicRules(), RoutingSettings.TopicRouting::tables);
        topicsBySchema = new FirstMatch<>(settings.topicRules(), RoutingSettings.TopicRouting::schemas);
        hashing = new FirstMatch<>(settings.partitioning().rules(), RoutingSettings.HashRule::tables);
        counts = new FirstMatch<>(settings.partitioning().topicCounts(), RoutingSettings.PartitionCount::topics);
    }

    /** How many partitions the topic must have. */
    public int partitionsOf(String topic) {
        RoutingSettings.Partitions partitioning = settings.partitioning();
        return counts.find(topic)
                .map(RoutingSettings.PartitionCount::count)
                .orElse(requireNonNullElse(partitioning.count(), partitioning.fixedPartition() + 1));
    }

    /** Whether rows go by their record key, since the settings name no partition and no rule. */
    public boolean spreadsByKey() {
        return settings.recordKeys()
                && settings.partitioning().partition() == null
                && settings.partitioning().rules().isEmpty();
    }

    public RoutingSettings settings() {
        return settings;
    }

    /** Whether everything goes to one partition, which is the only case in which a transaction's markers mean anything. */
    boolean isOneStream() {
        return settings.topicRules().isEmpty()
                && settings.ownTopics().ofTable() == null
                && settings.partitioning().rules().isEmpty();
    }

    public String topicOf(TableName table) {
        if (table.schema().isEmpty() || table.table().isEmpty()) {
            return settings.topic();
        }
        return topic(topicsByTable, table.toString())
                .or(() -> topic(topicsBySchema, table.schema()))
                .orElseGet(() -> {
                    Function<TableName, String> own = settings.ownTopics().ofTable();
                    return own == null ? settings.topic() : own.apply(table);
                });
    }

    String statementTopicOf(TableName table) {
        String own = settings.ownTopics().ofStatements();
        return own != null ? own : topicOf(table);
    }

    /** The topics in use that belong to no table. */
    public List<String> fixedTopics() {
        String statements = settings.ownTopics().ofStatements();
        boolean shared = settings.ownTopics().ofTable() == null;
        Stream<String> others = settings.format() instanceof MessageFormat.ByRow format
                ? format.fixedTopics().stream()
                : Stream.of(requireNonNullElse(statements, settings.topic()));
        return Stream.concat(shared ? Stream.of(settings.topic()) : Stream.empty(), others)
                .distinct()
                .toList();
    }

    /** For one thread. */
    public Encoder newEncoder(ZoneId zone, MemoryBudget memory, Warnings warnings) {
        return settings.format() instanceof MessageFormat.ByRow format
                ? format.newEncoder(new FrameOutput(this, memory, warnings))
                : new MessageEncoder(this, zone, memory, warnings);
    }

    public Optional<RoutingSettings.HashRule> hashingOf(TableName table) {
        return hashing.find(table.toString());
    }

    private Optional<String> topic(FirstMatch<RoutingSettings.TopicRouting> rules, String name) {
        return rules.find(name).map(rule -> rule.topic() != null ? rule.topic() : topicNamedAfter(name));
    }

    private String topicNamedAfter(String name) {
        return settings.legalizeTopic().apply(name.toLowerCase(Locale.ROOT).replace('.', '_'));
    }

    private static final class FirstMatch<T> {
        private final List<T> rules;
        private final TablePatterns patterns;

        FirstMatch(List<T> all, Function<T, @Nullable String> pattern) {
            rules = all.stream().filter(rule -> pattern.apply(rule) != null).toList();
            patterns = new TablePatterns(rules.stream().map(pattern).toList());
        }

        Optional<T> find(String name) {
            return patterns.firstMatch(name).stream().mapToObj(rules::get).findFirst();
        }
    }
}
