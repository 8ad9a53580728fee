package canal.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** What a second Kafka sink with the same format and tables adds to a worker's CPU time. */
final class SecondSinkBench {
    private static final String ONE = "One sink";
    private static final String TWO = "Two sinks";

    private SecondSinkBench() {}

    static String measure(double size, int rounds, KafkaTopics kafka)
            throws IOException, SQLException, InterruptedException {
        try (var backlog = Backlog.kept(Workload.BULK, size)) {
            // Not counted: it warms the broker.
            run(backlog, kafka, 1);
            var contest = new Contest().with(ONE, () -> run(backlog, kafka, 1)).with(TWO, () -> run(backlog, kafka, 2));
            String table = contest.table(rounds);
            double ratio = contest.median(TWO, Contest.Run::cpuMicrosPerRow)
                    / contest.median(ONE, Contest.Run::cpuMicrosPerRow);
            return String.format(
                    Locale.ROOT,
                    "%d rows%n%n%s%nThe second sink adds %.0f%% to the CPU time.%n",
                    backlog.rows(),
                    table,
                    (ratio - 1) * 100);
        }
    }

    private static Contest.Run run(Backlog backlog, KafkaTopics kafka, int count) throws IOException {
        var topics = new ArrayList<KafkaTopics.Topic>();
        try {
            while (topics.size() < count) {
                topics.add(kafka.create(KafkaTopics.Setup.DEFAULTS));
            }
            List<Map<String, Object>> sinks = IntStream.range(0, count)
                    .mapToObj(
                            i -> Map.of("name", "s" + i, "kafka", topics.get(i).address()))
                    .toList();
            // One sink is written as such, so that any cost of having a list counts against the second.
            Contest.Run run = SmallWorker.catchUp(
                    backlog,
                    manifest -> count == 1 ? topics.getFirst().addressedBy(manifest) : manifest.withSinks(sinks),
                    progress -> topics.forEach(topic -> topic.awaitLastRow(progress)));
            for (KafkaTopics.Topic topic : topics) {
                topic.tally().mustEqual(backlog.captured());
            }
            return run;
        } finally {
            topics.forEach(KafkaTopics.Topic::close);
        }
    }
}
