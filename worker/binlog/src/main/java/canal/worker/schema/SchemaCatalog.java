package canal.worker.schema;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import canal.worker.binlog.QueryEvent;
import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.ServerVersion;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlParser;
import canal.worker.schema.sql.SqlStatement;
import canal.worker.schema.sql.TokenScanner;
import com.google.common.collect.Sets;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's databases and tables at one moment. Immutable; a table that did not change keeps its definition. */
public final class SchemaCatalog {
    private static final int BEGINNING_BYTES = 64;

    private final CatalogSettings settings;
    private final CatalogEntries entries;

    SchemaCatalog(CatalogSettings settings, CatalogEntries entries) {
        this.settings = settings;
        this.entries = entries;
    }

    /** Reads all that the account can see. It takes no lock, so DDL may run meanwhile: see {@link #before}. */
    public static SchemaCatalog read(QueryRunner queries, ServerVersion server) {
        return new CatalogReader(queries, CatalogSettingsReader.read(queries, server), null).read();
    }

    /** A name that a statement has used, in the case in which the server stores it. */
    public TableName storedName(TableName typed) {
        return settings.key(typed.schema(), typed.table()).name();
    }

    /** False for a statement that neither {@link #before} nor the history needs. Quick, however long the DML. */
    public static boolean mayChangeSchema(QueryEvent event) {
        var beginning = new String(event.sql(), 0, Math.min(event.sql().length, BEGINNING_BYTES), ISO_8859_1);
        if (TokenScanner.beginsHarmlessly(beginning, ParsedStatement.dialectOf(event))) {
            return false;
        }
        ParsedStatement logged = ParsedStatement.read(event);
        // Even an index counts on a table that may be a shadow, since its ALTER is held.
        return StatementClassifier.redefines(logged.sql())
                || !StoredProgramTracker.definedBy(logged).isEmpty()
                || (logged.sql() instanceof SqlStatement.AlterTable alter
                        && (alter.changesDefaults() || alter.table().table().startsWith("_")));
    }

    public TableLookup lookup(TableName table) {
        CatalogKey key = settings.key(table.schema(), table.table());
        return switch (entries.get(key)) {
            case CatalogEntry.Table(TableDefinition definition) -> new TableLookup.Known(definition);
            case CatalogEntry.Lost(String why) -> new TableLookup.Unknown(why);

            case null ->
                new TableLookup.Unknown(Objects.requireNonNullElse(
                        draft().database(key).unlisted(),
                        "the table was not visible when the schema was read, and no logged statement created it"));
            default -> new TableLookup.Unknown(CatalogDraft.NOT_VISIBLE);
        };
    }

    /**
     * The catalog that provably held at an earlier position, with what cannot be proven unknown.
     *
     * @param since the statements logged from that position until this catalog had been read, or longer
     */
    public SchemaCatalog before(List<QueryEvent> since) {
        CatalogDraft draft = draft();
        new CatalogRewinder(draft).undoAll(since);
        return with(draft.edits());
    }

    /** All that exist, also those whose definition is not known. */
    public List<TableName> tableNames() {
        return entries.stream()
                .filter(edit -> edit.entry() instanceof CatalogEntry.Table || edit.entry() instanceof CatalogEntry.Lost)
                .map(edit -> edit.key().name())
                .toList();
    }

    /** Whether it exists, or may. */
    public boolean hasTable(TableName table) {
        CatalogKey key = CatalogKey.of(storedName(table));
        return key.isTable() && entries.get(key) != null;
    }

    /** Empty if they are not known. */
    public List<String> columnNames(TableName table) {
        return lookup(table) instanceof TableLookup.Known(TableDefinition definition)
                ? definition.columns().stream().map(ColumnDefinition::name).toList()
                : List.of();
    }

    public NameHistory nameHistoryOf(TableName table) {
        return new RenameTracker(draft()).of(storedName(table));
    }

    /** Whether it belongs to an online schema change, or is presumed to. */
    public boolean isShadow(TableName table) {
        return shadow(table) != null;
    }

    /** Whether it is known to belong to an online schema change. */
    public boolean isProvenShadow(TableName table) {
        ShadowTable shadow = shadow(table);
        return shadow != null && shadow.role() != ShadowTable.Role.PRESUMED;
    }

    /** Whether it is what an online schema change has replaced. */
    public boolean isRetired(TableName table) {
        ShadowTable shadow = shadow(table);
        return shadow != null && shadow.role() == ShadowTable.Role.RETIRED;
    }

    /** The tables that have given up their name, for their copy to take in a later statement. */
    public List<TableName> tablesInCutOver() {
        return entries.dependents().values().stream()
                .flatMap(entry -> entry instanceof ShadowTable shadow && shadow.departed() != null
                        ? Stream.of(shadow.original())
                        : Stream.empty())
                .distinct()
                .toList();
    }

    /** This catalog with those tables under their names, as consumers still have them. */
    public SchemaCatalog withTablesInCutOver() {
        return with(entries.dependents().values().stream()
                .flatMap(entry -> entry instanceof ShadowTable shadow && shadow.departed() != null
                        ? Stream.of(new CatalogEdit(CatalogKey.of(shadow.original()), shadow.departed()))
                        : Stream.empty())
                .toList());
    }

    /** What consumers see of a statement that runs now. */
    public VisibleDdl visibleDdlOf(QueryEvent event) {
        return isAboutTemporaries(event)
                ? new VisibleDdl(List.of(event), List.of())
                : new OnlineSchemaChangeTracker(draft(), ParsedStatement.read(event)).follow();
    }

    /** The DDL of a shadow that consumers have not had. */
    public List<QueryEvent> heldFor(TableName table) {
        ShadowTable shadow = shadow(table);
        return shadow == null
                ? List.of()
                : shadow.held().stream()
                        .map(held -> held.toEvent(settings.server()))
                        .toList();
    }

    /**
     * The columns that rules on this table have been seen to match, in lower case. Empty if none has matched the table.
     */
    public Optional<Set<String>> matchedBy(String ruleTable) {
        return entries.get(CatalogKey.ofRule(ruleTable)) instanceof CatalogEntry.Matched(Set<String> columns)
                ? Optional.of(columns)
                : Optional.empty();
    }

    /**
     * This catalog, just read from a server, plus what an earlier catalog learnt from the binlog alone, such as former
     * names. DDL between the two may have been missed, so rules must match again, except for what was dropped already.
     */
    public SchemaCatalog succeeding(SchemaCatalog earlier) {
        CatalogDraft draft = draft();
        new RenameTracker(draft).inherit(earlier.entries.stream(), false);
        var names = new ColumnRuleResolver(earlier);
        earlier.entries.stream().forEach(edit -> {
            TableName name = edit.key().name();
            switch (edit.entry()) {
                case CatalogEntry.Matched(Set<String> columns) ->
                    draft.put(
                            edit.key(),
                            new CatalogEntry.Matched(
                                    Set.copyOf(Sets.difference(columns, names.columnsOf(name.schema())))));
                case CatalogEntry.Constraints constraints when hasTable(name) -> draft.put(edit.key(), constraints);
                case ShadowTable shadow
                when earlier.isProvenShadow(name)
                        && hasTable(name)
                        && heldFor(name).isEmpty() -> draft.put(edit.key(), shadow);
                case null, default -> {}
            }
        });
        return with(draft.edits());
    }

    private @Nullable ShadowTable shadow(TableName table) {
        // This is asked for every row event, and many servers have nothing to look in.
        if (entries.dependents().isEmpty()) {
            return null;
        }
        return entries.get(CatalogKey.ofShadow(storedName(table))) instanceof ShadowTable shadow ? shadow : null;
    }

    /** The foreign keys of all tables, in the order of the tables' names. */
    public List<ForeignKey> foreignKeys() {
        return entries.dependents().values().stream()
                .flatMap(entry ->
                        entry instanceof CatalogEntry.Keys(List<ForeignKey> keys) ? keys.stream() : Stream.empty())
                .sorted(Comparator.comparing((ForeignKey key) -> key.table().schema())
                        .thenComparing(key -> key.table().table()))
                .toList();
    }

    /** A quick test, which may say no although they are equal. */
    @SuppressWarnings("ReferenceEquality") // A shard is replaced, never changed.
    public boolean sharesForeignKeysWith(SchemaCatalog other) {
        return entries.dependents() == other.entries.dependents();
    }

    public ServerVersion server() {
        return settings.server();
    }

    /** Whether the server logged the rows that foreign keys change, when the schema was read. */
    public boolean logsCascades() {
        return settings.logsCascades();
    }

    /** The catalog once this statement has run. */
    public SchemaCatalog after(QueryEvent event) {
        return mayChangeSchema(event) ? with(editsBy(event)) : this;
    }

    /**
     * Reads the definition that a user gives for a table. The name in the statement does not count.
     *
     * @throws Problem if it does not say all that a definition needs
     */
    public TableDefinition define(TableName table, String createTable) {
        SqlStatement sql = SqlParser.parse(createTable, new SqlDialect(settings.server(), 0), table.schema());
        if (!(sql instanceof SqlStatement.CreateTable create) || create.like() != null) {
            throw invalid(table, "it is not a CREATE TABLE statement that lists columns");
        }
        CatalogKey key = settings.key(table.schema(), table.table());
        String charset = draft().database(key).charset();
        try {
            return new TableDefinitionBuilder(
                            TableDefinitionBuilder.blank(key.name(), charset),
                            create.clauses(),
                            settings.server(),
                            charset)
                    .result(settings, null);
        } catch (CannotFollowException e) {
            throw invalid(table, e.why());
        }
    }

    private static Problem invalid(TableName table, String why) {
        return new Problem(
                Reason.INVALID_SPEC,
                "The definition of %s in spec.tables.definitions cannot be used, because %s. ".formatted(table, why)
                        + "Give a CREATE TABLE with the columns, the primary key and DEFAULT CHARSET.");
    }

    /** Whether a statement is about temporary tables alone, though its text may name the tables that they hide. */
    public boolean isAboutTemporaries(QueryEvent event) {
        return (event.threadSpecific() || mayChangeSchema(event))
                && new TemporaryTableTracker(draft(), event)
                        .follow(ParsedStatement.read(event).sql());
    }

    List<CatalogEdit> editsBy(QueryEvent event) {
        CatalogDraft draft = draft();
        new DdlApplier(draft, ParsedStatement.read(event)).follow();
        return draft.edits();
    }

    List<CatalogEdit> editsReleasing(TableName table) {
        return isShadow(table) && !isProvenShadow(table)
                ? List.of(new CatalogEdit(CatalogKey.ofShadow(storedName(table)), null))
                : List.of();
    }

    /** This catalog, with these columns noted as matched by the rules on each table. */
    public SchemaCatalog matching(Map<String, Set<String>> columns) {
        return with(editsMatching(columns, this));
    }

    /** @param later a catalog that the log leads to, whose new names for tables and columns are to hold from now on */
    List<CatalogEdit> editsMatching(Map<String, Set<String>> columns, SchemaCatalog later) {
        CatalogDraft draft = draft();
        columns.forEach((table, names) -> draft.put(
                CatalogKey.ofRule(table),
                new CatalogEntry.Matched(
                        Set.copyOf(Sets.union(names, matchedBy(table).orElse(Set.of()))))));
        new RenameTracker(draft)
                .inherit(
                        later.entries.stream()
                                .filter(edit -> edit.entry() instanceof NameHistory
                                        && !edit.entry().equals(entries.get(edit.key()))),
                        true);
        return draft.edits();
    }

    List<CatalogEdit> editsFor(TableDefinition learnt) {
        CatalogDraft draft = draft();
        draft.put(settings.key(learnt.name().schema(), learnt.name().table()), new CatalogEntry.Table(learnt));
        return draft.edits();
    }

    /**
     * The tables with a column whose nullability, key position or inputs are not known, as in a history that an earlier release
     * stored. A TIMESTAMP's nullability does not count, since DDL alone often leaves it unknown.
     */
    public List<TableName> tablesLackingColumnDetails() {
        return entries.stream()
                .filter(edit -> edit.entry() instanceof CatalogEntry.Table(TableDefinition table)
                        && table.columns().stream().anyMatch(ColumnDetails::areMissing))
                .map(edit -> edit.key().name())
                .toList();
    }

    /** Takes the details of these tables' columns from the other catalog, where the two agree on all else. */
    List<CatalogEdit> editsCompletingColumns(List<TableName> tables, SchemaCatalog proven) {
        CatalogDraft draft = draft();
        for (TableName table : tables) {
            if (lookup(table) instanceof TableLookup.Known(TableDefinition own)
                    && proven.lookup(table) instanceof TableLookup.Known(TableDefinition theirs)
                    && own.columnsWithoutDetails().equals(theirs.columnsWithoutDetails())) {
                draft.put(CatalogKey.of(storedName(table)), new CatalogEntry.Table(own.withColumns(theirs.columns())));
            }
        }
        return draft.edits();
    }

    /** Gives each table that has an incomplete key the keys that it has in the other catalog. */
    List<CatalogEdit> editsCompletingKeys(SchemaCatalog proven) {
        CatalogDraft draft = draft();
        var own = new ForeignKeyTracker(draft);
        var theirs = new ForeignKeyTracker(proven.draft());
        List<TableName> tables = foreignKeys().stream()
                .filter(key -> key.parent() == null)
                .map(ForeignKey::table)
                .distinct()
                .filter(table ->
                        proven.entries.get(CatalogKey.of(table)) != null || proven.settings.seesAllOf(table.schema()))
                .toList();
        for (TableName table : tables) {
            // Of a key that has been dropped since, the history knows more than the server.
            own.set(
                    table,
                    theirs.of(table).stream()
                            .flatMap(key -> key.parent() != null
                                    ? Stream.of(key)
                                    : own.of(table).stream()
                                            .filter(known -> known.name().isEmpty()
                                                    || known.name().equalsIgnoreCase(key.name())))
                            .distinct()
                            .toList());
        }
        return draft.edits();
    }

    SchemaCatalog with(List<CatalogEdit> edits) {
        return edits.isEmpty() ? this : new SchemaCatalog(settings, entries.with(edits));
    }

    CatalogSettings settings() {
        return settings;
    }

    CatalogEntries entries() {
        return entries;
    }

    CatalogDraft draft() {
        return new CatalogDraft(settings, entries);
    }
}
