package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import canal.worker.binlog.QueryEvent;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.ColumnClause;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.RowEffects;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlParser;
import canal.worker.schema.sql.SqlStatement;
import canal.worker.schema.sql.TokenScanner;
import canal.worker.sink.mysql.ApplyInstruction.BlockedStatement;
import canal.worker.sink.mysql.ApplyInstruction.Ddl;
import canal.worker.sink.shard.ShardJson;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what becomes of a logged statement: it is applied, it is left out, or it stops the stream. */
final class StatementPlanner {
    private static final Logger LOG = LoggerFactory.getLogger(StatementPlanner.class);

    private record LoggedDdl(
            ChangeOrigin origin,
            QueryEvent event,
            String text,
            SqlDialect dialect,
            SqlStatement sql,
            RowEffects effects) {
        String position() {
            return origin.file() + ":" + origin.offset();
        }

        String summary() {
            return TokenScanner.summary(text, dialect);
        }
    }

    private final MysqlSettings settings;

    StatementPlanner(MysqlSettings settings) {
        this.settings = settings;
    }

    /** What a merged table needs of a statement on one of its shards. */
    String clausesOf(Change.Sql change) {
        LoggedDdl logged = read(change, requireNonNull(change.event()));
        return ShardJson.write(AlterClauses.of(logged.text(), logged.dialect(), sessionOf(logged)));
    }

    void write(Change.Sql change, QueryEvent event, ByteWriter out) {
        LoggedDdl logged = read(change, event);
        SqlStatement sql = logged.sql();
        plan(logged)
                .ifPresent(planned -> ApplyInstruction.writeStatement(
                        new StatementOutliner(settings)
                                .outline(sql, event.server().mariaDb()),
                        planned,
                        out));
    }

    private static LoggedDdl read(Change.Sql change, QueryEvent event) {
        String text = change.statement().sql();
        var dialect = new SqlDialect(event.server(), event.sqlMode());
        SqlStatement sql = SqlParser.parse(text, dialect, event.database());
        return new LoggedDdl(change.origin(), event, text, dialect, sql, RowEffects.of(sql, text, dialect));
    }

    private Optional<ApplyInstruction> plan(LoggedDdl logged) {
        SqlStatement sql = logged.sql();
        if (sql instanceof SqlStatement.Dml || TokenScanner.runsQuery(sql, logged.text(), logged.dialect())) {
            String tables = sql.targets().isEmpty() ? "" : " to " + SqlText.shown(sql.targets());
            return rowsMissing(
                    logged,
                    "A change%s was logged as a statement, so its rows are missing. Set binlog_format=ROW on the source and in every session."
                            .formatted(tables),
                    List.of());
        }
        if (sql instanceof SqlStatement.AlterTable alter) {
            // A tablespace is a file of the source's. Without the IMPORT that follows, a DISCARD destroys the table.
            if (alter.clauses().contains(DdlClause.Harmless.DISCARD_TABLESPACE)
                    || logged.effects().isMaintenance()) {
                return Optional.empty();
            }
            if (alter.clauses().contains(DdlClause.Harmless.IMPORT_TABLESPACE)
                    || (alter.movesRows() && !settings.tableDdl())) {
                return rowsMissing(
                        logged, "\"%s\" changed rows with no row events.".formatted(logged.summary()), List.of());
            }
        }
        if (!concernsTarget(sql)) {
            return Optional.empty();
        }
        boolean applied = isAboutDatabase(sql)
                ? settings.databaseDdl()
                : settings.tableDdl() || (sql instanceof SqlStatement.Truncate && settings.deletes());
        return applied ? Optional.of(refusal(logged).orElseGet(() -> applying(logged))) : skipping(logged);
    }

    private ApplyInstruction applying(LoggedDdl logged) {
        Ddl ddl = ddl(logged);
        // A tool fills its copy of the table row by row, at times and in an order that the log does not tell.
        if (fillsWithUnloggedValues(logged, !logged.event().isRestated()) && !settings.allowUnloggedRows()) {
            return new BlockedStatement(
                    logged.position(), Reason.ROWS_NOT_LOGGED, unloggedValues(logged), ddl.subjects(), ddl);
        }
        return ddl;
    }

    /** DDL may be skipped only if the target's rows still match the source's without it. */
    private Optional<ApplyInstruction> skipping(LoggedDdl logged) {
        LOG.info("Not applying the DDL at {}: {}", logged.position(), logged.summary());
        SqlStatement sql = logged.sql();
        String why = "\"%s\" changes which rows a table holds, and this destination does not apply such DDL."
                .formatted(logged.summary());
        List<SqlStatement.Move> moves = movesOf(sql);
        if (moves.stream().anyMatch(move -> !settings.captures(move.from()) && !isPassedOn(move, moves))) {
            return rowsMissing(logged, why, List.of());
        }
        if (!moves.isEmpty()) {
            return rowsMissing(
                    logged,
                    why,
                    targets(moves.stream().map(SqlStatement.Move::from).toList()));
        }
        if (sql instanceof SqlStatement.Unreadable) {
            return rowsMissing(
                    logged,
                    "This release cannot tell what \"%s\" does to rows.".formatted(logged.summary()),
                    List.of());
        }
        if (removesRows(logged) && settings.deletes()) {
            return rowsMissing(
                    logged,
                    why,
                    sql instanceof SqlStatement.DropDatabase(String name)
                            ? settings.renames().targetsOf(name)
                            : targets(sql.targets()));
        }
        return fillsWithUnloggedValues(logged, false)
                ? rowsMissing(logged, unloggedValues(logged), targets(sql.targets()))
                : Optional.empty();
    }

    /** @param repeated whether the target runs the same statement, with the source's clock and steps */
    private static boolean fillsWithUnloggedValues(LoggedDdl logged, boolean repeated) {
        boolean numbers = logged.sql() instanceof SqlStatement.AlterTable alter
                && alter.clauses().stream()
                        .anyMatch(clause -> clause instanceof DdlClause.AddColumn add
                                && add.column().has(ColumnClause.Attribute.AUTO_INCREMENT));
        return logged.effects().fillsUnrepeatably()
                || (!repeated && (numbers || logged.effects().fillsFromClock()));
    }

    private static String unloggedValues(LoggedDdl logged) {
        return "\"%s\" filled rows with values that the log lacks, so %s needs a backfill in spec.operations once the stream has passed it."
                .formatted(
                        logged.summary(), SqlText.shown(logged.sql().targets().getLast()));
    }

    private static boolean removesRows(LoggedDdl logged) {
        return switch (logged.sql()) {
            case SqlStatement.Truncate _, SqlStatement.DropDatabase _ -> true;
            case SqlStatement.DropTables drop -> drop.form() == SqlStatement.Form.TABLE;
            case SqlStatement.CreateTable create -> create.ifTaken() == SqlStatement.IfTaken.REPLACE;
            case SqlStatement.CreateDatabase create -> create.ifTaken() == SqlStatement.IfTaken.REPLACE;
            default -> logged.effects().removesRows();
        };
    }

    /** The renames that take rows out of a table of the target's, or into one. */
    private List<SqlStatement.Move> movesOf(SqlStatement sql) {
        List<SqlStatement.Move> moves = switch (sql) {
            case SqlStatement.RenameTables rename -> rename.moves();
            case SqlStatement.AlterTable alter -> List.of(new SqlStatement.Move(alter.table(), alter.newName()));
            default -> List.of();
        };
        return moves.stream()
                .filter(move -> settings.captures(move.from()) || settings.captures(move.to()))
                .filter(move -> !target(move.from()).equals(target(move.to())))
                .toList();
    }

    /** Whether it moves on from a name that the same statement has given to a captured table. */
    private static boolean isPassedOn(SqlStatement.Move move, List<SqlStatement.Move> moves) {
        return moves.subList(0, moves.indexOf(move)).stream()
                .anyMatch(earlier -> earlier.to().equals(move.from()));
    }

    private Optional<ApplyInstruction> rowsMissing(LoggedDdl logged, String why, List<QualifiedName> affectedTables) {
        return settings.allowUnloggedRows()
                ? Optional.empty()
                : Optional.of(
                        new BlockedStatement(logged.position(), Reason.ROWS_NOT_LOGGED, why, affectedTables, null));
    }

    /** Triggers and events would repeat what the log holds already, and views and routines hold no rows. */
    private boolean concernsTarget(SqlStatement sql) {
        return switch (sql) {
            case SqlStatement.CreateTable create -> !settings.isOwn(target(create.table()));
            case SqlStatement.CreateDatabase create -> !holdsBookmarks(create.name());
            case SqlStatement.AlterDatabase _, SqlStatement.DropDatabase _, SqlStatement.DropTables _ -> true;
            case SqlStatement.AlterTable _,
                    SqlStatement.RenameTables _,
                    SqlStatement.Truncate _,
                    SqlStatement.Unreadable _ -> true;
            case SqlStatement.Dml _, SqlStatement.Account _, SqlStatement.Other _ -> false;
        };
    }

    private Optional<ApplyInstruction> refusal(LoggedDdl logged) {
        SqlStatement sql = logged.sql();
        List<QualifiedName> strangers =
                sql.targets().stream().filter(name -> !settings.captures(name)).toList();
        String why;
        if (sql instanceof SqlStatement.Unreadable || TokenScanner.setsOwnMode(logged.text(), logged.dialect())) {
            why = "this release cannot tell which tables it names";
        } else if (logged.event().errorCode() != 0) {
            why = "it failed on the source with error " + logged.event().errorCode() + ", perhaps halfway";
        } else if (logged.event().threadSpecific()
                && sql instanceof SqlStatement.CreateTable create
                && create.like() != null) {
            why = "it may copy a temporary table";
        } else if (logged.text().contains("\uFFFD")) {
            why = "it holds bytes that are not text";
        } else if (!strangers.isEmpty() && !(sql instanceof SqlStatement.DropTables)) {
            why = "it also changes " + SqlText.shown(strangers) + ", which is not captured";
        } else if (sql instanceof SqlStatement.DropDatabase drop && holdsMore(drop.name())) {
            why = "the target's schema holds more than that database's tables";
        } else {
            return Optional.empty();
        }
        return Optional.of(new BlockedStatement(
                logged.position(),
                Reason.CHANGE_NOT_APPLIED,
                "\"%s\" cannot be applied, because %s.".formatted(logged.summary(), why),
                List.of(),
                null));
    }

    private boolean holdsMore(String database) {
        return settings.renames().sharesTarget(database) || holdsBookmarks(database);
    }

    private boolean holdsBookmarks(String database) {
        return target(new QualifiedName(database, ""))
                .schema()
                .equals(settings.bookmarkTable().schema());
    }

    private Ddl ddl(LoggedDdl logged) {
        QueryEvent event = logged.event();
        List<QualifiedName> subjects = targets(logged.sql().targets());
        // One DROP may name tables that are not captured, and the target's tables of those names must stay.
        String sql = logged.sql() instanceof SqlStatement.DropTables
                ? subjects.stream().map(DdlRewriter::quoted).collect(joining(", ", "DROP TABLE IF EXISTS ", ""))
                : DdlRewriter.rewrite(logged.text(), logged.dialect(), event.database(), this::target);
        // TRUNCATE needs the DROP privilege, which an account that applies no other DDL should not have to hold.
        String ifDenied = logged.sql() instanceof SqlStatement.Truncate
                ? "DELETE FROM " + DdlRewriter.quoted(subjects.getFirst())
                : "";
        return new Ddl(logged.position(), sql, ifDenied, subjects, swaps(logged.sql()), sessionOf(logged));
    }

    private DdlSession sessionOf(LoggedDdl logged) {
        return DdlSession.of(logged.event(), logged.origin().epochSeconds(), settings.renames(), zoneNeed(logged));
    }

    private static TimeZoneResolver.Need zoneNeed(LoggedDdl logged) {
        Set<String> operands = logged.effects().operands();
        var toTimestamp = new HashSet<>(operands);
        var fromTimestamp = new HashSet<>(operands);
        for (DdlClause clause :
                logged.sql() instanceof SqlStatement.AlterTable alter ? alter.clauses() : List.<DdlClause>of()) {
            if (clause instanceof DdlClause.ChangeColumn change) {
                (change.column().type().name().equals("timestamp") ? toTimestamp : fromTimestamp)
                        .add(change.from().toLowerCase(Locale.ROOT));
            }
        }
        QueryEvent.Session session = logged.event().session();
        return new TimeZoneResolver.Need(
                session.timeZone(),
                session.systemZone(),
                logged.origin().epochSeconds(),
                logged.effects().fillsFromClock(),
                operands.contains("from_unixtime"),
                toTimestamp,
                fromTimestamp);
    }

    private static boolean swaps(SqlStatement sql) {
        if (sql instanceof SqlStatement.RenameTables rename) {
            // Any other set of moves frees a name or takes one.
            return rename.moves().stream()
                    .map(SqlStatement.Move::from)
                    .collect(toSet())
                    .equals(rename.moves().stream().map(SqlStatement.Move::to).collect(toSet()));
        }
        return sql instanceof SqlStatement.AlterTable alter
                && alter.clauses().stream()
                        .anyMatch(clause -> clause instanceof DdlClause.OtherTable other
                                && other.role() == DdlClause.Role.EXCHANGED);
    }

    private static boolean isAboutDatabase(SqlStatement sql) {
        return sql instanceof SqlStatement.CreateDatabase
                || sql instanceof SqlStatement.AlterDatabase
                || sql instanceof SqlStatement.DropDatabase;
    }

    /** The target's names for those that are captured. */
    private List<QualifiedName> targets(List<QualifiedName> names) {
        return names.stream().filter(settings::captures).map(this::target).toList();
    }

    private QualifiedName target(QualifiedName name) {
        return settings.renames().apply(name);
    }
}
