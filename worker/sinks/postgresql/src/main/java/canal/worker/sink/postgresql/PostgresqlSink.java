package canal.worker.sink.postgresql;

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
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.shard.ShardCheck;
import canal.worker.sink.shard.ShardEncoder;
import canal.worker.sink.shard.ShardPolicy;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps tables in PostgreSQL equal to the source's. */
public final class PostgresqlSink implements RowSink {
    /** A serial transaction ends with its batch, and each costs the server a commit. */
    private static final long BATCH_BYTES = 4 * 1024 * 1024;

    private final PostgresqlSettings settings;
    private final Mapping mapping;
    private final @Nullable ShardPolicy shards;

    public PostgresqlSink(PostgresqlSettings settings) {
        this.settings = settings;
        this.mapping = Mapping.of(settings.spec());
        boolean merges = settings.ddl().sources().size() > 1
                || mapping.names()
                        .renames()
                        .mayMerge(name -> settings.ddl()
                                .selection()
                                .tables()
                                .accepts(new TableName(name.schema(), name.table())));
        this.shards = merges ? PostgresqlShards.policy(settings, mapping) : null;
    }

    @Override
    public Encoder newEncoder() {
        Encoder own = new ChangeEncoder(settings, mapping);
        return shards == null ? own : new ShardEncoder(shards, own, _ -> "");
    }

    @Override
    public RunnerSettings runnerSettings() {
        return new RunnerSettings(
                "postgresql-sink", RunnerSettings.Blocking.IN_SOCKETS, BATCH_BYTES, 2, RunnerSettings.Retry.ROW_BY_ROW);
    }

    /** It stops at DML that was logged as a statement, carries out cascades itself, and creates tables that have no rows. */
    @Override
    public Set<Kind> kinds(Set<Kind> chosen) {
        Set<Kind> kinds = EnumSet.of(Kind.UNLOGGED_ROWS, Kind.CASCADE_PLANS, Kind.EMPTY_TABLES);
        kinds.addAll(RowSink.super.kinds(chosen));
        return kinds;
    }

    @Override
    public TableName targetOf(TableName table) {
        QualifiedName name = mapping.names().table(table);
        return new TableName(name.schema(), name.table());
    }

    @Override
    public RowWriter connect(SinkTerm term) {
        return PostgresqlRowWriter.open(settings, mapping, shards, term);
    }

    @Override
    public void probe() {
        new TargetConnection(settings.target()).close();
    }

    @Override
    public void check(Map<TableName, List<String>> tables, SinkReport report) {
        try (var target = new TargetConnection(settings.target())) {
            new TargetCheck(settings, target, report)
                    .run(ShardCheck.asInTarget(mapping.names().renames(), tables));
        }
    }

    @Override
    public void checkShards(List<SchemaCatalog> catalogs, SinkReport report) {
        Map<QualifiedName, Optional<String>> merged =
                shards == null ? Map.of() : ShardCheck.run(shards, catalogs, report);
        if (!merged.isEmpty()) {
            try (var target = new TargetConnection(settings.target())) {
                new TargetCheck(settings, target, report).runMerged(merged);
            }
        }
    }

    @Override
    public boolean keepsApart(TableName table) {
        return shards != null && shards.originColumn(table).isPresent();
    }

    @Override
    public List<Warnings.Warning> warnings() {
        return mapping.notices().warnings();
    }

    @Override
    public Optional<Problem> slowness(SinkWait waiting) {
        return waiting.onDatabase(this, "rewriting a table or building an index", "pg_stat_activity");
    }

    @Override
    public String toString() {
        return "PostgreSQL at " + settings.target();
    }
}
