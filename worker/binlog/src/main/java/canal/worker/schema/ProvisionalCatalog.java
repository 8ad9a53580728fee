package canal.worker.schema;

import canal.worker.binlog.QueryEvent;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A starting catalog in which only the tables that the server vouches for are known. It says nothing of dropped tables
 * or of the databases' defaults, so it must be settled before any DDL is followed.
 */
public final class ProvisionalCatalog {
    private static final int FIRST_WITH_DATA_DICTIONARY = 80000;

    /** Stored histories are recognised by these words. */
    private static final String UNSEARCHED = "the log has not been searched for later DDL yet";

    /**
     * What the whole log after the reader's position shows.
     *
     * @param atReader the catalog at that position
     * @param since the DDL from there on
     * @param present the server's tables after that DDL
     */
    public record Search(SchemaCatalog atReader, List<QueryEvent> since, SchemaCatalog present) {}

    private ProvisionalCatalog() {}

    public static SchemaCatalog of(SchemaCatalog catalog, Predicate<TableName> vouchedFor) {
        CatalogDraft draft = catalog.draft();
        catalog.entries().stream().forEach(edit -> {
            if (edit.entry() instanceof CatalogEntry.Database) {
                draft.put(edit.key(), new CatalogEntry.Database(null, UNSEARCHED));
            } else if (edit.entry() instanceof CatalogEntry.Table
                    && !vouchedFor.test(edit.key().name())) {
                draft.put(edit.key(), new CatalogEntry.Lost(UNSEARCHED));
            }
        });
        return catalog.with(draft.edits());
    }

    public static boolean isProvisional(SchemaCatalog catalog) {
        return catalog.entries().stream().anyMatch(edit -> isUnsearched(edit.entry()));
    }

    /** Otherwise a definition holds only for rows whose FULL metadata agrees with it. */
    public static boolean isVouchedForByFiles(SchemaCatalog catalog) {
        return catalog.server().mariaDb() || catalog.server().number() < FIRST_WITH_DATA_DICTIONARY;
    }

    /**
     * A definition that was vouched for outlives DDL that cannot be undone, if that DDL leads from it to the server's.
     *
     * @param trusted false if rows have cast doubt on what the server vouched for
     */
    static List<CatalogEdit> editsSettling(SchemaCatalog provisional, Search search, boolean trusted) {
        Predicate<TableName> known = table -> trusted && provisional.lookup(table) instanceof TableLookup.Known;
        SchemaCatalog replayed = provisional.with(editsKeeping(known, provisional, search.atReader()));
        for (QueryEvent statement : search.since()) {
            replayed = replayed.after(statement);
        }
        SchemaCatalog reached = replayed;
        return editsKeeping(
                known.and(table -> columnsOf(reached, table).equals(columnsOf(search.present(), table))),
                provisional,
                search.atReader());
    }

    private static List<CatalogEdit> editsKeeping(
            Predicate<TableName> kept, SchemaCatalog provisional, SchemaCatalog searched) {
        CatalogDraft draft = provisional.draft();
        provisional.entries().stream()
                .filter(edit -> isUnsearched(edit.entry())
                        || (edit.entry() instanceof CatalogEntry.Keys
                                && !kept.test(edit.key().name())))
                .forEach(edit -> draft.remove(edit.key()));
        searched.entries().stream()
                .filter(edit -> !((edit.key().isTable() || edit.entry() instanceof CatalogEntry.Keys)
                        && kept.test(edit.key().name())))
                .forEach(edit -> draft.put(edit.key(), Objects.requireNonNull(edit.entry())));
        return draft.edits();
    }

    private static List<ColumnDefinition> columnsOf(SchemaCatalog catalog, TableName table) {
        return catalog.lookup(table) instanceof TableLookup.Known(TableDefinition definition)
                ? definition.columnsWithoutDetails()
                : List.of();
    }

    private static boolean isUnsearched(@Nullable CatalogEntry entry) {
        return entry instanceof CatalogEntry.Database database && UNSEARCHED.equals(database.unlisted());
    }
}
