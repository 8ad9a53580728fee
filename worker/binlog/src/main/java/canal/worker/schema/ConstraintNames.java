package canal.worker.schema;

import canal.worker.binlog.QueryEvent;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.TokenReplacements;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * pt-online-schema-change gives constraints new names, because two tables cannot share one. Consumers are not told, so
 * later DDL that drops such a constraint is rewritten to use the name that they know.
 */
record ConstraintNames(CatalogDraft draft) {
    /** The table has been replaced by the one that this statement created. */
    void followCopy(TableName table, ParsedStatement create) {
        var names = new HashMap<String, String>();
        for (String name : TokenReplacements.constraintsIn(create.text(), create.dialect())) {
            // The tool cycles through no, one and two underscores before the name.
            names.put(folded(name), known(table, name.startsWith("_") ? name.substring(1) : "__" + name));
        }
        set(table, names);
    }

    /** Follows an ALTER that only points foreign keys away from a retired table, and tells whether it was one. */
    boolean followRebuild(TableName table, List<DdlClause> clauses) {
        List<ForeignKey> keys = new ForeignKeyTracker(draft).of(table);
        var names = new HashMap<>(of(table));
        for (int i = 0; i < clauses.size(); i += 2) {
            if (i + 1 == clauses.size()
                    || !(clauses.get(i) instanceof DdlClause.DropConstraint(String dropped))
                    || !(clauses.get(i + 1) instanceof DdlClause.AddForeignKey added)
                    || added.name() == null
                    || keys.stream().noneMatch(key -> key.name().equalsIgnoreCase(dropped) && isOrphaned(key))) {
                return false;
            }
            names.remove(folded(dropped));
            names.put(folded(added.name()), known(table, dropped));
        }
        set(table, names);
        return !clauses.isEmpty();
    }

    /** An ALTER of the table as consumers must get it. */
    QueryEvent translate(TableName table, ParsedStatement alter) {
        var names = new HashMap<>(of(table));
        if (names.isEmpty()) {
            return alter.event();
        }
        String text = TokenReplacements.withDroppedConstraints(alter.text(), alter.dialect(), name -> {
            names.remove(folded(name));
            return known(table, name);
        });
        set(table, names);
        return text.equals(alter.text())
                ? alter.event()
                : DeferredDdl.of(alter).withSql(text).toEvent(alter.event().server());
    }

    void move(TableName from, TableName to) {
        Map<String, String> names = of(from);
        forget(from);
        set(to, names);
    }

    void forget(TableName table) {
        draft.remove(CatalogKey.ofConstraints(table));
    }

    private boolean isOrphaned(ForeignKey key) {
        return key.parent() != null
                && draft.get(CatalogKey.ofShadow(key.parent())) instanceof ShadowTable shadow
                && shadow.role() == ShadowTable.Role.RETIRED;
    }

    private String known(TableName table, String name) {
        return of(table).getOrDefault(folded(name), name);
    }

    private Map<String, String> of(TableName table) {
        return draft.get(CatalogKey.ofConstraints(table)) instanceof CatalogEntry.Constraints(Map<String, String> names)
                ? names
                : Map.of();
    }

    private void set(TableName table, Map<String, String> names) {
        if (names.isEmpty()) {
            forget(table);
        } else {
            draft.put(CatalogKey.ofConstraints(table), new CatalogEntry.Constraints(Map.copyOf(names)));
        }
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
