package canal.worker.sink.mysql;

import static java.util.stream.Collectors.joining;

import canal.worker.change.Encoder;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.RowSink;
import canal.worker.sink.RowWriter;
import canal.worker.sink.SinkReport;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.SinkWait;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Keeps tables in another MySQL or MariaDB equal to the source's. */
public final class MysqlSink implements RowSink {
    private static final Duration SLOW_CONNECTION = Duration.ofSeconds(5);
    private static final Duration SLOW_BATCH = Duration.ofSeconds(10);

    private final MysqlSettings settings;

    public MysqlSink(MysqlSettings settings) {
        this.settings = settings;
    }

    @Override
    public Encoder newEncoder() {
        return new SqlEncoder(settings);
    }

    /** It stops at DML that was logged as a statement, carries out cascades itself, and creates tables. */
    @Override
    public Set<Kind> kinds(Set<Kind> chosen) {
        Set<Kind> kinds = EnumSet.of(Kind.UNLOGGED_ROWS, Kind.CASCADE_PLANS, Kind.EMPTY_TABLES);
        kinds.addAll(RowSink.super.kinds(chosen));
        return kinds;
    }

    @Override
    public TableName targetOf(TableName table) {
        QualifiedName name = settings.renames().apply(new QualifiedName(table.schema(), table.table()));
        return new TableName(name.schema(), name.table());
    }

    @Override
    public void check(Map<TableName, List<String>> tables, SinkReport report) {
        TargetCheck.Findings findings = TargetCheck.of(settings, tables);
        findings.problems().forEach(report::fail);
        findings.warnings().forEach(report::warn);
        if (findings.problems().isEmpty()) {
            report.ok(
                    findings.missing() == 0
                            ? "The target has each table, %d in all, and the account may change them."
                                    .formatted(tables.size())
                            : "The target lacks %d of the %d tables. The account may create those, and change all."
                                    .formatted(findings.missing(), tables.size()));
        }
    }

    @Override
    public RowWriter connect(SinkTerm term) {
        return MysqlRowWriter.open(settings, term);
    }

    @Override
    public void probe() {
        new TargetConnection(settings.target()).close();
    }

    @Override
    public Optional<Problem> slowness(SinkWait waiting) {
        if (!waiting.connected() && waiting.hasLasted(SLOW_CONNECTION)) {
            return Optional.of(new Problem(
                    Reason.SINK_UNREACHABLE,
                    "Still connecting to %s after %d s. Check that it runs and can be reached, and that no other session locks the bookmark table."
                            .formatted(this, SLOW_CONNECTION.toSeconds())));
        }
        if (!waiting.hasLasted(SLOW_BATCH)) {
            return Optional.empty();
        }
        String tables = waiting.tables().isEmpty()
                ? ""
                : waiting.tables().stream().map(TableName::toString).collect(joining(", ", ", with changes to ", ""));
        return Optional.of(new Problem(
                Reason.SINK_FAILED,
                "%s has taken more than %d s over one batch%s. Unless it is running long DDL, another session probably holds a lock: see SHOW PROCESSLIST there. Otherwise check its load and the network."
                        .formatted(this, SLOW_BATCH.toSeconds(), tables)));
    }

    @Override
    public String toString() {
        return settings.target().address();
    }
}
