package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value = "(has(self.rules) && self.rules.size() > 0) == has(self.count)",
        message = "give rules and count together")
@ValidationRule(
        value =
                "has(self.count) ? !has(self.partition) || self.partition == 0 : !has(self.topicCounts) || self.topicCounts.size() == 0",
        message = "partition is for use without rules, and topicCounts for use with them")
public record Partitioning(
        @JsonPropertyDescription(
                "Where everything goes when there are no rules. By default 0, but with recordKeys rows are spread by key.")
        @Min(0)
        @Max(MAX_COUNT - 1)
        @Nullable
        Integer partition,

        @JsonPropertyDescription(
                "What to hash, by table. The first match wins. Statements and other tables go to partition 0.")
        @Size(max = TablesSpec.MAX_ENTRIES)
        List<Rule> rules,

        @JsonPropertyDescription("The number of partitions to hash over. Changing it moves keys.")
        @Min(1)
        @Max(MAX_COUNT)
        @Nullable
        Integer count,

        @JsonPropertyDescription("Other counts, for some topics. The first match wins.")
        @Size(max = TablesSpec.MAX_ENTRIES)
        List<TopicCount> topicCounts,

        @JsonPropertyDescription("Mix the schema's name into the hash of columns, as Canal's database.hash does.")
        @Default("true")
        Boolean hashSchema,

        @JsonPropertyDescription(
                "An update that moves a row to another partition or record key is sent as a delete and an insert, or, as by Canal, as an update to the new place alone.")
        @Default("DeleteAndInsert")
        KeyChanges keyChanges,

        @JsonPropertyDescription(
                "Keys stay on the RocketMQ queues, the Pulsar partitions, or the Kafka partitions under recordKeys, that a topic had when it was first used. Change this number to move them to those that it has now.")
        @Default("0")
        @Min(0)
        @Max(MAX_COUNT)
        Integer revision) {

    static final int MAX_COUNT = 100_000;

    public static final Partitioning NONE =
            new Partitioning(null, List.of(), null, List.of(), true, KeyChanges.DELETE_AND_INSERT, 0);

    public Partitioning {
        revision = requireNonNullElse(revision, 0);
        rules = Defaults.list(rules);
        topicCounts = Defaults.list(topicCounts);
        hashSchema = requireNonNullElse(hashSchema, true);
        keyChanges = requireNonNullElse(keyChanges, KeyChanges.DELETE_AND_INSERT);
    }

    /** Where all goes that is not hashed. */
    public int fixedPartition() {
        return requireNonNullElse(partition, 0);
    }

    @ValidationRule(
            value = "(self.by == 'Columns') == (has(self.columns) && self.columns.size() > 0)",
            message = "give columns and by: Columns together")
    public record Rule(
            @JsonPropertyDescription("An RE2 pattern, matched against the whole of schema.table, ignoring case.")
            @Default(".*")
            @Size(min = 1, max = TablesSpec.MAX_PATTERN_LENGTH)
            String tables,

            @JsonPropertyDescription("The row's primary key, the listed columns, or the table's name.")
            @Default("PrimaryKey")
            By by,

            @JsonPropertyDescription("With flat JSON their case matters, as it does to Canal.")
            @Size(max = TablesSpec.MAX_ENTRIES)
            List<String> columns) {

        public Rule {
            tables = requireNonNullElse(tables, ".*");
            by = requireNonNullElse(by, By.PRIMARY_KEY);
            columns = Defaults.list(columns);
        }
    }

    public record TopicCount(
            @JsonPropertyDescription("An RE2 pattern, matched against the whole of a topic's name, ignoring case.")
            @Required
            @Size(min = 1, max = TablesSpec.MAX_PATTERN_LENGTH)
            String topics,

            @JsonPropertyDescription("The number of partitions to hash over.") @Required @Min(1) @Max(MAX_COUNT)
            Integer count) {

        public TopicCount {
            topics = requireNonNullElse(topics, "");
            count = requireNonNullElse(count, 0);
        }
    }

    public enum By {
        @JsonProperty("PrimaryKey")
        PRIMARY_KEY,
        @JsonProperty("Columns")
        COLUMNS,
        @JsonProperty("Table")
        TABLE
    }

    public enum KeyChanges {
        @JsonProperty("DeleteAndInsert")
        DELETE_AND_INSERT,
        @JsonProperty("Update")
        UPDATE
    }
}
