package canal.worker.debezium;

import canal.worker.debezium.connect.ConnectSchema;
import canal.worker.filter.ChangeSelection;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.Nullability;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.TableTraits;
import canal.worker.schema.TypeLabels;
import canal.worker.schema.sql.DdlRewriter;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what the schema-change topic is told about one statement. */
final class TableChanges {
    private static final ConnectSchema TEXT = ConnectSchema.STRING.orNull();
    private static final ConnectSchema NUMBER = ConnectSchema.INT32.orNull();
    private static final ConnectSchema FLAG = ConnectSchema.BOOLEAN.orNull();
    private static final ConnectSchema TEXTS = ConnectSchema.STRING.inArray().orNull();
    private static final ConnectSchema COLUMN = ConnectSchema.struct(
            "io.debezium.connector.schema.Column",
            1,
            ConnectSchema.STRING.field("name"),
            ConnectSchema.INT32.field("jdbcType"),
            NUMBER.field("nativeType"),
            ConnectSchema.STRING.field("typeName"),
            TEXT.field("typeExpression"),
            TEXT.field("charsetName"),
            NUMBER.field("length"),
            NUMBER.field("scale"),
            ConnectSchema.INT32.field("position"),
            FLAG.field("optional"),
            FLAG.field("autoIncremented"),
            FLAG.field("generated"),
            TEXT.field("comment"),
            TEXT.field("defaultValueExpression"),
            TEXTS.field("enumValues"));
    static final ConnectSchema CHANGE = ConnectSchema.struct(
            "io.debezium.connector.schema.Change",
            1,
            ConnectSchema.STRING.field("type"),
            ConnectSchema.STRING.field("id"),
            ConnectSchema.struct(
                            "io.debezium.connector.schema.Table",
                            1,
                            TEXT.field("defaultCharsetName"),
                            TEXTS.field("primaryKeyColumnNames"),
                            COLUMN.inArray().field("columns"),
                            TEXT.field("comment"))
                    .orNull()
                    .field("table"));

    private final LoggedStatement statement;
    private final SchemaCatalog catalog;
    private final ChangeSelection selection;

    /**
     * One message.
     *
     * @param table null for a statement on a database, and empty for one that changes no table's columns
     * @param changes values of {@link #CHANGE}
     */
    record Notice(String database, @Nullable String table, String ddl, List<List<?>> changes) {}

    /** @param catalog as the statement has left it */
    TableChanges(LoggedStatement statement, SchemaCatalog catalog, ChangeSelection selection) {
        this.statement = statement;
        this.catalog = catalog;
        this.selection = selection.following(() -> catalog);
    }

    /** @param otherDdl whether views, triggers and the like are wanted */
    List<Notice> notices(boolean otherDdl) {
        String database = ChangeSelection.subjects(statement).getFirst().schema();
        List<Notice> bare = List.of(new Notice(database, "", statement.sql(), List.of()));
        return switch (statement.kind()) {
            case CREATE_TABLE -> definitions("CREATE", bare);
            case ALTER_TABLE, MINOR_ALTER_TABLE, RENAME -> definitions("ALTER", bare);
            // An ALTER TABLE that only adds or drops an index is of these kinds too.
            case CREATE_INDEX, DROP_INDEX -> isAlterTable() ? definitions("ALTER", bare) : bare;
            case DROP_TABLE -> captured().map(TableChanges::dropped).toList();
            case DATABASE -> List.of(new Notice(database, null, statement.sql(), List.of()));
            case OTHER -> otherDdl ? bare : List.of();
            case TRUNCATE, ACCOUNT, INSERT, REPLACE, UPDATE, DELETE, ANNOTATION -> List.of();
        };
    }

    private boolean isAlterTable() {
        return statement.sql().stripLeading().regionMatches(true, 0, "ALTER", 0, "ALTER".length());
    }

    private Stream<TableName> captured() {
        return statement.targets().stream().map(catalog::storedName).distinct().filter(selection.tables()::accepts);
    }

    private List<Notice> definitions(String type, List<Notice> otherwise) {
        var notices = new ArrayList<Notice>();
        captured().forEach(name -> {
            if (catalog.lookup(name) instanceof TableLookup.Known(TableDefinition table)) {
                List<?> change = List.of(type, id(name), describe(table));
                notices.add(new Notice(name.schema(), name.table(), statement.sql(), List.of(change)));
            }
        });
        return notices.isEmpty() ? otherwise : notices;
    }

    private static Notice dropped(TableName name) {
        String ddl = "DROP TABLE " + DdlRewriter.quoted(name.schema()) + "." + DdlRewriter.quoted(name.table());
        List<?> change = Arrays.asList("DROP", id(name), null);
        return new Notice(name.schema(), name.table(), ddl, List.of(change));
    }

    private static String id(TableName name) {
        return '"' + name.schema() + "\".\"" + name.table() + '"';
    }

    private List<?> describe(TableDefinition table) {
        Predicate<String> delivered = selection.columns().of(table.name());
        // A default is a value, which a rule on the table's columns may be there to hide.
        boolean showsDefaults = !selection.columns().narrows(table.name());
        TableTraits traits = table.options().traits();
        List<String> key = traits.uniqueKey() != null
                ? traits.uniqueKey().columns()
                : table.columns().stream()
                        .filter(ColumnDefinition::key)
                        .sorted(Comparator.comparingInt(ColumnDefinition::keyPosition))
                        .map(ColumnDefinition::name)
                        .toList();
        var columns = new ArrayList<List<?>>();
        for (int i = 0; i < table.columns().size(); i++) {
            ColumnDefinition column = table.columns().get(i);
            if (delivered.test(column.name())) {
                columns.add(describe(column, i + 1, traits.booleans().contains(column.name()), showsDefaults));
            }
        }
        return Arrays.asList(
                table.options().charset(), key.stream().allMatch(delivered) ? key : List.of(), columns, null);
    }

    private static List<?> describe(ColumnDefinition column, int position, boolean isBoolean, boolean showsDefault) {
        TypeSpelling type = isBoolean ? new TypeSpelling("boolean", -1, -1, "") : TypeSpelling.of(column.type());
        String typeName = (type.name() + type.modifiers()).toUpperCase(Locale.ROOT);
        boolean labelled = type.name().equals("enum") || type.name().equals("set");
        List<String> labels = labelled ? TypeLabels.of(column.type()) : List.of();
        int length = !labelled ? type.length() : type.name().equals("enum") ? 1 : 2 * labels.size() - 1;
        boolean counts = column.defaultValue().kind() == ColumnDefault.Kind.AUTO_INCREMENT;
        return Arrays.asList(
                column.name(),
                jdbcType(type.name()),
                null,
                typeName,
                typeName,
                column.charset(),
                length < 0 ? null : length,
                type.scale() < 0 ? null : type.scale(),
                position,
                column.nullability() != Nullability.NOT_NULL,
                counts,
                counts,
                null,
                showsDefault ? expression(column.defaultValue(), type) : null,
                labelled ? labels.stream().map(TableChanges::quoted).toList() : null);
    }

    private static String quoted(String label) {
        return "'" + label.replace("\\", "\\\\").replace("'", "''").replace("\n", "\\n") + "'";
    }

    private static @Nullable String expression(ColumnDefault value, TypeSpelling type) {
        return switch (value.kind()) {
            case LITERAL -> type.name().equals("bit") ? new BigInteger(value.text()).toString(2) : value.text();
            case CURRENT_TIMESTAMP -> "1970-01-01 00:00:00";
            case UNKNOWN, NONE, EXPRESSION, AUTO_INCREMENT, GENERATED -> null;
        };
    }

    /** The constants of {@code java.sql.Types}, whose module the worker does not ship. */
    private static int jdbcType(String type) {
        return switch (type) {
            case "bit" -> -7;
            case "tinyint" -> -6;
            case "bigint" -> -5;
            case "varbinary" -> -3;
            case "binary" -> -2;
            case "char", "enum", "set" -> 1;
            case "decimal" -> 3;
            case "mediumint", "int", "year" -> 4;
            case "smallint" -> 5;
            case "float" -> 6;
            case "double" -> 8;
            case "varchar", "tinytext", "text", "mediumtext", "longtext" -> 12;
            case "boolean" -> 16;
            case "date" -> 91;
            case "time" -> 92;
            case "datetime" -> 93;
            case "tinyblob", "blob", "mediumblob", "longblob" -> 2004;
            case "timestamp" -> 2014;
            default -> 1111;
        };
    }
}
