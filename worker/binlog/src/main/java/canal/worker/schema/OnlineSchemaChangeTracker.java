package canal.worker.schema;

import static java.util.stream.Collectors.joining;

import canal.worker.binlog.QueryEvent;
import canal.worker.schema.ShadowTable.Role;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlStatement;
import canal.worker.schema.sql.TokenScanner;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Follows one statement's part in an online schema change, and works out what consumers see of it: nothing until the
 * cut-over, and there the copy's ALTER as one of the table. Call it before the statement's other edits are made.
 */
final class OnlineSchemaChangeTracker {
    private final CatalogDraft draft;
    private final ParsedStatement logged;
    private final ConstraintNames constraints;
    private final List<QueryEvent> shown = new ArrayList<>();
    private final List<TableName> guessed = new ArrayList<>();

    OnlineSchemaChangeTracker(CatalogDraft draft, ParsedStatement logged) {
        this.draft = draft;
        this.logged = logged;
        this.constraints = new ConstraintNames(draft);
    }

    VisibleDdl follow() {
        switch (logged.sql()) {
            case SqlStatement.CreateTable create -> create(create);
            case SqlStatement.AlterTable alter -> alter(alter);
            case SqlStatement.RenameTables rename -> rename(rename.moves());
            case SqlStatement.DropTables drop -> drop(drop.targets());
            case SqlStatement.DropDatabase drop -> {
                draft.tablesOf(draft.key(new QualifiedName(drop.name(), ""))).forEach(key -> forget(key.name()));
                showAsLogged();
            }
            case SqlStatement.Other _, SqlStatement.Truncate _ -> other();
            default -> showAsLogged();
        }
        return new VisibleDdl(shown, guessed);
    }

    private void create(SqlStatement.CreateTable create) {
        TableName table = stored(create.table());
        if (create.ifTaken() != SqlStatement.IfTaken.KEEP || draft.get(CatalogKey.of(table)) == null) {
            forget(table);
            showDropIfAbandoned(table);
            shadowMadeBy(create, table).ifPresent(shadow -> draft.put(CatalogKey.ofShadow(table), shadow));
        }
        ShadowTable shadow = shadow(table);
        if (shadow == null) {
            showAsLogged();
        } else if (ShadowTableNames.suffixOf(table).equals("gho")
                && !shadowsOf(shadow.original(), "ghc").isEmpty()) {
            confirmGhOst(shadow.original());
        }
    }

    private Optional<ShadowTable> shadowMadeBy(SqlStatement.CreateTable create, TableName table) {
        if (!table.table().startsWith("_") || !mayBeHeld()) {
            return Optional.empty();
        }
        QualifiedName like = create.like();
        List<DeferredDdl> held = List.of(DeferredDdl.of(logged));
        Optional<TableName> namesake = ShadowTableNames.originalOf(table, draft);
        if (ShadowTableNames.isByGhOst(logged)) {
            return Optional.of(
                    like == null
                            ? new ShadowTable(namesake.orElse(table), Role.NOTES)
                            : new ShadowTable(stored(like), Role.COPY, held, null));
        }
        return namesake.filter(original -> switch (ShadowTableNames.suffixOf(table)) {
                    case "gho" -> like != null && stored(like).equals(original);
                    case "ghc", "ghk" -> true;
                    case "del" -> !shadowsOf(original, "gho").isEmpty();
                    case "new" -> like == null && listsColumnsOf(create, original);
                    default -> false;
                })
                .map(original -> new ShadowTable(original, Role.PRESUMED, held, null));
    }

    private boolean listsColumnsOf(SqlStatement.CreateTable create, TableName original) {
        if (!(draft.get(CatalogKey.of(original)) instanceof CatalogEntry.Table(TableDefinition definition))) {
            return true;
        }
        List<String> listed = create.clauses().stream()
                .filter(DdlClause.AddColumn.class::isInstance)
                .map(clause -> ColumnOrder.folded(
                        ((DdlClause.AddColumn) clause).column().name()))
                .toList();
        return create.clauses().stream().anyMatch(DdlClause.Unclear.class::isInstance)
                || listed.equals(SystemVersioningColumns.declaredColumns(definition).stream()
                        .map(column -> ColumnOrder.folded(column.name()))
                        .toList());
    }

    private void alter(SqlStatement.AlterTable alter) {
        TableName table = stored(alter.table());
        ShadowTable shadow = shadow(table);
        boolean renames = !alter.newName().equals(alter.table());
        if (renames && alter.clauses().size() == 1) {
            rename(List.of(new SqlStatement.Move(alter.table(), alter.newName())));
        } else if (shadow != null && alter.targets().size() == 1) {
            hold(table, shadow, alter);
        } else if (!constraints.followRebuild(table, alter.clauses())) {
            alter.targets().forEach(target -> release(stored(target)));
            shown.add(constraints.translate(table, logged));
            if (renames) {
                forget(stored(alter.newName()));
                constraints.move(table, stored(alter.newName()));
                forget(table);
            }
        }
    }

    private void hold(TableName table, ShadowTable shadow, SqlStatement.AlterTable alter) {
        // After the user's ALTER, gh-ost carries the table's next id over.
        boolean carriesCounter = shadow.held().size() > 1
                && alter.clauses().equals(List.of(DdlClause.Harmless.TABLE_OPTION))
                && TokenScanner.words(logged.text(), logged.dialect()).contains("auto_increment");
        if (!mayBeHeld() && shadow.role() == Role.PRESUMED) {
            release(table);
            showAsLogged();
        } else if (!mayBeHeld()) {
            draft.put(CatalogKey.ofShadow(table), new ShadowTable(shadow.original(), shadow.role()));
        } else if (!carriesCounter) {
            draft.put(CatalogKey.ofShadow(table), shadow.holding(DeferredDdl.of(logged)));
            if (ShadowTableNames.suffixOf(table).equals("gho")) {
                confirmGhOst(shadow.original());
            }
        }
    }

    private void rename(List<SqlStatement.Move> moves) {
        var ordinary = new ArrayList<SqlStatement.Move>();
        for (SqlStatement.Move move : moves) {
            TableName from = stored(move.from());
            TableName to = stored(move.to());
            release(from);
            ShadowTable shadow = shadow(from);
            draft.remove(CatalogKey.ofShadow(from));
            if (shadow == null && isSetAside(from, to, moves)) {
                draft.put(CatalogKey.ofShadow(to), new ShadowTable(from, Role.ASIDE));
                beginCutOver(from);
            } else if (shadow != null
                    && shadow.departed() != null
                    && shadow.original().equals(to)) {
                completeCutOver(from, shadow);
            } else if (shadow != null && to.table().startsWith("_")) {
                draft.put(CatalogKey.ofShadow(to), shadow);
            } else {
                showDropIfAbandoned(to);
                constraints.move(from, to);
                ordinary.add(move);
            }
        }
        if (ordinary.size() == moves.size()) {
            showAsLogged();
        } else if (!ordinary.isEmpty()) {
            show(ordinary.stream()
                    .map(move -> DdlRewriter.quoted(move.from()) + " TO " + DdlRewriter.quoted(move.to()))
                    .collect(joining(", ", "RENAME TABLE ", "")));
        }
    }

    /** Whether a table makes way for its copy: in this statement, or as the first of gh-ost's two steps. */
    private boolean isSetAside(TableName table, TableName to, List<SqlStatement.Move> moves) {
        if (moves.size() == 1) {
            return ShadowTableNames.suffixOf(to).equals("del") && hasCopy(table, "gho");
        }
        return (to.table().startsWith("_") || to.table().endsWith("_old"))
                && moves.stream().anyMatch(move -> {
                    ShadowTable successor = shadow(stored(move.from()));
                    return stored(move.to()).equals(table)
                            && successor != null
                            && successor.original().equals(table)
                            && (successor.role() == Role.COPY || successor.role() == Role.RETIRED);
                });
    }

    private void beginCutOver(TableName table) {
        CatalogEntry was = draft.get(CatalogKey.of(table));
        update(table, shadow -> shadow.withDeparted(was == null ? new CatalogEntry.Lost("") : was));
    }

    private void completeCutOver(TableName from, ShadowTable shadow) {
        if (shadow.role() != Role.ASIDE) {
            var cutOver = new CutOverStatement(draft, from, shadow);
            shown.addAll(cutOver.knownAlters().orElseGet(() -> {
                guessed.add(shadow.original());
                return List.of(statement(cutOver.guessedAlter()));
            }));
        }
        endCutOver(shadow.original());
    }

    private void endCutOver(TableName table) {
        update(table, shadow -> (shadow.role() == Role.ASIDE ? shadow.as(Role.RETIRED) : shadow).withDeparted(null));
    }

    /** Shows a DROP for a table that gave up its name for a cut-over which did not happen. */
    private void showDropIfAbandoned(TableName table) {
        if (shadowsOf(table, "").stream()
                .anyMatch(key -> draft.get(key) instanceof ShadowTable shadow && shadow.departed() != null)) {
            showDrop(table);
        }
    }

    private void showDrop(TableName table) {
        show("DROP TABLE IF EXISTS " + DdlRewriter.quoted(new QualifiedName(table.schema(), table.table())));
        constraints.forget(table);
        endCutOver(table);
    }

    private void drop(List<QualifiedName> targets) {
        var ordinary = new ArrayList<QualifiedName>();
        for (QualifiedName target : targets) {
            TableName table = stored(target);
            ShadowTable shadow = shadow(table);
            if (shadow != null) {
                forget(table);
                if (shadow.departed() != null && !mayReturn(shadow.original())) {
                    showDrop(shadow.original());
                }
            } else if (targets.size() == 1 && !logged.event().session().foreignKeyChecks() && hasCopy(table, "new")) {
                // The first half of pt's drop_swap.
                beginCutOver(table);
            } else if (!isToolCleanup(table)) {
                forget(table);
                ordinary.add(target);
            }
        }
        if (ordinary.size() == targets.size()) {
            showAsLogged();
        } else if (!ordinary.isEmpty()) {
            show(ordinary.stream().map(DdlRewriter::quoted).collect(joining(", ", "DROP TABLE IF EXISTS ", "")));
        }
    }

    private boolean mayReturn(TableName table) {
        return shadowsOf(table, "").stream()
                .anyMatch(key -> draft.get(key) instanceof ShadowTable shadow
                        && (shadow.role() == Role.COPY || shadow.role() == Role.ASIDE));
    }

    /** The tools drop their tables IF EXISTS, which is logged also when they do not. */
    private boolean isToolCleanup(TableName table) {
        CatalogEntry entry = draft.get(CatalogKey.of(table));
        String suffix = ShadowTableNames.suffixOf(table);
        return entry == null ? !suffix.isEmpty() : entry instanceof CatalogEntry.Lost && suffix.startsWith("gh");
    }

    private void other() {
        for (ShadowTableNames.Feed feed : ShadowTableNames.feedsDefinedBy(logged)) {
            TableName copy = stored(feed.copy());
            ShadowTable shadow = shadow(copy);
            if (shadow != null || ShadowTableNames.suffixOf(copy).equals("new")) {
                List<DeferredDdl> held = shadow == null ? List.of() : shadow.held();
                draft.put(CatalogKey.ofShadow(copy), new ShadowTable(stored(feed.table()), Role.COPY, held, null));
            }
        }
        List<QualifiedName> targets = logged.sql().targets();
        boolean hidden = StoredProgramTracker.definedBy(logged).stream().anyMatch(ShadowTableNames::isPtTrigger)
                || (!targets.isEmpty() && targets.stream().allMatch(target -> shadow(stored(target)) != null));
        if (!hidden) {
            showAsLogged();
        }
    }

    private void confirmGhOst(TableName original) {
        for (CatalogKey key : shadowsOf(original, "gh")) {
            if (draft.get(key) instanceof ShadowTable shadow && shadow.role() == Role.PRESUMED) {
                boolean copy = ShadowTableNames.suffixOf(key.name()).equals("gho");
                draft.put(key, copy ? shadow.as(Role.COPY) : new ShadowTable(original, Role.NOTES));
            }
        }
    }

    /** If the table was only presumed to be a tool's, shows the DDL that was held back. */
    private void release(TableName table) {
        ShadowTable shadow = shadow(table);
        if (shadow != null && shadow.role() == Role.PRESUMED) {
            shadow.held().forEach(held -> shown.add(held.toEvent(logged.event().server())));
            draft.remove(CatalogKey.ofShadow(table));
        }
    }

    private void forget(TableName table) {
        draft.remove(CatalogKey.ofShadow(table));
        constraints.forget(table);
    }

    /** DDL that is held back is stored in the history, so it must be certain and hold no password. */
    private boolean mayBeHeld() {
        return logged.doubt() == null && !StatementClassifier.mayHoldPassword(logged);
    }

    private boolean hasCopy(TableName table, String suffix) {
        return shadowsOf(table, suffix).stream()
                .anyMatch(key -> draft.get(key) instanceof ShadowTable shadow && shadow.role() == Role.COPY);
    }

    /** The table's shadow tables whose suffix starts with the given text. */
    private List<CatalogKey> shadowsOf(TableName table, String suffix) {
        return draft.shadows().stream()
                .filter(key -> draft.get(key) instanceof ShadowTable shadow
                        && shadow.original().equals(table)
                        && ShadowTableNames.suffixOf(key.name()).startsWith(suffix))
                .toList();
    }

    private void update(TableName table, UnaryOperator<ShadowTable> change) {
        for (CatalogKey key : shadowsOf(table, "")) {
            if (draft.get(key) instanceof ShadowTable shadow) {
                draft.put(key, change.apply(shadow));
            }
        }
    }

    private @Nullable ShadowTable shadow(TableName table) {
        return draft.get(CatalogKey.ofShadow(table)) instanceof ShadowTable shadow ? shadow : null;
    }

    private void showAsLogged() {
        shown.add(logged.event());
    }

    private void show(String text) {
        shown.add(statement(text));
    }

    private QueryEvent statement(String text) {
        return DeferredDdl.of(logged).withSql(text).toEvent(logged.event().server());
    }

    private TableName stored(QualifiedName name) {
        return draft.key(name).name();
    }
}
