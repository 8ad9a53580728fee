package canal.worker.filter;

import canal.worker.row.RowOperation;
import canal.worker.row.TableRules;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The tables, columns and kinds of change that a destination delivers. */
public record ChangeSelection(TableFilter tables, ColumnFilter columns, Set<Kind> kinds) {
    public enum Kind {
        INSERTS,
        UPDATES,
        DELETES,
        TRANSACTION_MARKERS,
        TABLE_DDL,
        DATABASE_DDL,
        OTHER_DDL,
        STATEMENTS,
        /** All DML that was logged as a statement and touches a captured table, for a sink that must stop at it. */
        UNLOGGED_ROWS,
        /** The stream goes on past rows that changed with no row events. */
        ALLOW_UNLOGGED_ROWS,
        /** The stream goes on past a foreign key's action that the server does not log. */
        ALLOW_UNLOGGED_CASCADES,
        /** Rows come with the cascades that they set off, even those of a table that is not captured, for a sink that carries them out. */
        CASCADE_PLANS,
        /** A snapshot announces each table with its layout, so that a sink can create one of which it gets no row. */
        EMPTY_TABLES,

        /** Each change says where it comes from, and the marks of MySQL sinks are delivered as annotations. */
        PROVENANCE,
        GTID_FIELDS
    }

    public boolean has(Kind kind) {
        return kinds.contains(kind);
    }

    /**
     * The same selection, with column rules that follow renames in the catalog, and without the shadow tables of online
     * schema changes.
     */
    public ChangeSelection following(Supplier<SchemaCatalog> catalog) {
        return new ChangeSelection(
                tables.without(table -> catalog.get().isProvenShadow(table)), columns.following(catalog), kinds);
    }

    /** For a reader that only shows changes, and so has no reason to stop at those that the log lacks. */
    public ChangeSelection allowingUnlogged() {
        Set<Kind> all = EnumSet.of(Kind.ALLOW_UNLOGGED_ROWS, Kind.ALLOW_UNLOGGED_CASCADES);
        all.addAll(kinds);
        all.remove(Kind.CASCADE_PLANS);
        return new ChangeSelection(tables, columns, all);
    }

    /** For the table as it is now. */
    public TableRules rulesOf(TableName table) {
        return columns.rulesOf(table, this::accepts);
    }

    /** An update that enters or leaves a row filter is delivered as an insert or a delete, even if no update is. */
    public boolean mayDeliver(RowOperation operation, TableName table) {
        return accepts(operation)
                || (operation == RowOperation.UPDATE
                        && !columns.conditionsOn(table).isEmpty());
    }

    public boolean accepts(RowOperation operation) {
        return has(
                switch (operation) {
                    case INSERT -> Kind.INSERTS;
                    case UPDATE -> Kind.UPDATES;
                    case DELETE -> Kind.DELETES;
                });
    }

    public boolean accepts(LoggedStatement statement) {
        return switch (statement.kind()) {
            case CREATE_TABLE, ALTER_TABLE, DROP_TABLE, TRUNCATE, RENAME, CREATE_INDEX, DROP_INDEX ->
                has(Kind.TABLE_DDL) && touchesCaptured(statement);
            case DATABASE -> has(Kind.DATABASE_DDL) && touchesCaptured(statement);
            case MINOR_ALTER_TABLE, OTHER -> has(Kind.OTHER_DDL) && touchesCaptured(statement);
            case INSERT -> has(Kind.INSERTS) && acceptsDml(statement);
            case REPLACE -> has(Kind.OTHER_DDL) && has(Kind.INSERTS) && acceptsDml(statement);
            case UPDATE -> has(Kind.UPDATES) && acceptsDml(statement);
            case DELETE -> has(Kind.DELETES) && acceptsDml(statement);
            case ANNOTATION -> mayShowText(statement);
            case ACCOUNT -> false;
        };
    }

    private boolean acceptsDml(LoggedStatement statement) {
        return has(Kind.UNLOGGED_ROWS) ? touchesCaptured(statement) : mayShowText(statement);
    }

    /** A statement's text holds values, so it is shown only if all the tables that it writes are delivered whole. */
    public boolean mayShowText(LoggedStatement statement) {
        return has(Kind.STATEMENTS)
                && statement.kind() != LoggedStatement.Kind.ACCOUNT
                && subjects(statement).stream().allMatch(table -> tables.accepts(table) && !columns.narrows(table));
    }

    public boolean touchesCaptured(LoggedStatement statement) {
        return tables.acceptsAny(subjects(statement));
    }

    /** What filters are asked about: a statement's targets or, if it has none, its default database. */
    public static List<TableName> subjects(LoggedStatement statement) {
        return statement.targets().isEmpty() ? List.of(new TableName(statement.database(), "")) : statement.targets();
    }
}
