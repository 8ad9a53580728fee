package canal.worker.sink.broker;

import canal.api.BrokerSpec;
import canal.api.Partitioning;
import canal.worker.schema.TableName;
import canal.worker.sink.route.MessageFormat;
import canal.worker.sink.route.RoutingSettings;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Translates the part of a spec that all brokers share. The routing code knows no CRD type. */
public final class RoutingSettingsFactory {
    private RoutingSettingsFactory() {}

    public static RoutingSettings of(BrokerSpec spec, MessageFormat format) {
        return new RoutingSettings(
                spec.defaultTopic(),
                spec.topicRules().stream()
                        .map(rule -> new RoutingSettings.TopicRouting(rule.tables(), rule.schemas(), rule.topic()))
                        .toList(),
                spec.topicSyntax()::legalize,
                partitions(spec.partitioning()),
                format,
                spec.recordKeys(),
                spec.maxMessageBytes(),
                spec.oversizedRows() == BrokerSpec.OversizedRows.SKIP,
                new RoutingSettings.OwnTopics(tableTopics(spec, format), spec.statementTopic()));
    }

    private static @Nullable Function<TableName, String> tableTopics(BrokerSpec spec, MessageFormat format) {
        if (spec.topic() != null) {
            return null;
        }
        return format instanceof MessageFormat.ByRow own
                ? own::topicOf
                : table -> spec.topicSyntax().legalizeDotted(spec.topicPrefix() + "." + table);
    }

    private static RoutingSettings.Partitions partitions(Partitioning spec) {
        return new RoutingSettings.Partitions(
                spec.partition(),
                spec.rules().stream().map(RoutingSettingsFactory::hashRule).toList(),
                spec.count(),
                spec.topicCounts().stream()
                        .map(count -> new RoutingSettings.PartitionCount(count.topics(), count.count()))
                        .toList(),
                spec.hashSchema(),
                spec.keyChanges() == Partitioning.KeyChanges.DELETE_AND_INSERT);
    }

    private static RoutingSettings.HashRule hashRule(Partitioning.Rule rule) {
        RoutingSettings.HashBy by = switch (rule.by()) {
            case PRIMARY_KEY -> RoutingSettings.HashBy.PRIMARY_KEY;
            case COLUMNS -> RoutingSettings.HashBy.COLUMNS;
            case TABLE -> RoutingSettings.HashBy.TABLE;
        };
        return new RoutingSettings.HashRule(rule.tables(), by, rule.columns());
    }
}
