package canal.worker.sink.postgresql;

import canal.api.ChangesSpec;
import canal.worker.binlog.BinlogPosition;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.DueCopies;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.postgresql.ddl.DdlPolicy;
import canal.worker.sink.postgresql.ddl.MergedAlterer;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.SourceType;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.rows.TableWriter;
import canal.worker.sink.postgresql.server.PostgresqlShardSql;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.sink.shard.Reshaping;
import canal.worker.sink.shard.Shard;
import canal.worker.sink.shard.ShardDefinition;
import canal.worker.sink.shard.ShardPolicy;
import canal.worker.sink.shard.ShardSql;
import canal.worker.sink.shard.ShardStatement;
import canal.worker.sink.shard.ShardTarget;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The PostgreSQL sink's part in merging shards. It works on the bookmark's connection, while no group is under way. */
final class PostgresqlShards implements ShardTarget {
    /** Applies a batch, and returns when the bookmark's connection sees all of it. */
    interface Writer {
        void apply(SinkBatch batch) throws InterruptedException;
    }

    private final Writer writer;
    private final Applier applier;
    private final TargetConnection target;
    private final Mapping mapping;
    private final ShardSql sql;

    PostgresqlShards(
            Writer writer, Applier applier, TargetConnection target, Mapping mapping, QualifiedName bookmarkTable) {
        this.writer = writer;
        this.applier = applier;
        this.target = target;
        this.mapping = mapping;
        this.sql = new PostgresqlShardSql(target, mapping, bookmarkTable);
    }

    static ShardPolicy policy(PostgresqlSettings settings, Mapping mapping) {
        DdlPolicy ddl = settings.ddl();
        return new ShardPolicy(
                ddl.sources(),
                ddl.selection(),
                mapping.names().renames(),
                mapping.names()::table,
                settings.bookmarkTable()::equals,
                ddl.changes().tableDdl() ? ShardPolicy.Ddl.APPLY : ShardPolicy.Ddl.STOP,
                ddl.changes().databaseDdl(),
                ddl.changes().deletes(),
                ddl.changes().unloggedRows() == ChangesSpec.Unlogged.ALLOW);
    }

    @Override
    public ShardSql sql() {
        return sql;
    }

    @Override
    public void apply(SinkBatch part) throws InterruptedException {
        writer.apply(part);
    }

    @Override
    public boolean hasOpenTransaction() {
        return applier.hasBegun();
    }

    @Override
    public void begin() {
        applier.becomeSerial();
    }

    @Override
    public void commit(SinkBatch batch, SinkBookmark reached) throws InterruptedException {
        applier.commit(batch, reached);
        applier.commits.awaitAll();
        applier.forgetTables();
    }

    @Override
    public boolean isSkipped(String position) {
        return applier.bookmark.isSkipped(position);
    }

    @Override
    public String howToSkip(String position) {
        return applier.bookmark.howToSkip(position);
    }

    @Override
    public DueCopies copies() {
        return applier.bookmark.copies();
    }

    @Override
    public boolean computesColumns() {
        return false;
    }

    @Override
    public Optional<Predicate<String>> columnsOf(Shard shard) {
        return TargetTable.read(mapping.names().table(shard.table()), target)
                .map(table -> column -> table.column(mapping.names().column(shard.table(), column))
                        .isPresent());
    }

    @Override
    public void create(Shard shard, ShardDefinition definition, BinlogPosition at) {
        var unkeyed = new TableShape(
                shard.table(),
                definition.columns().stream()
                        .map(column -> new TableShape.Field(column.name(), SourceType.of(column)))
                        .toList(),
                List.of());
        boolean byItself = !target.isInTransaction();
        target.begin();
        applier.tables.findOrCreate(new TableShape(
                shard.table(),
                unkeyed.fields(),
                definition.key().stream().map(unkeyed::indexOf).toList()));
        if (byItself) {
            target.commit();
        }
    }

    @Override
    public void alter(Reshaping reshaping, SinkBookmark before, SinkBookmark after) {
        ShardStatement statement = reshaping.statement();
        begin();
        try {
            new MergedAlterer(target, applier.tables, mapping, reshaping).run();
        } catch (Refusal refusal) {
            throw new Problem(
                            Reason.CHANGE_NOT_APPLIED,
                            "%s cannot be followed in %s on %s: %s. Put that right. Or make the change there by hand, and then run: %s"
                                    .formatted(
                                            statement.summary(),
                                            Sql.shown(reshaping.table()),
                                            target,
                                            refusal.why(),
                                            howToSkip(statement.position())))
                    .at(statement.position());
        }
        applier.tables.forget();
    }

    @Override
    public void remove(Shard shard, String originColumn, boolean refill, long micros) {
        applier.tables.find(mapping.names().table(shard.table())).ifPresent(table -> {
            TargetColumn origin = table.require(mapping.names().column(shard.table(), originColumn));
            new TableWriter(target, table, table.columns(), mapping)
                    .remove("t." + origin.quoted() + " = " + Sql.literal(shard.origin()), refill, micros);
        });
    }

    @Override
    public String toString() {
        return target.toString();
    }
}
