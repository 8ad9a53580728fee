package canal.worker.schema;

import canal.worker.bytes.HeapGuard;
import canal.worker.charset.CharacterSet;
import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.SqlLiterals;
import canal.worker.schema.TableOptions.Versioning;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a catalog from {@code information_schema}, one view at a time: older servers join them very slowly. */
final class CatalogReader {

    private static final String QUERY = "SELECT %s FROM information_schema.%s "
            + "WHERE %s AND %s NOT IN ('information_schema', 'performance_schema')";
    private static final int FIRST_WITH_GENERATED_COLUMNS = 50706;
    private static final Pattern TYPE_DECORATION = Pattern.compile("^mariadb_schema\\.|(?: /\\*[^'*]*\\*/)+$");

    private final QueryRunner queries;
    private final CatalogSettings settings;
    private final @Nullable TableName only;
    private final List<CatalogEdit> edits = new ArrayList<>();
    private final Map<CatalogKey, Parts> tables = new HashMap<>();

    /** @param only the one table to read, with neither its database nor its foreign keys; or null for all */
    CatalogReader(QueryRunner queries, CatalogSettings settings, @Nullable TableName only) {
        this.only = only;
        this.queries = queries;
        this.settings = settings;
    }

    /** What has been read about one table so far. */
    private static final class Parts {
        final List<@Nullable ColumnDefinition> columns = new ArrayList<>();
        /** In the server's order, each with its columns by position. */
        final Map<String, SortedMap<Integer, String>> uniqueKeys = new LinkedHashMap<>();

        boolean startsWithInvisibleAutoIncrement;

        @Nullable
        String charset;

        @Nullable
        Versioning versioning;
    }

    SchemaCatalog read() {
        if (only == null) {
            readDatabases();
        }
        readTables();
        readColumns();
        readKeys();
        if (only == null) {
            edits.addAll(new ForeignKeyReader(queries, settings).read());
        }
        tables.forEach((key, parts) -> {
            HeapGuard.require(0);
            edits.add(new CatalogEdit(key, entry(key, parts)));
        });
        return new SchemaCatalog(settings, CatalogEntries.NONE.with(edits));
    }

    private void readDatabases() {
        queries.forEachRow(
                QUERY.formatted("SCHEMA_NAME, DEFAULT_CHARACTER_SET_NAME", "SCHEMATA", "TRUE", "SCHEMA_NAME"), row -> {
                    String unlisted = settings.seesAllOf(text(row, 0)) ? null : CatalogDraft.NOT_VISIBLE;
                    edits.add(new CatalogEdit(
                            settings.key(text(row, 0), ""), new CatalogEntry.Database(charset(row.get(1)), unlisted)));
                });
    }

    private void readTables() {
        String columns = "TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, TABLE_COLLATION";
        queries.forEachRow(
                QUERY.formatted(columns, "TABLES", narrowed("TABLE_TYPE NOT IN ('VIEW', 'TEMPORARY')"), "TABLE_SCHEMA"),
                row -> {
                    HeapGuard.require(0);
                    var parts = new Parts();
                    parts.versioning =
                            text(row, 2).equals("SYSTEM VERSIONED") ? SystemVersioningColumns.IMPLICIT : null;
                    parts.charset = CharacterSet.ofCollation(text(row, 3))
                            .map(CharacterSet::name)
                            .orElse(null);
                    tables.put(key(row), parts);
                });
    }

    private void readColumns() {
        String generation = settings.server().mariaDb() || settings.server().number() >= FIRST_WITH_GENERATED_COLUMNS
                ? "GENERATION_EXPRESSION"
                : "''";
        String columns = "ORDINAL_POSITION, COLUMN_NAME, COLUMN_TYPE, CHARACTER_SET_NAME, " + generation
                + ", EXTRA, IS_NULLABLE, COLUMN_DEFAULT";
        var details = new ColumnDetails(settings.server());
        forEachPart("COLUMNS", columns, withoutViewsOfSys(), (parts, row) -> {
            int position = Integer.parseInt(text(row, 2));
            if (position == 1) {
                HeapGuard.require(0);
            }
            while (parts.columns.size() < position) {
                parts.columns.add(null);
            }
            String type = TYPE_DECORATION.matcher(text(row, 4)).replaceAll("");
            String charset = "binary".equals(row.get(5)) ? null : charset(row.get(5));
            var column = new ColumnDefinition(text(row, 3), type, charset, false);
            parts.columns.set(position - 1, details.read(column, text(row, 8), row.get(9), text(row, 7), text(row, 6)));
            parts.startsWithInvisibleAutoIncrement |=
                    position == 1 && text(row, 7).equals("auto_increment INVISIBLE");
            if (text(row, 6).equals("ROW END")) {
                parts.versioning = new Versioning(text(row, 3), false);
            }
        });
    }

    /** On most servers they have more columns than all tables together, and MariaDB must open each to list those. */
    private String withoutViewsOfSys() {
        return only != null
                ? "TRUE"
                : tables.keySet().stream()
                        .map(CatalogKey::name)
                        .filter(table -> table.schema().equalsIgnoreCase("sys"))
                        .map(table -> " OR TABLE_NAME = " + SqlLiterals.text(table.table()))
                        .sorted()
                        .collect(Collectors.joining("", "(TABLE_SCHEMA <> 'sys'", ")"));
    }

    /** Not from COLUMN_KEY, which says PRI also for a unique key that stands in for a missing primary one. */
    private void readKeys() {
        forEachPart("STATISTICS", "INDEX_NAME, COLUMN_NAME, SEQ_IN_INDEX", "NON_UNIQUE = 0", (parts, row) -> {
            if (text(row, 2).equals("PRIMARY")) {
                parts.columns.replaceAll(
                        column -> column != null && column.name().equalsIgnoreCase(row.get(3))
                                ? column.inKeyAt(Integer.parseInt(text(row, 4)))
                                : column);
            } else {
                parts.uniqueKeys
                        .computeIfAbsent(text(row, 2), _ -> new TreeMap<>())
                        .put(Integer.parseInt(text(row, 4)), text(row, 3));
            }
        });
    }

    private CatalogEntry entry(CatalogKey key, Parts parts) {
        List<ColumnDefinition> columns =
                parts.columns.stream().filter(Objects::nonNull).toList();
        if (columns.isEmpty() || columns.size() < parts.columns.size()) {
            return new CatalogEntry.Lost("the account could not see all columns of the table when the schema was read");
        }
        Stream<TableTraits.UniqueKey> uniqueKeys = parts.uniqueKeys.entrySet().stream()
                .map(index -> new TableTraits.UniqueKey(
                        index.getKey(), List.copyOf(index.getValue().values())));
        return new CatalogEntry.Table(new TableDefinition(
                key.name(),
                SystemVersioningColumns.loggedColumns(columns, parts.versioning),
                settings.server().mariaDb() ? parts.uniqueKeys.size() : 0,
                columns.stream().anyMatch(ColumnDefinition::key) ? null : settings.implicitKey(),
                new TableOptions(
                        parts.charset,
                        parts.versioning,
                        parts.startsWithInvisibleAutoIncrement && GeneratedInvisibleKeys.mayBeFirstColumn(columns),
                        TableTraits.of(TableTraits.firstUsable(uniqueKeys, columns), List.of()))));
    }

    /** Each row starts with the schema and the table. Rows of views, and of tables made meanwhile, are left out. */
    private void forEachPart(
            String view, String columns, String condition, BiConsumer<Parts, List<@Nullable String>> action) {
        queries.forEachRow(
                QUERY.formatted("TABLE_SCHEMA, TABLE_NAME, " + columns, view, narrowed(condition), "TABLE_SCHEMA"),
                row -> {
                    Parts parts = tables.get(key(row));
                    if (parts != null) {
                        action.accept(parts, row);
                    }
                });
    }

    private String narrowed(String condition) {
        return only == null
                ? condition
                : "%s AND TABLE_SCHEMA = %s AND TABLE_NAME = %s"
                        .formatted(condition, SqlLiterals.text(only.schema()), SqlLiterals.text(only.table()));
    }

    private CatalogKey key(List<@Nullable String> row) {
        return settings.key(text(row, 0).intern(), text(row, 1));
    }

    private static @Nullable String charset(@Nullable String name) {
        return name == null
                ? null
                : CharacterSet.named(name).map(CharacterSet::name).orElse(name);
    }

    private static String text(List<@Nullable String> row, int index) {
        return Objects.requireNonNullElse(row.get(index), "");
    }
}
