package canal.worker.schema;

import static java.util.stream.Collectors.toCollection;

import canal.worker.binlog.QueryEvent;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlStatement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the online schema changes that are under way where a history starts. The server's tables do not tell a tool's
 * from a user's, nor what was altered, so the caller passes in the binlog before that position, from the last file
 * backwards.
 */
public final class RunningSchemaChanges {
    public sealed interface Trace {}

    public record Ddl(QueryEvent event) implements Trace {}

    public record Rows(TableName table) implements Trace {}

    private final SchemaCatalog catalog;
    private final SchemaCatalog present;
    private final List<QueryEvent> since;
    private final List<TableName> candidates;
    private final Set<TableName> sought;
    private final Set<TableName> explained = new HashSet<>();
    private final Deque<Trace> traces = new ArrayDeque<>();

    /**
     * The log may be long, so it is searched only for tables that bear on what is captured.
     *
     * @param since the DDL from that position until the present catalog was read
     * @param settled the tables whose role an earlier history already knows
     */
    public RunningSchemaChanges(
            SchemaCatalog present,
            List<QueryEvent> since,
            Predicate<TableName> captured,
            Predicate<TableName> settled) {
        this.present = present;
        this.since = since;
        this.catalog = present.before(since);
        this.candidates = catalog.tableNames().stream()
                .filter(table -> ShadowTableNames.suffixOf(table).matches("gh.|new"))
                .filter(table ->
                        ShadowTableNames.originalOf(table, catalog.draft()).isPresent())
                .filter(table -> !isStillToBeCreated(table))
                .toList();
        this.sought = candidates.stream()
                .filter(settled.negate())
                .filter(table -> captured.test(table)
                        || ShadowTableNames.originalOf(table, catalog.draft())
                                .filter(captured)
                                .isPresent())
                .collect(toCollection(HashSet::new));
    }

    /** The tables that may be a tool's, and whose creation may lie further back. */
    public Set<TableName> sought() {
        return Set.copyOf(sought);
    }

    public static boolean matters(QueryEvent event) {
        return SchemaCatalog.mayChangeSchema(event)
                && ParsedStatement.read(event).sql().targets().stream()
                        .anyMatch(name ->
                                name.table().startsWith("_") || name.table().startsWith("pt_osc_"));
    }

    /** @param earlier in the order of the log, and before all that it was told so far */
    public void prepend(List<Trace> earlier) {
        for (int i = earlier.size() - 1; i >= 0 && !sought.isEmpty(); i--) {
            traces.addFirst(earlier.get(i));
            switch (earlier.get(i) instanceof Ddl(QueryEvent event)
                    ? ParsedStatement.read(event).sql()
                    : null) {
                case SqlStatement.CreateTable create
                when sought.remove(stored(create.table())) -> explained.add(stored(create.table()));
                // What lies before these is about an earlier table of that name.
                case SqlStatement.DropTables drop -> drop.targets().forEach(table -> sought.remove(stored(table)));
                case SqlStatement.RenameTables rename ->
                    rename.targets().forEach(table -> sought.remove(stored(table)));
                case null, default -> {}
            }
        }
    }

    /** The catalog with the tools' tables marked. */
    public SchemaCatalog result() {
        SchemaCatalog replayed = replay();
        CatalogDraft draft = catalog.draft();
        for (CatalogKey key : replayed.draft().shadows()) {
            if (catalog.hasTable(key.name()) && replayed.entries().get(key) instanceof ShadowTable shadow) {
                draft.put(key, shadow);
                if (!shadow.held().isEmpty()) {
                    draft.put(CatalogKey.ofNameHistory(key.name()), replayed.nameHistoryOf(key.name()));
                }
            }
        }
        // Even if the binlog is purged, gh-ost can be recognised by its pair of tables.
        for (TableName copy : candidates) {
            var notes = new TableName(copy.schema(), copy.table().replaceFirst("_gho$", "_ghc"));
            if (!explained.contains(copy) && !notes.equals(copy) && candidates.contains(notes)) {
                ShadowTableNames.originalOf(copy, draft).ifPresent(original -> {
                    draft.put(CatalogKey.ofShadow(copy), new ShadowTable(original, ShadowTable.Role.COPY));
                    draft.put(CatalogKey.ofShadow(notes), new ShadowTable(original, ShadowTable.Role.NOTES));
                });
            }
        }
        return withCutOversUndone(catalog.with(draft.edits()));
    }

    /** A later RENAME leaves a table unknown at the start, where the ALTER that it stands for may not. */
    private SchemaCatalog withCutOversUndone(SchemaCatalog start) {
        if (since.stream().noneMatch(RunningSchemaChanges::matters)) {
            return start;
        }
        var shown = new ArrayList<QueryEvent>();
        var altered = new HashSet<TableName>();
        var guessed = new HashSet<TableName>();
        SchemaCatalog then = start;
        for (QueryEvent event : since) {
            VisibleDdl visible = then.visibleDdlOf(event);
            shown.addAll(visible.statements());
            guessed.addAll(visible.guessed());
            if (!visible.statements().contains(event)) {
                visible.statements()
                        .forEach(statement -> ParsedStatement.read(statement)
                                .sql()
                                .targets()
                                .forEach(name -> altered.add(stored(name))));
            }
            then = then.after(event);
        }
        CatalogEntries proven = present.before(shown).entries();
        return start.with(altered.stream()
                .filter(table ->
                        !guessed.contains(table) && proven.get(CatalogKey.of(table)) instanceof CatalogEntry.Table)
                .flatMap(table -> Stream.of(CatalogKey.of(table), CatalogKey.ofForeignKeys(table)))
                .map(key -> new CatalogEdit(key, proven.get(key)))
                .toList());
    }

    private SchemaCatalog replay() {
        SchemaCatalog replayed = catalog.with(explained.stream()
                .map(table -> new CatalogEdit(CatalogKey.of(table), null))
                .toList());
        for (Trace trace : traces) {
            replayed = switch (trace) {
                case Ddl(QueryEvent event) -> replayed.after(event);
                case Rows(TableName table) -> replayed.with(replayed.editsReleasing(table));
            };
        }
        return replayed;
    }

    /** A catalog for an earlier position lists each table that later DDL has touched, as one that may exist. */
    private boolean isStillToBeCreated(TableName table) {
        return since.stream()
                .map(event -> ParsedStatement.read(event).sql())
                .filter(sql -> !(sql instanceof SqlStatement.DropTables))
                .filter(sql -> sql.targets().stream().map(this::stored).anyMatch(table::equals))
                .findFirst()
                .filter(SqlStatement.CreateTable.class::isInstance)
                .isPresent();
    }

    private TableName stored(QualifiedName name) {
        return catalog.settings().key(name).name();
    }
}
