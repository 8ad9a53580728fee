package canal.worker.sink.postgresql.ddl;

import canal.api.ChangesSpec;
import canal.worker.binlog.QueryEvent;
import canal.worker.change.Change;
import canal.worker.filter.ChangeSelection;
import canal.worker.problem.Reason;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.RowEffects;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlParser;
import canal.worker.schema.sql.SqlStatement;
import canal.worker.schema.sql.TokenScanner;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.mapping.TargetNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Decides what one logged statement means for the target. */
public final class DdlPlanner {
    private final DdlPolicy policy;
    private final TargetNames names;
    private final SchemaCatalog before;
    private final SchemaCatalog after;
    private final List<Step> steps = new ArrayList<>();

    private DdlPlanner(DdlPolicy policy, TargetNames names, SchemaCatalog before, SchemaCatalog after) {
        this.policy = policy;
        this.names = names;
        this.before = before;
        this.after = after;
    }

    /** Empty if it means nothing. */
    public static Optional<DdlPlan> plan(Change.Sql change, DdlPolicy policy, TargetNames names) {
        QueryEvent event = change.event();
        String text = change.statement().sql();
        List<Step> steps = new ArrayList<>();
        String summary = "";
        if (change.refilled() != null) {
            TableShape shape = TableShape.of(change.refilled());
            if (event != null) {
                steps.add(new Step.Empty(shape.source(), true));
            }
            steps.add(new Step.Create(shape, false));
            summary = "The snapshot of " + shape.source();
            steps.removeIf(_ -> names.table(shape.source()).equals(policy.bookmarkTable()));
        } else if (event != null && change.before() != null && change.schema() != null) {
            var dialect = new SqlDialect(event.server(), event.sqlMode());
            // Several statements may stand for one cut-over, and the change has the tables as the last leaves them.
            SchemaCatalog after = event.isRestated() ? change.before().after(event) : change.schema();
            var planner = new DdlPlanner(policy, names, change.before(), after);
            planner.follow(event, text, dialect, change.origin().epochSeconds());
            steps = planner.steps;
            summary = '"' + TokenScanner.summary(text, dialect) + '"';
        }
        return steps.isEmpty()
                ? Optional.empty()
                : Optional.of(new DdlPlan(
                        change.origin().file() + ":" + change.origin().offset(),
                        summary,
                        TimeUnit.SECONDS.toMicros(change.origin().epochSeconds()),
                        steps));
    }

    private void follow(QueryEvent event, String text, SqlDialect dialect, long epochSeconds) {
        SqlStatement sql = SqlParser.parse(text, dialect, event.database());
        if (sql instanceof SqlStatement.Dml || TokenScanner.runsQuery(sql, text, dialect)) {
            rowsMissing(
                    "it was logged as a statement, so its rows are missing. Set binlog_format=ROW on the source and in every session",
                    List.of());
            return;
        }
        switch (sql) {
            case SqlStatement.CreateTable create -> create(create);
            case SqlStatement.AlterTable alter ->
                alter(alter, RowEffects.of(sql, text, dialect), new Fills(event, epochSeconds));
            case SqlStatement.RenameTables rename -> rename(rename.moves());
            case SqlStatement.Truncate truncate ->
                captured(truncate.targets()).forEach(table -> remove(new Step.Empty(table, false)));
            case SqlStatement.DropTables drop ->
                captured(drop.targets()).stream()
                        .filter(table -> drop.form() != SqlStatement.Form.TEMPORARY && !after.hasTable(table))
                        .forEach(this::drop);
            case SqlStatement.DropDatabase drop -> dropDatabase(drop.name());
            case SqlStatement.CreateDatabase create -> {
                if (create.ifTaken() == SqlStatement.IfTaken.REPLACE) {
                    dropDatabase(create.name());
                }
            }
            case SqlStatement.Unreadable _ -> stop("this release cannot tell which tables it changes", List.of());
            case SqlStatement.AlterDatabase _, SqlStatement.Dml _, SqlStatement.Account _, SqlStatement.Other _ -> {}
        }
        if (event.errorCode() != 0 && !steps.isEmpty()) {
            stop("it failed on the source with error " + event.errorCode() + ", perhaps halfway", List.of());
        }
    }

    private void create(SqlStatement.CreateTable create) {
        for (TableName table : captured(create.targets())) {
            if (create.ifTaken() == SqlStatement.IfTaken.REPLACE) {
                drop(table);
            }
            version(table, after)
                    .ifPresent(created -> steps.add(new Step.Create(
                            created.shape(),
                            create.ifTaken() != SqlStatement.IfTaken.KEEP || !before.hasTable(table))));
        }
    }

    private void alter(SqlStatement.AlterTable alter, RowEffects effects, Fills fills) {
        TableName table = stored(alter.table());
        TableName renamed = stored(alter.newName());
        if (alter.movesRows()) {
            rowsMissing("it moved rows with no row events", List.of());
            return;
        }
        if (effects.removesRows() && policy.changes().deletes() && captures(table)) {
            rowsMissing("it may have removed rows, and the log does not say which", List.of(table));
        }
        rename(List.of(new SqlStatement.Move(alter.table(), alter.newName())));
        if (!captures(table) || !captures(renamed) || (alter.ifExists() && !before.hasTable(table))) {
            return;
        }
        Optional<AlterPlanner.Version> old = version(table, before);
        Optional<AlterPlanner.Version> now = version(renamed, after);
        if (old.isPresent() && now.isPresent()) {
            Step.Alter step = new AlterPlanner(old.get(), now.get(), alter.clauses(), names, fills).plan();
            if (step.otherKey()
                    || !(step.dropped().isEmpty()
                            && step.renamed().isEmpty()
                            && step.changed().isEmpty()
                            && step.added().isEmpty())) {
                requireTableDdl(renamed);
                steps.add(step);
            }
        } else if (alter.clauses().stream().anyMatch(DdlPlanner::mayChangeColumns)) {
            // It is created again, as its next row has it.
            stop("the definition of " + table + " is not known", List.of(table));
            steps.add(new Step.Drop(renamed));
        }
    }

    private static boolean mayChangeColumns(DdlClause clause) {
        return switch (clause) {
            case DdlClause.Harmless _, DdlClause.AddIndex _, DdlClause.DropIndex _, DdlClause.OtherTable _ -> false;
            case DdlClause.AddForeignKey _, DdlClause.DropConstraint _, DdlClause.ChangeDefault _ -> false;
            case DdlClause.ChangeVisibility _, DdlClause.DefaultCharset _ -> false;
            default -> true;
        };
    }

    /** Only where each table starts and ends counts, since a swap may pass through a name that is not captured. */
    private void rename(List<SqlStatement.Move> moves) {
        var origins = new LinkedHashMap<TableName, TableName>();
        for (SqlStatement.Move move : moves) {
            TableName origin = origins.remove(stored(move.from()));
            origins.put(stored(move.to()), origin == null ? stored(move.from()) : origin);
        }
        var followed = new ArrayList<Step.Move>();
        origins.forEach((to, from) -> {
            if (captures(to) && !captures(from)) {
                rowsMissing("%s now has the rows of %s, which is not captured".formatted(to, from), List.of());
            } else if (captures(from) && !captures(to)) {
                drop(from);
            } else if (captures(from) && !names.table(from).equals(names.table(to))) {
                requireTableDdl(from);

                followed.add(new Step.Move(from, to));
            }
        });
        if (!followed.isEmpty()) {
            steps.add(new Step.Rename(followed));
        }
    }

    private void dropDatabase(String name) {
        String database = after.storedName(new TableName(name, "")).schema();
        for (TableName table : before.tableNames()) {
            if (table.schema().equals(database)
                    && captures(table)
                    && policy.changes().deletes()) {
                if (!policy.changes().databaseDdl()) {
                    stop("changes.databaseDdl is false", List.of(table));
                }
                drop(table);
            }
        }
    }

    private void drop(TableName table) {
        if (policy.changes().deletes()) {
            requireTableDdl(table);
        }
        remove(new Step.Drop(table));
    }

    private void remove(Step step) {
        if (policy.changes().deletes()) {
            steps.add(step);
        }
    }

    private void requireTableDdl(TableName table) {
        if (!policy.changes().tableDdl()) {
            stop("changes.tableDdl is false", List.of(table));
        }
    }

    private void rowsMissing(String why, List<TableName> unlessEmpty) {
        if (policy.changes().unloggedRows() == ChangesSpec.Unlogged.STOP) {
            steps.addFirst(new Step.Stop(Reason.ROWS_NOT_LOGGED, why, unlessEmpty));
        }
    }

    private void stop(String why, List<TableName> unlessEmpty) {
        steps.addFirst(new Step.Stop(Reason.CHANGE_NOT_APPLIED, why, unlessEmpty));
    }

    private Optional<AlterPlanner.Version> version(TableName table, SchemaCatalog catalog) {
        ChangeSelection rules = policy.selection().following(() -> catalog);
        return catalog.lookup(table) instanceof TableLookup.Known known
                ? Optional.of(new AlterPlanner.Version(known.definition(), rules))
                : Optional.empty();
    }

    private List<TableName> captured(List<QualifiedName> tables) {
        return tables.stream().map(this::stored).filter(this::captures).toList();
    }

    /** The source has a table of bookmarks if it is itself a sink's target. */
    private boolean captures(TableName table) {
        return policy.selection().tables().accepts(table)
                && !before.isProvenShadow(table)
                && !names.table(table).equals(policy.bookmarkTable());
    }

    private TableName stored(QualifiedName name) {
        return after.storedName(new TableName(name.schema(), name.table()));
    }
}
