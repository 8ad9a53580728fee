package canal.worker.schema;

import canal.worker.binlog.QueryEvent;
import canal.worker.mysql.ServerVersion;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Expresses the cut-over of an online schema change, in which a copy takes the original's name, as an ALTER of the
 * original.
 */
record CutOverStatement(CatalogDraft draft, TableName copy, ShadowTable shadow) {
    /** Empty if the copy's DDL is not known, or does not lead from the original's columns to the copy's. */
    Optional<List<QueryEvent>> knownAlters() {
        if (shadow.held().isEmpty()) {
            return Optional.empty();
        }
        ServerVersion server = draft.settings().server();
        DeferredDdl create = shadow.held().getFirst();
        List<ParsedStatement> alters = shadow.held().stream()
                .skip(1)
                .map(held -> ParsedStatement.read(held.toEvent(server)))
                .toList();
        if (!leadToCopy(alters)) {
            return Optional.empty();
        }
        var constraints = new ConstraintNames(draft);
        constraints.followCopy(shadow.original(), ParsedStatement.read(create.toEvent(server)));
        var events = new ArrayList<QueryEvent>();
        for (ParsedStatement alter : alters) {
            QualifiedName altered = alter.sql().targets().getFirst();
            String text = DdlRewriter.rewrite(
                    alter.text(),
                    alter.dialect(),
                    alter.event().database(),
                    name -> name.equals(altered) ? original() : name);
            ParsedStatement renamed =
                    ParsedStatement.read(DeferredDdl.of(alter).withSql(text).toEvent(server));
            events.add(constraints.translate(shadow.original(), renamed));
        }
        return Optional.of(
                alters.isEmpty() ? List.of(create.withSql(alter("FORCE")).toEvent(server)) : events);
    }

    /**
     * An ALTER made from the columns before and after. It has no defaults and no indexes, and shows a renamed column as
     * one dropped and one added.
     */
    String guessedAlter() {
        var clauses = new StringJoiner(", ").setEmptyValue("FORCE");
        if (shadow.departed() instanceof CatalogEntry.Table(TableDefinition before)
                && draft.get(CatalogKey.of(copy)) instanceof CatalogEntry.Table(TableDefinition after)) {
            before.columns().stream()
                    .filter(column -> !after.hasColumn(column.name()))
                    .forEach(column -> clauses.add("DROP COLUMN " + DdlRewriter.quoted(column.name())));
            String placement = "FIRST";
            List<ColumnDefinition> earlier = before.columnsWithoutDetails();
            for (ColumnDefinition column : after.columnsWithoutDetails()) {
                String name = DdlRewriter.quoted(column.name());
                if (!earlier.contains(column)) {
                    clauses.add("%s COLUMN %s %s%s %s"
                            .formatted(
                                    before.hasColumn(column.name()) ? "MODIFY" : "ADD",
                                    name,
                                    column.type(),
                                    column.charset() == null ? "" : " CHARACTER SET " + column.charset(),
                                    placement));
                }
                placement = "AFTER " + name;
            }
        }
        return alter(clauses.toString());
    }

    /**
     * Whether the ALTERs turn the original's columns into the copy's. They do not if the original was altered too while
     * its copy was being filled.
     */
    private boolean leadToCopy(List<ParsedStatement> alters) {
        if (!(shadow.departed() instanceof CatalogEntry.Table(TableDefinition before)
                && draft.get(CatalogKey.of(copy)) instanceof CatalogEntry.Table(TableDefinition after))) {
            return true;
        }
        TableDefinition table = before;
        try {
            for (ParsedStatement logged : alters) {
                if (logged.sql() instanceof SqlStatement.AlterTable alter) {
                    String charset = draft.database(CatalogKey.of(copy)).charset();
                    table = new TableDefinitionBuilder(
                                    table, alter.clauses(), draft.settings().server(), charset)
                            .result(draft.settings(), null);
                }
            }
        } catch (CannotFollowException _) {
            return false;
        }
        return table.foldedColumnNames().equals(after.foldedColumnNames());
    }

    private String alter(String clauses) {
        return "ALTER TABLE " + DdlRewriter.quoted(original()) + " " + clauses;
    }

    private QualifiedName original() {
        return new QualifiedName(shadow.original().schema(), shadow.original().table());
    }
}
