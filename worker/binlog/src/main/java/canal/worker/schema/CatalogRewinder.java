package canal.worker.schema;

import canal.worker.binlog.QueryEvent;
import canal.worker.schema.CatalogEntry.Lost;
import canal.worker.schema.CatalogEntry.Table;
import canal.worker.schema.sql.ColumnClause.Attribute;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.SqlStatement;
import java.util.ArrayList;
import java.util.List;

/**
 * Works out the schema at an earlier position, from the schema that was read from the server and the DDL that was
 * logged in between.
 *
 * <p>The read was not atomic, so it may or may not show any one of them. Each is therefore undone only in a way that is
 * right in both cases, and a table for which that is impossible becomes unknown.
 */
final class CatalogRewinder {
    private final CatalogDraft draft;
    private final CatalogDraft temporaryTables;
    private final List<SqlStatement> lasting = new ArrayList<>();

    CatalogRewinder(CatalogDraft draft) {
        this.draft = draft;
        this.temporaryTables = new CatalogDraft(draft.settings(), CatalogEntries.NONE);
    }

    /** @param statements in the order of the log */
    void undoAll(List<QueryEvent> statements) {
        statements.forEach(event -> undo(ParsedStatement.read(event)));
        lasting.reversed().forEach(new ForeignKeyTracker(draft)::undo);
    }

    private void undo(ParsedStatement logged) {
        SqlStatement sql = logged.sql();
        if (sql instanceof SqlStatement.AlterTable alter && alter.changesDefaults()) {
            new DdlApplier(draft, logged).changeDefaults(alter, false);
        }

        if (!StatementClassifier.redefines(sql)
                || new TemporaryTableTracker(temporaryTables, logged.event()).follow(sql)) {
            return;
        }
        lasting.add(sql);
        boolean undone = logged.doubt() == null
                && switch (sql) {
                    // Either it did nothing, or what it made had no rows before: what was read is right for every row.
                    case SqlStatement.CreateTable create -> create.ifTaken() == SqlStatement.IfTaken.KEEP;
                    case SqlStatement.CreateDatabase create -> create.ifTaken() != SqlStatement.IfTaken.REPLACE;
                    case SqlStatement.AlterTable alter -> undo(alter);
                    case SqlStatement.AlterDatabase _,
                            SqlStatement.DropDatabase _,
                            SqlStatement.DropTables _,
                            SqlStatement.RenameTables _ -> false;
                    case SqlStatement.Unreadable _,
                            SqlStatement.Truncate _,
                            SqlStatement.Dml _,
                            SqlStatement.Account _,
                            SqlStatement.Other _ -> false;
                };
        if (!undone) {
            var lost = new Lost("the later statement " + logged.quoted() + " has changed the table on the server");
            new DdlApplier(draft, logged).loseAll(lost);
        }
    }

    private boolean undo(SqlStatement.AlterTable alter) {
        if (!alter.clauses().stream().allMatch(CatalogRewinder::canBeUndone)) {
            return false;
        }
        CatalogKey key = draft.key(alter.table());
        if (draft.get(key) instanceof Table(TableDefinition table)) {
            TableDefinition earlier = without(table, alter.clauses());
            if (earlier.columns().isEmpty()) {
                return false;
            }
            draft.put(key, new Table(earlier));
        }
        return true;
    }

    private static boolean canBeUndone(DdlClause clause) {
        return switch (clause) {
            case DdlClause.Harmless _, DdlClause.AddIndex _, DdlClause.AddForeignKey _, DdlClause.DefaultCharset _ ->
                true;
            case DdlClause.ChangeVisibility _, DdlClause.ChangeDefault _ -> true;
            case DdlClause.DropIndex _, DdlClause.DropConstraint _ -> !TableDefinitionBuilder.dropsPrimaryKey(clause);
            case DdlClause.AddColumn add ->
                !add.conditional()
                        && !add.column().has(Attribute.PRIMARY_KEY)
                        && !add.column().has(Attribute.ROW_END);
            case DdlClause.OtherTable other -> other.role() == DdlClause.Role.EXCHANGED;
            case DdlClause.ChangeColumn _, DdlClause.RenameColumn _, DdlClause.DropColumn _, DdlClause.Convert _ ->
                false;
            case DdlClause.AddPrimaryKey _,
                    DdlClause.DropPrimaryKey _,
                    DdlClause.SystemVersioning _,
                    DdlClause.Unclear _ -> false;
        };
    }

    private TableDefinition without(TableDefinition table, List<DdlClause> clauses) {
        var columns = new ArrayList<>(table.columns());
        String charset = table.options().charset();
        int hashedKeys = table.hashedKeys();
        for (DdlClause clause : clauses) {
            if (clause instanceof DdlClause.AddColumn add) {
                columns.removeIf(
                        column -> column.name().equalsIgnoreCase(add.column().name()));
            } else if (clause instanceof DdlClause.DefaultCharset) {
                charset = null;
            } else if ((clause instanceof DdlClause.DropIndex || clause instanceof DdlClause.DropConstraint)
                    && draft.settings().server().mariaDb()) {
                hashedKeys = TableDefinitionBuilder.cappedKeys(hashedKeys + 1L);
            }
        }
        boolean generatedKey = table.options().generatedKey() && !GeneratedInvisibleKeys.changeVisibility(clauses);
        var options = new TableOptions(
                charset,
                table.options().versioning(),
                generatedKey,
                table.options().traits().before(clauses));
        return new TableDefinition(table.name(), columns, hashedKeys, table.implicitKey(), options);
    }
}
