package canal.worker.sink.redis;

import canal.worker.binlog.QueryEvent;
import canal.worker.change.Change;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.ColumnFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.ColumnClause;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.RowEffects;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlParser;
import canal.worker.schema.sql.SqlStatement;
import canal.worker.schema.sql.SqlStatement.IfTaken;
import canal.worker.schema.sql.TokenScanner;
import canal.worker.sink.redis.TableEffect.Origin;
import canal.worker.sink.redis.key.TableShape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out what a logged statement has done to the captured tables. */
final class StatementPlanner {
    /** STRICT_TRANS_TABLES and STRICT_ALL_TABLES. */
    private static final long STRICT_MODES = 3L << 21;

    private final RedisSettings settings;

    StatementPlanner(RedisSettings settings) {
        this.settings = settings;
    }

    List<TableEffect> plan(Change.Sql change) {
        if (change.refilled() != null) {
            return List.of(new TableEffect.Truncated(Shapes.of(change.refilled(), settings.rules())));
        }
        QueryEvent event = change.event();
        SchemaCatalog schema = change.schema();
        if (event == null || schema == null) {
            return List.of();
        }
        String text = change.statement().sql();
        var dialect = new SqlDialect(event.server(), event.sqlMode());
        SqlStatement sql = SqlParser.parse(text, dialect, event.database());
        var logged = new Logged(
                Objects.requireNonNullElse(change.before(), schema), schema, event, RowEffects.of(sql, text, dialect));
        if (sql instanceof SqlStatement.Dml || TokenScanner.runsQuery(sql, text, dialect)) {
            requireAllowed(
                    "A change to %s was logged as a statement, so its rows are missing. Set binlog_format=ROW on the source and in every session."
                            .formatted(change.statement().named()));
        } else if (sql instanceof SqlStatement.AlterTable alter
                && alter.movesRows()
                && logged.captured(alter).anyMatch(settings::streams)) {
            requireAllowed("\"%s\" changed rows with no row events, which a stream would lack."
                    .formatted(TokenScanner.summary(text, dialect)));
        }
        return logged.effectsOf(sql);
    }

    private void requireAllowed(String why) {
        if (!settings.selection().has(Kind.ALLOW_UNLOGGED_ROWS)) {
            throw new Problem(
                    Reason.ROWS_NOT_LOGGED,
                    why
                            + " Pass over it with skipTransaction, delete the table's keys and backfill it. changes.unloggedRows: Allow leaves all such changes out.");
        }
    }

    /** A rule that does not fit stops the stream at the table's next row. Further DDL may come first, and mend it. */
    private static TableShape orBare(TableName table, Supplier<TableShape> shape) {
        try {
            return shape.get();
        } catch (Problem _) {
            return bare(table);
        }
    }

    private static TableShape bare(TableName table) {
        return new TableShape(table, List.of(), List.of(), List.of());
    }

    private static boolean touchesColumns(DdlClause clause) {
        return switch (clause) {
            case DdlClause.AddColumn _, DdlClause.ChangeColumn _, DdlClause.RenameColumn _, DdlClause.DropColumn _ ->
                true;
            case DdlClause.AddPrimaryKey _, DdlClause.DropPrimaryKey _ -> true;
            case DdlClause.Convert _, DdlClause.SystemVersioning _, DdlClause.Unclear _ -> true;
            case DdlClause.ChangeVisibility _, DdlClause.ChangeDefault _, DdlClause.DefaultCharset _ -> false;
            case DdlClause.AddIndex _, DdlClause.DropIndex _, DdlClause.AddForeignKey _, DdlClause.DropConstraint _ ->
                false;
            case DdlClause.OtherTable _, DdlClause.Harmless _ -> false;
        };
    }

    /** One statement, with the tables as it found them and as it has left them. */
    private final class Logged {
        private final SchemaCatalog before;
        private final SchemaCatalog schema;
        private final QueryEvent event;
        private final RowEffects rowEffects;
        private final ColumnFilter columns;

        Logged(SchemaCatalog before, SchemaCatalog schema, QueryEvent event, RowEffects rowEffects) {
            this.before = before;
            this.schema = schema;
            this.event = event;
            this.rowEffects = rowEffects;
            this.columns = settings.selection().following(() -> schema).columns();
        }

        List<TableEffect> effectsOf(SqlStatement sql) {
            if (event.errorCode() != 0) {
                return List.of(new TableEffect.Unclear(captured(sql)
                        .map(table -> table.table().toLowerCase(Locale.ROOT))
                        .collect(Collectors.toSet())));
            }
            Stream<? extends TableEffect> effects = switch (sql) {
                case SqlStatement.Truncate _ -> captured(sql).map(this::shapeOf).map(TableEffect.Truncated::new);
                case SqlStatement.DropTables drop
                when drop.form() != SqlStatement.Form.TEMPORARY -> dropped(captured(sql));
                case SqlStatement.CreateTable create
                when create.ifTaken() == IfTaken.REPLACE ->
                    Stream.concat(dropped(captured(sql)), captured(sql).map(TableEffect.Created::new));
                case SqlStatement.CreateTable create
                when create.ifTaken() == IfTaken.FAIL -> captured(sql).map(TableEffect.Created::new);
                case SqlStatement.DropDatabase drop -> dropped(drop.name());
                case SqlStatement.CreateDatabase create
                when create.ifTaken() == IfTaken.REPLACE -> dropped(create.name());
                case SqlStatement.RenameTables rename -> renamed(rename.moves());
                case SqlStatement.AlterTable alter -> altered(alter);
                case SqlStatement.Unreadable unreadable -> Stream.of(new TableEffect.Unclear(unreadable.words()));
                default -> Stream.empty();
            };
            return effects.map(TableEffect.class::cast).toList();
        }

        Stream<TableName> captured(SqlStatement sql) {
            return sql.targets().stream().map(this::stored).filter(settings::captures);
        }

        private Stream<TableEffect> dropped(String database) {
            String name = schema.storedName(new TableName(database, "")).schema();
            return dropped(before.tableNames().stream()
                    .filter(table -> table.schema().equals(name) && settings.captures(table)));
        }

        private Stream<TableEffect> dropped(Stream<TableName> tables) {
            return Stream.of(new TableEffect.Dropped(tables.filter(before::hasTable)
                    .map(table -> new TableShape(
                            table, List.of(), List.of(), shapeIn(before, table).spaces()))
                    .toList()));
        }

        private Stream<TableEffect> renamed(List<SqlStatement.Move> moves) {
            var origins = new LinkedHashMap<TableName, TableName>();
            for (SqlStatement.Move move : moves) {
                TableName from = stored(move.from());
                origins.put(stored(move.to()), Objects.requireNonNullElse(origins.remove(from), from));
            }
            var net = new ArrayList<TableEffect.Move>();
            origins.forEach((to, from) -> {
                if (!to.equals(from) && (settings.captures(from) || settings.captures(to))) {
                    net.add(new TableEffect.Move(shapeIn(before, from), shapeOf(to), !columns.narrows(to)));
                }
            });
            return net.isEmpty() ? Stream.empty() : Stream.of(new TableEffect.Renamed(net));
        }

        private Stream<TableEffect> altered(SqlStatement.AlterTable alter) {
            boolean changesRows = alter.movesRows()
                    || (rowEffects.removesRows() && settings.selection().has(Kind.DELETES));
            boolean touchesColumns = alter.clauses().stream().anyMatch(StatementPlanner::touchesColumns);
            TableName old = stored(alter.table());
            TableName name = stored(alter.newName());
            var effects = new ArrayList<TableEffect>();
            if (!old.equals(name) && (changesRows || touchesColumns)) {
                return Stream.of(new TableEffect.Renamed(
                        List.of(new TableEffect.Move(shapeIn(before, old), shapeOf(name), false))));
            }
            renamed(List.of(new SqlStatement.Move(alter.table(), alter.newName())))
                    .forEach(effects::add);
            if (changesRows) {
                captured(alter)
                        .forEach(table -> effects.add(new TableEffect.Altered(
                                shapeIn(before, table), shapeOf(table), List.of(), true, true)));
            } else if (touchesColumns && settings.captures(name)) {
                effects.add(new TableEffect.Altered(
                        shapeIn(before, name),
                        shapeOf(name),
                        origins(name, alter.clauses()),
                        false,
                        (event.sqlMode() & STRICT_MODES) != 0));
            }
            return effects.stream();
        }

        private List<Origin> origins(TableName table, List<DdlClause> clauses) {
            if (!(schema.lookup(table) instanceof TableLookup.Known(TableDefinition definition))) {
                return List.of();
            }
            Predicate<String> delivered = columns.of(table);
            Predicate<String> unmasked = columns.shownAsTheyAre(table);
            return definition.columns().stream()
                    .filter(column -> delivered.test(column.name()))
                    .map(column -> originOf(column, clauses, unmasked.test(column.name())))
                    .toList();
        }

        private Origin originOf(ColumnDefinition column, List<DdlClause> clauses, boolean unmasked) {
            String name = column.name();
            var unknown = new Origin(null, null);
            for (DdlClause clause : clauses) {
                if (clause instanceof DdlClause.AddColumn add
                        && add.column().name().equalsIgnoreCase(name)) {
                    boolean dropped = clauses.stream()
                            .anyMatch(other -> other instanceof DdlClause.DropColumn drop
                                    && drop.name().equalsIgnoreCase(name));
                    DefaultValue fill = DefaultValue.of(Shapes.field(column), column.defaultValue())
                            .filter(_ -> unmasked && column.nullability() != Nullability.UNKNOWN)
                            .orElse(null);
                    return new Origin(add.conditional() && !dropped ? name : null, fill);
                }
                if (clause instanceof DdlClause.ChangeColumn change
                        && change.column().name().equalsIgnoreCase(name)) {
                    boolean known = !change.column().has(ColumnClause.Attribute.GENERATED) && unmasked;
                    return known ? new Origin(change.from(), null) : unknown;
                }
                if (clause instanceof DdlClause.RenameColumn rename
                        && rename.to().equalsIgnoreCase(name)) {
                    return unmasked ? new Origin(rename.from(), null) : unknown;
                }
            }
            return new Origin(name, null);
        }

        private TableShape shapeOf(TableName table) {
            return shapeIn(schema, table);
        }

        private TableShape shapeIn(SchemaCatalog catalog, TableName table) {
            Predicate<String> delivered =
                    settings.selection().following(() -> catalog).columns().of(table);
            return settings.captures(table)
                            && catalog.lookup(table) instanceof TableLookup.Known(TableDefinition definition)
                    ? orBare(table, () -> Shapes.of(definition, delivered, settings.rules()))
                    : bare(table);
        }

        private TableName stored(QualifiedName name) {
            return schema.storedName(new TableName(name.schema(), name.table()));
        }
    }
}
