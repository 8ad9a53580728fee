package canal.worker.sink.mysql;

import canal.worker.change.Encoder;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.problem.Problem;
import canal.worker.problem.Warnings;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.RowSink;
import canal.worker.sink.RowWriter;
import canal.worker.sink.RunnerSettings;
import canal.worker.sink.SinkReport;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.SinkWait;
import canal.worker.sink.shard.ShardCheck;
import canal.worker.sink.shard.ShardEncoder;
import canal.worker.sink.shard.ShardPolicy;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Keeps tables in another MySQL or MariaDB equal to the source's. */
public final class MysqlSink implements RowSink {
    /** A long link and each commit cost the same for a batch of any size. The buffer must hold two. */
    private static final int BATCH_BYTES = 4 * 1024 * 1024;

    private final MysqlSettings settings;
    private final @Nullable ShardPolicy shards;
    private final Warnings warnings = new Warnings();
    private final AtomicLong conflicts = new AtomicLong();
    private final boolean otherWriters;
    private final List<MysqlSettings> reverses = new ArrayList<>();

    /** @param otherWriters whether the spec says that the target has some */
    public MysqlSink(MysqlSettings settings, boolean otherWriters) {
        this.settings = settings;
        this.otherWriters = otherWriters;
        this.shards = settings.shardPolicy();
    }

    /** Tells {@link #check} of a sink that goes the other way, which may never have run. */
    public void pairWith(MysqlSink reverse) {
        reverses.add(reverse.settings);
    }

    @Override
    public Encoder newEncoder() {
        Encoder own = new SqlEncoder(settings);
        return new LabellingEncoder(
                settings,
                shards == null ? own : new ShardEncoder(shards, own, new StatementPlanner(settings)::clausesOf));
    }

    /** It stops at DML that was logged as a statement, carries out cascades itself, creates tables, and breaks loops. */
    @Override
    public Set<Kind> kinds(Set<Kind> chosen) {
        Set<Kind> kinds = EnumSet.of(Kind.UNLOGGED_ROWS, Kind.CASCADE_PLANS, Kind.EMPTY_TABLES, Kind.PROVENANCE);
        kinds.addAll(RowSink.super.kinds(chosen));
        return kinds;
    }

    @Override
    public RunnerSettings runnerSettings() {
        return new RunnerSettings(
                "row-sink", RunnerSettings.Blocking.INTERRUPTIBLE, BATCH_BYTES, 1, RunnerSettings.Retry.ROW_BY_ROW);
    }

    @Override
    public TableName targetOf(TableName table) {
        QualifiedName name = settings.renames().apply(new QualifiedName(table.schema(), table.table()));
        return new TableName(name.schema(), name.table());
    }

    @Override
    public boolean keepsApart(TableName table) {
        return shards != null && shards.originColumn(table).isPresent();
    }

    @Override
    public void checkShards(List<SchemaCatalog> catalogs, SinkReport report) {
        Map<QualifiedName, Optional<String>> merged =
                shards == null ? Map.of() : ShardCheck.run(shards, catalogs, report);
        if (!merged.isEmpty()) {
            MergingCheck.run(settings, merged, report);
        }
    }

    @Override
    public void check(Map<TableName, List<String>> captured, SinkReport report) {
        Map<TableName, List<String>> tables = ShardCheck.asInTarget(settings.renames(), captured);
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
            TwoWayCheck.run(settings, tables.keySet(), otherWriters, reverses, report);
        }
    }

    @Override
    public RowWriter connect(SinkTerm term) {
        return MysqlRowWriter.open(settings, shards, term, warnings, conflicts::set);
    }

    @Override
    public List<Warnings.Warning> warnings() {
        return warnings.list();
    }

    @Override
    public long conflicts() {
        return conflicts.get();
    }

    @Override
    public void probe() {
        new TargetConnection(settings.target()).close();
    }

    @Override
    public Optional<Problem> slowness(SinkWait waiting) {
        return waiting.onDatabase(this, "running long DDL", "SHOW PROCESSLIST");
    }

    @Override
    public String toString() {
        return settings.target().address();
    }
}
