package canal.worker.sink.redis;

import canal.api.RedisSpec.Mode;
import canal.worker.change.Encoder;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.schema.TableName;
import canal.worker.sink.RowSink;
import canal.worker.sink.RowWriter;
import canal.worker.sink.RunnerSettings;
import canal.worker.sink.SinkReport;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.SinkWait;
import canal.worker.sink.redis.client.Server;
import canal.worker.sink.redis.client.Servers;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The sink for Redis and Valkey. */
public final class RedisSink implements RowSink {
    /** The server answers nobody else while it carries out a batch, which at this size takes a few milliseconds. */
    private static final int BATCH_BYTES = 512 * 1024;

    private static final Duration SLOW_CONNECTION = Duration.ofSeconds(5);
    private static final Duration SLOW_BATCH = Duration.ofSeconds(10);

    private final RedisSettings settings;
    private final Warnings warnings = new Warnings();

    public RedisSink(RedisSettings settings) {
        this.settings = settings;
    }

    @Override
    public Encoder newEncoder() {
        return new RedisEncoder(settings);
    }

    @Override
    public RunnerSettings runnerSettings() {
        // A virtual thread would take a quarter of the worker's CPU time to be woken for the many small replies.
        return new RunnerSettings(
                "redis-sink", RunnerSettings.Blocking.UNINTERRUPTIBLE, BATCH_BYTES, 2, RunnerSettings.Retry.ROW_BY_ROW);
    }

    /** With streams alone it holds no rows to work a cascade out from, and so leaves those to the reader's guard. */
    @Override
    public Set<Kind> kinds(Set<Kind> chosen) {
        Set<Kind> kinds = EnumSet.of(Kind.UNLOGGED_ROWS);
        kinds.addAll(RowSink.super.kinds(chosen));
        if (settings.rules().all().stream().anyMatch(rule -> rule.mode() != Mode.STREAM)) {
            kinds.add(Kind.CASCADE_PLANS);
        }
        return kinds;
    }

    @Override
    public RowWriter connect(SinkTerm term) throws InterruptedException {
        return RedisWriter.open(settings, term, warnings);
    }

    @Override
    public void probe() {
        openWithoutClaim().close();
    }

    @Override
    public void check(Map<TableName, List<String>> tables, SinkReport report) {
        var check = new RedisCheck(settings, tables, report);
        check.rules();
        try (Server server = openWithoutClaim()) {
            check.server(server);
        }
    }

    @Override
    public Optional<Problem> slowness(SinkWait waiting) {
        if (!waiting.connected() && waiting.hasLasted(SLOW_CONNECTION)) {
            return Optional.of(new Problem(
                    Reason.SINK_UNREACHABLE,
                    "Still connecting to %s after %d s. Check that it runs and can be reached."
                            .formatted(this, SLOW_CONNECTION.toSeconds())));
        }
        return Optional.of(waiting)
                .filter(_ -> waiting.hasLasted(SLOW_BATCH))
                .map(_ -> new Problem(
                        Reason.SINK_FAILED,
                        "%s has taken more than %d s over one batch. Unless DDL or a cascade has the sink go through many keys, check its load and the network."
                                .formatted(this, SLOW_BATCH.toSeconds())));
    }

    @Override
    public List<Warnings.Warning> warnings() {
        return warnings.list();
    }

    @Override
    public String toString() {
        return settings.access().toString();
    }

    private Server openWithoutClaim() {
        return Servers.open(settings.access(), new Server.Writer(settings.prefix() + "check", 0, "none"));
    }
}
