package canal.worker.sink.opensearch;

import static canal.worker.sink.opensearch.Alteration.folded;

import canal.worker.binlog.QueryEvent;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.ColumnFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.TableLayout;
import canal.worker.row.TableMap;
import canal.worker.rules.Mask;
import canal.worker.rules.RuleEncoder;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.ColumnClause;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.DefaultClause;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.RowEffects;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlParser;
import canal.worker.schema.sql.SqlStatement;
import canal.worker.schema.sql.TokenScanner;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out what a statement does to the rows of captured tables. It belongs to one encoder. */
final class DdlPlanner {
    private static final long STRICT_MODES = 0b11L << 21;
    private static final Pattern LOCAL_TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d)?");

    private final ChangeSelection selection;

    DdlPlanner(ChangeSelection selection) {
        this.selection = selection;
    }

    Optional<Instruction.Ddl> plan(Change.Sql change) {
        QueryEvent event = change.event();
        String position = change.origin().file() + ":" + change.origin().offset();
        TableLayout refilled = change.refilled();
        if (event == null) {
            return Optional.ofNullable(refilled)
                    .map(empty -> new Instruction.Ddl(
                            position, "", List.of(), List.of(), List.of(), List.of(), List.of(Shape.of(empty))));
        }
        String text = change.statement().sql();
        var dialect = new SqlDialect(event.server(), event.sqlMode());
        var ddl = new Instruction.Ddl(
                position,
                TokenScanner.summary(text, dialect),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>());
        SchemaCatalog catalog = change.schema();
        if (refilled != null) {
            ddl.emptied().add(refilled.name());
            ddl.created().add(Shape.of(refilled));
        } else if (catalog != null) {
            SqlStatement sql = SqlParser.parse(text, dialect, event.database());
            new Statement(change, event, catalog, ddl).plan(sql, RowEffects.of(sql, text, dialect));
        }
        return Optional.of(ddl)
                .filter(_ -> Stream.of(ddl.emptied(), ddl.dropped(), ddl.thinned(), ddl.moves(), ddl.created())
                        .anyMatch(tables -> !tables.isEmpty()));
    }

    private final class Statement {
        private final Change.Sql change;
        private final QueryEvent event;
        private final SchemaCatalog catalog;
        private final Instruction.Ddl ddl;

        Statement(Change.Sql change, QueryEvent event, SchemaCatalog catalog, Instruction.Ddl ddl) {
            this.change = change;
            this.event = event;
            this.catalog = catalog;
            this.ddl = ddl;
        }

        void plan(SqlStatement sql, RowEffects effects) {
            switch (sql) {
                case SqlStatement.Truncate _ -> remove(sql, ddl.emptied());
                case SqlStatement.DropDatabase _ -> remove(sql, ddl.dropped());
                case SqlStatement.DropTables drop
                when drop.form() != SqlStatement.Form.TEMPORARY -> remove(sql, ddl.dropped());
                case SqlStatement.CreateTable create
                when create.form() == SqlStatement.Form.TABLE -> {
                    if (create.ifTaken() == SqlStatement.IfTaken.REPLACE) {
                        remove(sql, ddl.dropped());
                    }
                    TableName table = stored(create.table());
                    if (captures(table)
                            && !catalog.isShadow(table)
                            && catalog.lookup(table) instanceof TableLookup.Known(TableDefinition definition)) {
                        ddl.created().add(delivered(definition));
                    }
                }
                case SqlStatement.CreateDatabase create
                when create.ifTaken() == SqlStatement.IfTaken.REPLACE -> remove(sql, ddl.dropped());
                case SqlStatement.RenameTables rename -> rename(rename.moves());
                case SqlStatement.AlterTable alter -> {
                    if (effects.removesRows() && !selection.has(Kind.ALLOW_UNLOGGED_ROWS)) {
                        remove(sql, ddl.thinned());
                    }
                    move(stored(alter.table()), stored(alter.newName()), alter.clauses());
                }
                case SqlStatement.Unreadable _ ->
                    stopUnlessAllowed("This release cannot tell what \"%s\" does to rows.".formatted(ddl.summary()));
                default -> {}
            }
        }

        private void remove(SqlStatement sql, List<TableName> into) {
            if (selection.has(Kind.DELETES)) {
                sql.targets().stream()
                        .map(this::stored)
                        .filter(table -> table.table().isEmpty() || captures(table))
                        .forEach(into::add);
            }
        }

        /** Only where each table ends up counts, so that a swap through a third name is one step. */
        private void rename(List<SqlStatement.Move> moves) {
            var origins = new LinkedHashMap<TableName, TableName>();
            for (SqlStatement.Move move : moves) {
                TableName from = stored(move.from());
                origins.put(stored(move.to()), Objects.requireNonNullElse(origins.remove(from), from));
            }
            origins.forEach((to, from) -> {
                // With IF EXISTS, there may have been nothing to move.
                if (catalog.hasTable(to) || !captures(to)) {
                    move(from, to, List.of());
                }
            });
        }

        private void move(TableName from, TableName to, List<DdlClause> clauses) {
            if (!captures(to)) {
                if (captures(from) && selection.has(Kind.DELETES)) {
                    ddl.dropped().add(from);
                }
            } else if (!captures(from) || isFilteredAnew(from, to)) {
                stopUnlessAllowed("\"%s\" gives %s rows that the stream has not delivered as they now are."
                        .formatted(ddl.summary(), to));
                Stream.of(from, to).filter(this::captures).forEach(ddl.dropped()::add);
            } else if (catalog.lookup(to) instanceof TableLookup.Known(TableDefinition definition)) {
                TableLayout whole =
                        TableLayout.bind(TableMap.describing(definition, event.server()), definition, _ -> true);
                ddl.moves().add(new Instruction.Move(from, delivered(definition), alteration(from, whole, clauses)));
            } else if (!selection.has(Kind.ALLOW_UNLOGGED_ROWS)
                    && (!from.equals(to) || !clauses.stream().allMatch(DdlClause.Harmless.class::isInstance))) {
                ddl.thinned().add(from);
            }
        }

        private Shape delivered(TableDefinition table) {
            TableLayout layout = TableLayout.bind(
                    TableMap.describing(table, event.server()),
                    table,
                    selection.following(() -> catalog).rulesOf(table.name()));
            // The stage that applies masks is the one that knows what they leave of a layout.
            var shape = new AtomicReference<Shape>();
            new RuleEncoder((ruled, _, _) -> {
                        shape.set(Shape.of(Objects.requireNonNull(((Change.Sql) ruled).refilled())));
                        return 0;
                    })
                    .encode(new Change.Sql(change.origin(), change.statement(), event, layout), 0, new ByteWriter());
            return Objects.requireNonNull(shape.get());
        }

        private Alteration alteration(TableName from, TableLayout whole, List<DdlClause> clauses) {
            var alteration = new Alteration(
                    new TreeMap<>(),
                    new TreeSet<>(),
                    new TreeSet<>(),
                    new TreeSet<>(),
                    new TreeSet<>(),
                    new TreeSet<>(),
                    new TreeMap<>(),
                    new TreeMap<>(),
                    new TreeSet<>(),
                    new TreeSet<>(),
                    (event.sqlMode() & STRICT_MODES) == 0,
                    event.session().timeZone(),
                    change.origin().epochSeconds() * 1_000_000 + event.session().microseconds());
            clauses.forEach(clause -> note(clause, alteration));
            ColumnFilter rules = selection.following(() -> catalog).columns();
            for (Column column : whole.columns()) {
                String name = folded(column.name());
                if (!column.nullable()) {
                    alteration.required().add(name);
                }
                if (rules.shownAsTheyAre(whole.name()).test(name)) {
                    if (alteration.added().contains(name)) {
                        fill(column, alteration);
                    }
                } else {
                    conceal(column, from, whole.name(), alteration);
                }
            }
            return alteration;
        }

        private void note(DdlClause clause, Alteration alteration) {
            switch (clause) {
                case DdlClause.AddColumn add -> {
                    String name = folded(add.column().name());
                    alteration.added().add(name);
                    if (add.conditional()) {
                        alteration.ifMissing().add(name);
                    }
                    DefaultClause value = add.column().defaultValue();
                    if (value != null
                            && add.column().type().name().equals("timestamp")
                            && LOCAL_TIME.matcher(value.text()).matches()) {
                        alteration.localTimes().put(name, value.text());
                    }
                }
                case DdlClause.ChangeColumn changed -> {
                    String name = folded(changed.column().name());
                    alteration.renamed().put(name, folded(changed.from()));
                    alteration.restated().add(name);
                    if (changed.column().has(ColumnClause.Attribute.GENERATED)) {
                        alteration.opaque().add(name);
                    }
                }
                case DdlClause.DropColumn drop -> alteration.dropped().add(folded(drop.name()));
                case DdlClause.RenameColumn rename ->
                    alteration.renamed().put(folded(rename.to()), folded(rename.from()));
                default -> {}
            }
        }

        private void fill(Column column, Alteration alteration) {
            String name = folded(column.name());
            ColumnDefaults.of(column).ifPresent(value -> alteration.values().put(name, value));
            // A tool fills its copy of the table row by row, at times that the log does not tell.
            if (column.defaultValue().kind() == ColumnDefault.Kind.CURRENT_TIMESTAMP && !event.isRestated()) {
                alteration.clocks().add(name);
            }
        }

        /** No mask is applied here, so a masked column may only keep what it has, or be filled with NULL. */
        private void conceal(Column column, TableName from, TableName to, Alteration alteration) {
            String name = folded(column.name());
            alteration.localTimes().remove(name);
            if (alteration.added().contains(name)) {
                ColumnDefaults.of(column)
                        .filter(Json.NULL::equals)
                        .ifPresent(value -> alteration.values().put(name, value));
                return;
            }
            Optional<Mask> mask = selection.columns().masksOf(to).apply(name);
            String origin = alteration.renamed().getOrDefault(name, name);
            if (mask.isPresent()
                    && !mask.equals(selection.columns().masksOf(from).apply(origin))) {
                alteration.opaque().add(name);
            }
        }

        private boolean isFilteredAnew(TableName from, TableName to) {
            ColumnFilter rules = selection.columns();
            return !rules.conditionsOn(from).containsAll(rules.conditionsOn(to));
        }

        private void stopUnlessAllowed(String why) {
            if (!selection.has(Kind.ALLOW_UNLOGGED_ROWS)) {
                throw new Problem(
                        Reason.ROWS_NOT_LOGGED,
                        why
                                + " Delete the indexes of the tables that it changes, pass over it with skipTransaction in spec.operations, and backfill them.");
            }
        }

        private boolean captures(TableName table) {
            return selection.tables().accepts(table);
        }

        private TableName stored(QualifiedName name) {
            return catalog.storedName(new TableName(name.schema(), name.table()));
        }
    }
}
