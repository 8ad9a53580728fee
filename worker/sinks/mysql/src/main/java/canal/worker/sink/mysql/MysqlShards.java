package canal.worker.sink.mysql;

import canal.worker.binlog.BinlogPosition;
import canal.worker.charset.CharacterSet;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.DataType;
import canal.worker.row.value.SqlValueWriter;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlPiece;
import canal.worker.sink.DueCopies;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.shard.MergedTables;
import canal.worker.sink.shard.Reshaping;
import canal.worker.sink.shard.Shard;
import canal.worker.sink.shard.ShardApplier;
import canal.worker.sink.shard.ShardDefinition;
import canal.worker.sink.shard.ShardJson;
import canal.worker.sink.shard.ShardSql;
import canal.worker.sink.shard.ShardTarget;
import canal.worker.sink.shard.StateTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The MySQL sink's part in merging shards.
 *
 * <p>An ALTER commits by itself, and its table's state and the bookmark must follow it before any other change is applied.
 * So both are noted beforehand, with a digest of the definition. A connection that finds such a note and another definition
 * finishes the job.
 */
final class MysqlShards implements ShardTarget {
    private static final QualifiedName COPIES = new QualifiedName("", "copies");
    private static final QualifiedName ALTERING = new QualifiedName("", "altering");

    /** A stored format: what a release has written, every later one must read. */
    record Altering(QualifiedName table, String digest, String state, String bookmark) {}

    private final BatchApplier applier;
    private final TargetConnection target;
    private final BookmarkRow row;
    private final DdlRunner ddl;
    private final MissingTables missing;
    private final MergedTables merged;
    private final MysqlShardSql sql;
    private final StateTable states;
    private final DueCopies copies;
    private final Optional<SinkBookmark> bookmark;
    private final ShardApplier shards;

    MysqlShards(
            BatchApplier applier,
            MysqlShardSql sql,
            TargetConnection target,
            BookmarkRow row,
            DdlRunner ddl,
            MissingTables missing,
            MergedTables merged,
            SinkTerm term) {
        this.applier = applier;
        this.sql = sql;
        this.target = target;
        this.row = row;
        this.ddl = ddl;
        this.missing = missing;
        this.merged = merged;
        this.states = new StateTable(sql, term.streamId());
        this.copies = new DueCopies(states.get(COPIES), term, text -> states.put(COPIES, text));
        this.bookmark = finishAlter().or(row::bookmark);
        this.shards = new ShardApplier(merged, this, states, term, bookmark);
    }

    Optional<SinkBookmark> bookmark() throws InterruptedException {
        copies.ask();
        return bookmark;
    }

    void applyAll(SinkBatch batch) throws InterruptedException {
        shards.apply(batch);
    }

    @Override
    public ShardSql sql() {
        return sql;
    }

    @Override
    public void apply(SinkBatch part) throws InterruptedException {
        applier.apply(part);
    }

    @Override
    public boolean hasOpenTransaction() {
        return applier.isInTransaction();
    }

    @Override
    public void begin() {
        applier.beginTransaction();
    }

    @Override
    public void commit(SinkBatch batch, SinkBookmark reached) throws InterruptedException {
        states.put(ALTERING, "");
        applier.commit(batch, reached);
        applier.forgetTables();
    }

    @Override
    public boolean isSkipped(String position) {
        return row.isSkipped(position);
    }

    @Override
    public String howToSkip(String position) {
        return row.howToSkip(position);
    }

    @Override
    public DueCopies copies() {
        return copies;
    }

    @Override
    public boolean computesColumns() {
        return true;
    }

    @Override
    public Optional<Predicate<String>> columnsOf(Shard shard) {
        QualifiedName table = merged.policy().targetOf(shard.table());
        if (missing.isMissing(table) || !target.has(table)) {
            return Optional.empty();
        }
        Map<String, TargetColumn> columns = TargetColumn.readAll(table, target);
        return Optional.of(columns::containsKey);
    }

    @Override
    public void create(Shard shard, ShardDefinition definition, BinlogPosition at) {
        QualifiedName table = merged.policy().targetOf(shard.table());
        if (missing.isMissing(table)) {
            var place = new SourceTables.Place(shard.source(), at, ApplyInstruction.SNAPSHOT);
            sql.creating(table, () -> missing.create(shapeOf(shard, definition, table), place));
        }
    }

    @Override
    public void alter(Reshaping reshaping, SinkBookmark before, SinkBookmark after) {
        var written = ShardJson.read(reshaping.statement().attachment(), AlterClauses.class);
        QualifiedName table = reshaping.table();
        String shown = TargetConnection.cell(
                target.rows("SHOW CREATE TABLE " + DdlRewriter.quoted(table)).getFirst(), 1);
        var definition = new SourceDefinition(SqlPiece.read(shown, new SqlDialect(target.version(), 0)), Map.of(), "");
        Optional<String> alter = new MergedAlterWriter(
                        reshaping,
                        definition.elements(),
                        merged.policy().originColumn(reshaping.shard().table()))
                .write(written.read(target.version()));
        if (alter.isEmpty()) {
            return;
        }
        states.put(ALTERING, ShardJson.write(new Altering(table, digestOf(table), reshaping.state(), after.text())));
        try {
            ddl.run(
                    new ApplyInstruction.Ddl(
                            reshaping.statement().position(),
                            alter.get(),
                            "",
                            List.of(table),
                            false,
                            written.session().strict()),
                    before);
        } catch (Problem problem) {
            if (problem.reason() == Reason.CHANGE_NOT_APPLIED || problem.reason() == Reason.GRANT_MISSING) {
                // Otherwise a repair of the table would pass for the statement's own effect.
                states.put(ALTERING, "");
            }
            throw problem;
        }
    }

    @Override
    public void remove(Shard shard, String originColumn, boolean refill, long micros) {
        sql.write("DELETE FROM %s WHERE %s = %s"
                .formatted(
                        DdlRewriter.quoted(merged.policy().targetOf(shard.table())),
                        DdlRewriter.quoted(originColumn),
                        SqlLiterals.text(shard.origin())));
    }

    @Override
    public String toString() {
        return target.address();
    }

    /** Returns the bookmark that it has committed, if an earlier connection ended right after its ALTER. */
    private Optional<SinkBookmark> finishAlter() {
        if (states.get(ALTERING).isEmpty()) {
            return Optional.empty();
        }
        var altering = ShardJson.read(states.get(ALTERING), Altering.class);
        Optional<SinkBookmark> reached = Optional.of(SinkBookmark.parse(altering.bookmark(), states + " on " + this))
                .filter(_ -> !altering.digest().equals(digestOf(altering.table())));
        target.execute("BEGIN");
        reached.ifPresent(bookmark -> {
            states.put(altering.table(), altering.state());
            sql.write(row.moveTo(bookmark));
        });
        states.put(ALTERING, "");
        target.execute("COMMIT");
        return reached;
    }

    private String digestOf(QualifiedName table) {
        return ddl.digest(List.of(table)).toString();
    }

    private static TableShape shapeOf(Shard shard, ShardDefinition table, QualifiedName name) {
        List<String> key = table.key().stream()
                .map(column -> column.toLowerCase(Locale.ROOT))
                .toList();
        List<TableShape.Field> fields = table.columns().stream()
                .map(column -> fieldOf(column, key.indexOf(column.name().toLowerCase(Locale.ROOT)) + 1, table))
                .toList();
        return new TableShape(
                shard.source(),
                shard.name(),
                name,
                fields,
                fields.stream()
                        .map(TableShape.Field::name)
                        .filter(table::isMasked)
                        .toList(),
                !table.masked().isEmpty() || !table.excluded().isEmpty(),
                true);
    }

    private static TableShape.Field fieldOf(ColumnDefinition column, int keyPosition, ShardDefinition table) {
        boolean masked = table.isMasked(column.name());
        String type = column.type().replaceFirst("(?s)[^a-z0-9].*", "").replace("geometrycollection", "geomcollection");
        return new TableShape.Field(
                column.name(),
                DataType.valueOf(type.toUpperCase(Locale.ROOT)),
                column.type(),
                Optional.ofNullable(column.charset())
                        .flatMap(CharacterSet::named)
                        .filter(charset -> !charset.isBinary())
                        .map(SqlValueWriter::nameOf)
                        .orElse(""),
                column.key() && keyPosition > 0,
                keyPosition,
                column.nullability() != Nullability.NOT_NULL,
                masked ? ColumnDefault.UNKNOWN : column.defaultValue(),
                masked);
    }
}
