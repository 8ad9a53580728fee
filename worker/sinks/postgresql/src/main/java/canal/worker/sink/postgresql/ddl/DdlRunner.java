package canal.worker.sink.postgresql.ddl;

import static java.util.stream.Collectors.toMap;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.mapping.TargetNames;
import canal.worker.sink.postgresql.rows.TableWriter;
import canal.worker.sink.postgresql.server.BookmarkRow;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.sink.postgresql.server.TargetTables;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;

/** Carries out plans, within a transaction that the caller commits. */
public final class DdlRunner {
    private static final String EMPTY_AND_COPY =
            "To go on, add a backfill of the table to spec.operations, and empty the table in the target. Or";

    private final TargetConnection target;
    private final TargetTables tables;
    private final Mapping mapping;
    private final BookmarkRow bookmark;

    public DdlRunner(TargetConnection target, TargetTables tables, Mapping mapping, BookmarkRow bookmark) {
        this.target = target;
        this.tables = tables;
        this.mapping = mapping;
        this.bookmark = bookmark;
    }

    /** @throws Problem if the statement cannot be followed, unless the user has skipped it */
    public void run(DdlPlan plan) {
        if (bookmark.isSkipped(plan.position())) {
            return;
        }
        for (Step step : plan.steps()) {
            try {
                run(step, plan);
            } catch (Refusal refusal) {
                String remedy = step instanceof Step.Alter ? EMPTY_AND_COPY : "Put that right in the target. Or";
                throw stop(plan, Reason.CHANGE_NOT_APPLIED, refusal.why(), remedy);
            }
            tables.forget();
        }
    }

    private void run(Step step, DdlPlan plan) {
        switch (step) {
            case Step.Stop stop -> {
                if (stop.unlessEmpty().isEmpty()) {
                    throw stop(plan, stop.reason(), stop.why(), "To go on,");
                }
                if (stop.unlessEmpty().stream().anyMatch(this::holdsRows)) {
                    throw stop(plan, stop.reason(), stop.why(), EMPTY_AND_COPY);
                }
            }
            case Step.Create create -> {
                QualifiedName name = nameOf(create.shape().source());
                if (create.fresh() && isLeftOver(name) && !suits(name, create.shape())) {
                    retire(name);
                }
                tables.findOrCreate(create.shape());
            }
            case Step.Empty empty -> empty(empty.table(), empty.refill(), plan);
            case Step.Drop drop -> {
                tables.filled().clear(nameOf(drop.table()));
                if (mapping.keepsDeleted()) {
                    empty(drop.table(), false, plan);
                }
                if (!mapping.softDeletes() && exists(nameOf(drop.table()))) {
                    target.execute("DROP TABLE " + Sql.name(nameOf(drop.table())));
                }
            }
            case Step.Rename rename -> rename(rename);
            case Step.Alter alter -> {
                if (!exists(nameOf(alter.after().source()))) {
                    tables.findOrCreate(alter.after());
                } else if (new TableAlterer(target, tables, mapping, alter).run()) {
                    bookmark.copies().add(alter.after().source());
                }
            }
        }
    }

    private void empty(TableName table, boolean refill, DdlPlan plan) {
        tables.filled().clear(nameOf(table));
        tables.find(nameOf(table))
                .ifPresent(
                        found -> new TableWriter(target, found, found.columns(), mapping).empty(refill, plan.micros()));
    }

    /** By way of spare names, since tables may trade theirs. */
    private void rename(Step.Rename rename) {
        Map<QualifiedName, QualifiedName> bySpareName = new LinkedHashMap<>();
        var histories = new HashSet<QualifiedName>();
        for (Step.Move move : rename.moves()) {
            histories.add(TargetNames.history(nameOf(move.to())));
            setAside(nameOf(move.from()), nameOf(move.to()), bySpareName);
            if (mapping.history()) {
                setAside(TargetNames.history(nameOf(move.from())), TargetNames.history(nameOf(move.to())), bySpareName);
            }
        }
        bySpareName.forEach((spare, to) -> {
            if (isLeftOver(to) || (mapping.history() && histories.contains(to) && exists(to))) {
                retire(to);
            }
            if (!spare.schema().equals(to.schema())) {
                TargetTables.createSchema(to.schema(), target);
                target.execute("ALTER TABLE %s SET SCHEMA %s".formatted(Sql.name(spare), Sql.name(to.schema())));
            }
            target.execute("ALTER TABLE %s RENAME TO %s"
                    .formatted(Sql.name(new QualifiedName(to.schema(), spare.table())), Sql.name(to.table())));
        });
        tables.filled()
                .follow(rename.moves().stream().collect(toMap(move -> nameOf(move.from()), move -> nameOf(move.to()))));
        bookmark.copies().follow(rename.moves().stream().collect(toMap(Step.Move::from, Step.Move::to)));
    }

    private void setAside(QualifiedName from, QualifiedName to, Map<QualifiedName, QualifiedName> bySpareName) {
        if (exists(from)) {
            String spare = TargetTables.unusedName("canal_renamed_");
            target.execute("ALTER TABLE %s RENAME TO %s".formatted(Sql.name(from), spare));
            bySpareName.put(new QualifiedName(from.schema(), spare), to);
        }
    }

    /** Whether it has rows, all of which are kept as deleted, as after the source has dropped the table. */
    private boolean isLeftOver(QualifiedName name) {
        return mapping.softDeletes()
                && TargetTable.read(name, target)
                        .flatMap(table -> table.column(TargetNames.DELETED_AT))
                        .isPresent()
                && target.holds(
                        "SELECT bool_and(%s IS NOT NULL) FROM %s".formatted(TargetNames.DELETED_AT, Sql.name(name)));
    }

    private boolean suits(QualifiedName name, TableShape shape) {
        TargetTable table = TargetTable.read(name, target).orElseThrow();
        return table.indexes().stream()
                        .filter(TargetTable.Index::primary)
                        .allMatch(index -> index.columns().equals(tables.keyOf(shape)))
                && shape.fields().stream()
                        .allMatch(field -> table.column(mapping.names().column(shape.source(), field.name()))
                                .filter(column ->
                                        column.type().equals(field.type().postgresql()))
                                .isPresent());
    }

    /** Gives what has outlived an earlier table another name, so that its rows stay and a new table can have this one. */
    private void retire(QualifiedName name) {
        int number = 1;
        while (exists(new QualifiedName(name.schema(), TargetNames.retired(name.table(), number)))) {
            number++;
        }
        target.execute("ALTER TABLE %s RENAME TO %s"
                .formatted(Sql.name(name), Sql.name(TargetNames.retired(name.table(), number))));
    }

    private boolean holdsRows(TableName table) {
        return exists(nameOf(table)) && target.holds("SELECT true FROM " + Sql.name(nameOf(table)) + " LIMIT 1");
    }

    private boolean exists(QualifiedName table) {
        return TargetTable.read(table, target).isPresent();
    }

    private QualifiedName nameOf(TableName table) {
        return mapping.names().table(table);
    }

    private Problem stop(DdlPlan plan, Reason reason, String why, String remedy) {
        return new Problem(
                        reason,
                        "%s cannot be followed in %s: %s. %s make the change there by hand, and then run: %s"
                                .formatted(plan.summary(), target, why, remedy, bookmark.howToSkip(plan.position())))
                .at(plan.position());
    }
}
