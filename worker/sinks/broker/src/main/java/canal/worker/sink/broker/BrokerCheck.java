package canal.worker.sink.broker;

import canal.worker.filter.FilterSuggestions;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.SinkReport;
import canal.worker.sink.route.MessageFormat;
import canal.worker.sink.route.RoutingRules;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Checks that a broker answers, and has a topic for each captured table. */
final class BrokerCheck {
    private BrokerCheck() {}

    /** @param tables with their delivered columns */
    static void check(
            RoutingRules routes,
            @Nullable LetterTopic letters,
            MessageSink broker,
            Map<TableName, List<String>> tables,
            SinkReport report)
            throws InterruptedException {
        var topics = new TreeSet<>(routes.fixedTopics());
        tables.keySet().forEach(table -> topics.add(routes.topicOf(table)));
        if (letters != null) {
            topics.add(letters.name());
        }
        List<Problem> problems = broker.check(topics);
        problems.forEach(report::fail);
        if (problems.isEmpty()) {
            report.ok("%s answers, and each of the topics, %d in all, exists or will be created."
                    .formatted(broker, topics.size()));
        }
        routes.settings().format().check(report);
        List<TableName> unhashed = tables.keySet().stream()
                .filter(table -> routes.hashingOf(table).stream()
                        .flatMap(rule -> rule.columns().stream())
                        .anyMatch(name -> !has(
                                tables.getOrDefault(table, List.of()),
                                name,
                                routes.settings().format())))
                .toList();
        if (!unhashed.isEmpty()) {
            report.warn(
                    "%s: partitioning.rules names a column that is not delivered of %s. Check its spelling and case."
                            .formatted(Reason.HASHED_COLUMN_MISSING.label(), FilterSuggestions.named(unhashed)));
        }
    }

    private static boolean has(List<String> columns, String name, MessageFormat format) {
        return columns.stream().anyMatch(column -> format.namesColumn(name, column));
    }
}
