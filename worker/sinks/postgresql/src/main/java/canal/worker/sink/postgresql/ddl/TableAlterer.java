package canal.worker.sink.postgresql.ddl;

import canal.api.PostgresqlSpec.ZeroDates;
import canal.worker.row.DataType;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.Nullability;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.mapping.DefaultValues;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.SourceType;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.mapping.TargetNames;
import canal.worker.sink.postgresql.mapping.ValueFitter;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.sink.postgresql.server.TargetTables;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries out one ALTER in a table and its history. What the user has done already is left as it is. */
final class TableAlterer {
    private final TargetConnection target;
    private final TargetTables tables;
    private final Mapping mapping;
    private final Step.Alter alter;
    private final QualifiedName name;

    TableAlterer(TargetConnection target, TargetTables tables, Mapping mapping, Step.Alter alter) {
        this.target = target;
        this.tables = tables;
        this.mapping = mapping;
        this.alter = alter;
        this.name = mapping.names().table(alter.after().source());
    }

    /** Returns whether the table must be copied again, because the log does not say what a column holds. */
    boolean run() {
        if (alter.otherKey()) {
            dropOwnKey();
        }
        for (String dropped : alter.dropped()) {
            table().column(dropped).ifPresent(column -> alter("DROP " + column.quoted()));
            // The history keeps the values, and the name is free for a new column.
            history().ifPresent(history -> history.column(dropped).ifPresent(old -> tables.retire(history, old)));
        }
        rename(table());
        history().ifPresent(this::rename);
        var unfilled = new ArrayList<String>();
        alter.changed().forEach((column, change) -> {
            if (change.recomputes() && recompute(table().require(column), change)) {
                unfilled.add(column);
            } else {
                change(column, change);
            }
        });
        for (Step.Added added : alter.added()) {
            add(added);
            if (added.fill() == null) {
                unfilled.add(added.name());
            }
        }
        boolean copy = !unfilled.isEmpty() && holds("true");
        if (copy && tables.keyOf(alter.after()).stream().anyMatch(unfilled::contains)) {

            // No copied row could be matched with these.
            target.execute("DELETE FROM " + Sql.name(name));
        }
        if (alter.otherKey() && table().indexes().stream().noneMatch(TargetTable.Index::primary)) {
            tables.addKey(table(), alter.after());
        }
        return copy;
    }

    private void dropOwnKey() {
        for (TargetTable.Index index : table().indexes()) {
            if (index.name().startsWith(TargetTables.OWN_KEY) && index.primary()) {
                alter("DROP CONSTRAINT " + Sql.name(index.name()));
                index.columns().forEach(column -> alter("ALTER " + Sql.name(column) + " DROP NOT NULL"));
            } else if (index.name().startsWith(TargetTables.OWN_KEY)) {
                target.execute("DROP INDEX " + Sql.name(new QualifiedName(name.schema(), index.name())));
            }
        }
    }

    /** By way of spare names, since columns may trade theirs. */
    private void rename(TargetTable table) {
        Map<String, String> bySpareName = new LinkedHashMap<>();
        alter.renamed()
                .forEach((from, to) -> table.column(from).ifPresent(column -> {
                    String spare = TargetTables.unusedName("canal_renamed_");
                    target.execute("ALTER TABLE %s RENAME %s TO %s".formatted(table.quoted(), column.quoted(), spare));
                    bySpareName.put(spare, to);
                }));
        bySpareName.forEach((spare, to) ->
                target.execute("ALTER TABLE %s RENAME %s TO %s".formatted(table.quoted(), spare, Sql.name(to))));
    }

    /** Empties a generated column that may have another expression, unless that would take what is not the sink's. */
    private boolean recompute(TargetColumn column, ColumnChange change) {
        boolean possible = !column.generated()
                && !column.notNull()
                && column.type().equals(change.from().postgresql());
        if (possible) {
            alter("ALTER %s TYPE %s USING NULL"
                    .formatted(column.quoted(), change.to().postgresql()));
        }
        return possible;
    }

    private void change(String columnName, ColumnChange change) {
        TargetColumn column = table().require(columnName);
        ColumnChange.Effect effect = change.effectOn(column.quoted());
        boolean sameValues = effect.value().equals(column.quoted());
        String type = change.to().postgresql();
        // A type of the user's choosing stays. A value that no longer fits it is refused when it comes.
        boolean mapped = column.type().equals(change.from().postgresql());
        if (column.generated()) {
            return;
        }
        if (!(sameValues && effect.isCertain()) && holds(unknownRows(column, change, effect, mapped))) {
            throw Refusal.ofTable("the source may have changed values of %s in a way that PostgreSQL cannot repeat"
                    .formatted(column.name()));
        }
        if (mapped && !(sameValues && type.equals(column.type()))) {
            alter("ALTER %s TYPE %s USING %s".formatted(column.quoted(), type, effect.value()));
            if (sameValues && effect.isCertain()) {
                history()
                        .filter(history -> history.column(column.name())
                                .filter(kept -> kept.type().equals(column.type()))
                                .isPresent())
                        .ifPresent(history -> target.execute(
                                "ALTER TABLE %s ALTER %s TYPE %s".formatted(history.quoted(), column.quoted(), type)));
            }
        }
        if (change.forbidsNull()) {
            replaceNulls(table().require(columnName), change);
        } else if (column.notNull()
                && change.before().nullability() == Nullability.NOT_NULL
                && change.after().nullability() == Nullability.NULLABLE) {
            alter("ALTER " + column.quoted() + " DROP NOT NULL");
        }
    }

    /** A mask's values may not be converted, and a condition suits only the sink's own type. */
    private String unknownRows(TargetColumn column, ColumnChange change, ColumnChange.Effect effect, boolean mapped) {
        boolean sameValues = effect.value().equals(column.quoted());
        boolean comparable =
                mapped || (column.isText() && change.from().postgresql().matches("text|character.*"));
        boolean judged = sameValues ? comparable : mapped && !change.masked();
        return change.recomputes()
                ? "true"
                : "%s IS NOT NULL AND (%s)".formatted(column.quoted(), judged ? effect.unknown() : "true");
    }

    private void replaceNulls(TargetColumn column, ColumnChange change) {
        boolean fromZero = change.to().family() == SourceType.Family.DATE
                && mapping.values().zeroDates() == ZeroDates.SET_NULL;
        boolean computed = change.to().type() == DataType.TIMESTAMP
                || change.after().defaultValue().kind() == ColumnDefault.Kind.AUTO_INCREMENT;
        if ((fromZero && !computed) || !holds(column.quoted() + " IS NULL")) {
            return;
        }
        DefaultValues.Value zero = DefaultValues.implicit(change.after().type())
                .filter(_ -> !computed && !change.masked())
                .filter(_ -> change.to().family() != SourceType.Family.LABELS)
                .orElseThrow(
                        () -> Refusal.ofTable("the log does not say what has become of each NULL in " + column.name()));
        fillNulls(column, fitted(zero, change.to(), column));
    }

    private void add(Step.Added added) {
        Optional<TargetColumn> present = table().column(added.name());
        String type = added.type().postgresql();
        String quoted = Sql.name(added.name());
        if (present.isEmpty()) {
            String fill = fitted(added.fill(), added.type(), TargetColumn.mapped(added.name(), added.type()));
            // With a default, PostgreSQL fills the rows without rewriting them.
            alter("ADD %s %s DEFAULT %s".formatted(quoted, type, Sql.literal(fill)));
            alter("ALTER %s DROP DEFAULT".formatted(quoted));
        } else if (added.fill() != null && !present.get().generated()) {
            String fill = Sql.literal(fitted(added.fill(), added.type(), present.get()));
            target.execute("UPDATE %s SET %s = %s WHERE %2$s::text IS DISTINCT FROM %3$s::%s::text"
                    .formatted(
                            Sql.name(name),
                            present.get().quoted(),
                            fill,
                            present.get().type()));
        }
    }

    private void fillNulls(TargetColumn column, @Nullable String value) {
        target.execute("UPDATE %s SET %s = %s WHERE %2$s IS NULL"
                .formatted(Sql.name(name), column.quoted(), Sql.literal(value)));
    }

    private @Nullable String fitted(DefaultValues.@Nullable Value value, SourceType type, TargetColumn column) {
        String text = value == null ? null : value.text();
        return text == null || !holds("true")
                ? null
                : new ValueFitter(type, column, Sql.shown(name), mapping.values()).fit(text);
    }

    private boolean holds(String condition) {
        return target.holds("SELECT true FROM %s altered WHERE %s LIMIT 1".formatted(Sql.name(name), condition));
    }

    private void alter(String clause) {
        target.execute("ALTER TABLE " + Sql.name(name) + " " + clause);
    }

    private TargetTable table() {
        return TargetTable.read(name, target).orElseThrow();
    }

    private Optional<TargetTable> history() {
        return mapping.history() ? TargetTable.read(TargetNames.history(name), target) : Optional.empty();
    }
}
