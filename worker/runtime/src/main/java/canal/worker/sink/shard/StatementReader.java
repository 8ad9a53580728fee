package canal.worker.sink.shard;

import static canal.worker.sink.shard.ShardDefinition.folded;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import canal.worker.binlog.QueryEvent;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.ColumnClause;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.RowEffects;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlParser;
import canal.worker.schema.sql.SqlStatement;
import canal.worker.schema.sql.TokenScanner;
import canal.worker.sink.shard.ShardStatement.Effect;
import canal.worker.sink.shard.ShardStatement.Rows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out a {@link ShardStatement} from a statement and the source's tables before and after it. */
final class StatementReader {
    private static final byte[] NOTHING = {};
    private static final int UTF8MB4 = 45;

    private final ShardPolicy policy;
    private final Encoder sink;
    private final Change.Sql change;
    private final QueryEvent event;
    private final SchemaCatalog before;
    private final SchemaCatalog after;
    private final List<Effect> effects = new ArrayList<>();
    private @Nullable String database;
    private @Nullable TableName like;
    private ShardStatement.@Nullable Alter altered;

    private StatementReader(
            ShardPolicy policy,
            Encoder sink,
            Change.Sql change,
            QueryEvent event,
            SchemaCatalog before,
            SchemaCatalog after) {
        this.policy = policy;
        this.sink = sink;
        this.change = change;
        this.event = event;
        this.before = before;
        this.after = after;
    }

    /** Empty if it concerns no captured table, or if the sink is to stop at it whatever the tables are. */
    static Optional<ShardStatement> read(
            Change.Sql change, ShardPolicy policy, Encoder sink, Function<Change.Sql, String> attachment) {
        QueryEvent event = change.event();
        if (event == null) {
            return Optional.empty();
        }
        if (change.refilled() != null) {
            TableName table = change.refilled().name();
            var refill = new Effect(table, true, true, Rows.REFILLED, null, null, NOTHING);
            return Optional.of(new ShardStatement(
                            positionOf(change),
                            "The snapshot of " + table,
                            microsOf(change),
                            List.of(refill),
                            null,
                            null,
                            null,
                            ""))
                    .filter(_ -> policy.captures(table));
        }
        if (change.before() == null || change.schema() == null) {
            return Optional.empty();
        }
        // Several statements may stand for one cut-over, and the change has the tables as the last leaves them.
        SchemaCatalog after = event.isRestated() ? change.before().after(event) : change.schema();
        return new StatementReader(policy, sink, change, event, change.before(), after).read(attachment);
    }

    private Optional<ShardStatement> read(Function<Change.Sql, String> attachment) {
        String text = change.statement().sql();
        var dialect = new SqlDialect(event.server(), event.sqlMode());
        SqlStatement sql = SqlParser.parse(text, dialect, event.database());
        if (event.errorCode() != 0 || TokenScanner.runsQuery(sql, text, dialect)) {
            return Optional.empty();
        }
        switch (sql) {
            case SqlStatement.CreateTable create -> create(create);
            case SqlStatement.AlterTable alter -> alter(alter, RowEffects.of(sql, text, dialect));
            case SqlStatement.RenameTables rename -> rename(rename.moves());
            case SqlStatement.Truncate truncate ->
                truncate.targets().forEach(name -> add(stored(name), Rows.REMOVED, null));
            case SqlStatement.DropTables drop ->
                drop.targets().stream()
                        .map(this::stored)
                        .filter(table -> drop.form() != SqlStatement.Form.TEMPORARY && !after.hasTable(table))
                        .forEach(table -> add(table, before.hasTable(table) ? Rows.REMOVED : Rows.KEPT, null));
            case SqlStatement.DropDatabase drop -> database(drop.name(), true);
            case SqlStatement.CreateDatabase create ->
                database(create.name(), create.ifTaken() == SqlStatement.IfTaken.REPLACE);
            case SqlStatement.AlterDatabase _, SqlStatement.Unreadable _ -> {}
            case SqlStatement.Dml _, SqlStatement.Account _, SqlStatement.Other _ -> {}
        }
        return effects.isEmpty() && database == null
                ? Optional.empty()
                : Optional.of(new ShardStatement(
                        positionOf(change),
                        '"' + TokenScanner.summary(text, dialect) + '"',
                        microsOf(change),
                        effects,
                        database,
                        like,
                        altered,
                        attachment.apply(change)));
    }

    private void create(SqlStatement.CreateTable create) {
        TableName table = stored(create.table());
        like = create.like() == null ? null : stored(create.like());
        if (create.form() != SqlStatement.Form.TEMPORARY) {
            boolean replaces = create.ifTaken() == SqlStatement.IfTaken.REPLACE && before.hasTable(table);
            add(table, replaces ? Rows.REMOVED : Rows.KEPT, null);
        }
    }

    private void alter(SqlStatement.AlterTable alter, RowEffects rows) {
        TableName table = stored(alter.table());
        if (!stored(alter.newName()).equals(table)) {
            rename(List.of(new SqlStatement.Move(alter.table(), alter.newName())));
            return;
        }
        boolean changed = alter.movesRows() || (rows.removesRows() && policy.deletes());
        add(table, changed ? Rows.CHANGED : Rows.KEPT, null);
        if (!effects.isEmpty() && after.hasTable(table)) {
            altered = columnsOf(table, alter.clauses());
        }
        alter.targets().stream().skip(1).forEach(other -> add(stored(other), Rows.CHANGED, null));
    }

    private ShardStatement.Alter columnsOf(TableName table, List<DdlClause> clauses) {
        ShardDefinition old = ShardDefinition.of(table, before, policy.selection());
        var kept = new HashMap<String, String>();
        before.columnNames(table).forEach(name -> kept.put(folded(name), folded(name)));
        var moved = new HashMap<String, String>();
        var stated = new HashSet<String>();
        var unfilled = new HashSet<String>();
        BiConsumer<String, String> move = (from, to) -> {
            if (kept.remove(folded(from)) != null) {
                moved.put(folded(to), folded(from));
            }
        };
        for (DdlClause clause : clauses) {
            switch (clause) {
                case DdlClause.AddColumn add -> {
                    stated.add(folded(add.column().name()));
                    if (add.column().has(ColumnClause.Attribute.ON_UPDATE)) {
                        unfilled.add(folded(add.column().name()));
                    }
                }
                case DdlClause.DropColumn drop -> kept.remove(folded(drop.name()));
                case DdlClause.RenameColumn rename -> move.accept(rename.from(), rename.to());
                case DdlClause.ChangeColumn redefined -> {
                    move.accept(redefined.from(), redefined.column().name());
                    stated.add(folded(redefined.column().name()));
                }
                default -> {}
            }
        }
        kept.putAll(moved);
        // A column that was excluded under its old name has values, of which the target has none.
        kept.forEach((name, earlier) -> {
            if (old != null && old.column(earlier).isEmpty()) {
                unfilled.add(name);
            }
        });
        kept.values().removeIf(earlier -> old == null || old.column(earlier).isEmpty());
        return new ShardStatement.Alter(old, kept, stated, unfilled);
    }

    /** Only where each table starts and ends counts, since a swap may pass through a name that is not captured. */
    private void rename(List<SqlStatement.Move> moves) {
        var origins = new LinkedHashMap<TableName, TableName>();
        var names = new LinkedHashSet<TableName>();
        for (SqlStatement.Move move : moves) {
            TableName from = stored(move.from());
            origins.put(stored(move.to()), requireNonNullElse(origins.remove(from), from));
            names.add(from);
            names.add(stored(move.to()));
        }
        for (TableName table : names) {
            TableName from = origins.get(table);
            if (!table.equals(from) && (before.hasTable(table) || from != null)) {
                add(table, before.hasTable(table) ? Rows.REMOVED : Rows.KEPT, from);
            }
        }
    }

    private void database(String name, boolean drops) {
        String stored = after.storedName(new TableName(name, "")).schema();
        database = stored;
        if (drops) {
            before.tableNames().stream()
                    .filter(table -> table.schema().equals(stored))
                    .forEach(table -> add(table, Rows.REMOVED, null));
        }
    }

    private void add(TableName table, Rows rows, @Nullable TableName renamedFrom) {
        if (!policy.captures(table) || before.isProvenShadow(table) || after.isProvenShadow(table)) {
            return;
        }
        boolean existed = before.hasTable(table);
        boolean mayBeDropped =
                existed && rows != Rows.KEPT && policy.originColumn(table).isEmpty();
        effects.add(new Effect(
                table,
                existed,
                after.hasTable(table),
                rows,
                ShardDefinition.of(table, after, policy.selection()),
                renamedFrom,
                mayBeDropped ? encodedDrop(table) : NOTHING));
    }

    /** One statement may name both shards and tables that are not merged. The sink then drops the latter in its own way. */
    private byte[] encodedDrop(TableName table) {
        String sql = "DROP TABLE " + DdlRewriter.quoted(new QualifiedName(table.schema(), table.table()));
        var drop = new QueryEvent(event.server(), 0, table.schema(), sql.getBytes(UTF_8), 0, UTF8MB4, 0, 0);
        var statement =
                new LoggedStatement(LoggedStatement.Kind.DROP_TABLE, sql, table.schema(), table, List.of(table));
        var out = new ByteWriter();
        sink.encode(new Change.Sql(change.origin(), statement, drop, null, before.after(drop), before), 0, out);
        return out.toByteArray();
    }

    private TableName stored(QualifiedName name) {
        return after.storedName(new TableName(name.schema(), name.table()));
    }

    private static String positionOf(Change.Sql change) {
        return change.origin().file() + ":" + change.origin().offset();
    }

    private static long microsOf(Change.Sql change) {
        return TimeUnit.SECONDS.toMicros(change.origin().epochSeconds());
    }
}
