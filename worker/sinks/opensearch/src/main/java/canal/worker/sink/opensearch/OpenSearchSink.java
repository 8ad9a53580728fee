package canal.worker.sink.opensearch;

import canal.worker.change.Encoder;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.RequiredTable;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.RowSink;
import canal.worker.sink.RowWriter;
import canal.worker.sink.RunnerSettings;
import canal.worker.sink.SinkReport;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.SinkWait;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Keeps indexes in OpenSearch or Elasticsearch equal to the source's tables, or to joins of them. */
public final class OpenSearchSink implements RowSink {
    private static final Duration SLOW = Duration.ofSeconds(10);
    private static final long BATCH_BYTES = 1536 * 1024;
    private static final int BATCHES_IN_FLIGHT = 6;

    private final OpenSearchSettings settings;

    /** What the writer is doing that may rightly take long, or empty. */
    private volatile String activity = "";

    public OpenSearchSink(OpenSearchSettings settings) {
        this.settings = settings;
    }

    @Override
    public Encoder newEncoder() {
        return new DocumentEncoder(settings);
    }

    @Override
    public RunnerSettings runnerSettings() {
        return new RunnerSettings(
                "opensearch",
                RunnerSettings.Blocking.IN_SOCKETS,
                BATCH_BYTES,
                BATCHES_IN_FLIGHT,
                RunnerSettings.Retry.SMALLER_BATCHES);
    }

    /** It carries out cascades itself, and gives a table its index before the first row. */
    @Override
    public Set<Kind> kinds(Set<Kind> chosen) {
        return Sets.union(RowSink.super.kinds(chosen), Set.of(Kind.CASCADE_PLANS, Kind.EMPTY_TABLES))
                .copyInto(EnumSet.noneOf(Kind.class));
    }

    @Override
    public List<RequiredTable> requiredTables() {
        return settings.spec().indexes().stream()
                .flatMap(OpenSearchSettings::tablesOf)
                .distinct()
                .map(name -> new RequiredTable(
                        "sink.opensearch.indexes",
                        name,
                        table -> table.toString().equalsIgnoreCase(name)))
                .toList();
    }

    @Override
    public RowWriter connect(SinkTerm term) {
        activity = "";
        return OpenSearchWriter.open(settings, term, now -> activity = now);
    }

    @Override
    public void probe() {
        try (var server = new SearchServer(settings, _ -> {})) {
            var _ = TargetCheck.versionOf(server);
        }
    }

    @Override
    public void check(Map<TableName, List<String>> tables, SinkReport report) {
        try (var server = new SearchServer(settings, _ -> {})) {
            new TargetCheck(settings, server, report).run(tables);
        }
    }

    @Override
    public Optional<Problem> slowness(SinkWait waiting) {
        if (!waiting.hasLasted(SLOW)) {
            return Optional.empty();
        }
        String now = activity;
        return Optional.of(
                now.isEmpty()
                        ? new Problem(
                                Reason.SINK_UNREACHABLE,
                                "%s has taken more than %d s to answer. Check the cluster's health and load, and the network."
                                        .formatted(this, SLOW.toSeconds()))
                        : new Problem(
                                Reason.INDEX_REBUILDING,
                                "The worker has been %s for more than %d s. Later changes wait for that, and go on by themselves."
                                        .formatted(now, SLOW.toSeconds())));
    }

    @Override
    public String toString() {
        return settings.spec().url();
    }
}
