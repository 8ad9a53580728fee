package canal.worker.sink.postgresql.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.PostgresqlSpec;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** The target's name for each of the source's: the same, unless a rule renames it or PostgreSQL cannot have it. */
public final class TargetNames {
    public static final String DELETED_AT = "_deleted_at";
    public static final String VERSION = "_version";
    public static final String OPERATION = "_operation";
    public static final String CHANGED_AT = "_changed_at";
    public static final String HISTORY_SUFFIX = "__history";

    private static final int MAX_BYTES = 63;
    private static final int HASH_DIGITS = 8;
    private static final String SYSTEM_PREFIX = "pg_";
    private static final Set<String> SYSTEM_COLUMNS = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

    private record TableColumn(TableRenames.Rule rule, String column) {}

    private final TableRenames tables;
    private final Map<TableColumn, String> columns = new HashMap<>();
    private final BiConsumer<String, String> onChanged;

    /** @param onChanged is told of each name that PostgreSQL cannot have, and of what it has become */
    public TargetNames(List<PostgresqlSpec.Rename> rules, BiConsumer<String, String> onChanged) {
        var renames = new ArrayList<TableRenames.Rule>();
        for (PostgresqlSpec.Rename entry : rules) {
            var rule = new TableRenames.Rule(entry.from(), entry.pattern(), entry.to(), entry.originColumn());
            renames.add(rule);
            entry.columns().forEach(column -> columns.put(key(rule, column.from()), column.to()));
        }
        this.tables = new TableRenames(renames);
        this.onChanged = onChanged;
    }

    public TableRenames renames() {
        return tables;
    }

    public QualifiedName table(TableName source) {
        QualifiedName name = tables.apply(new QualifiedName(source.schema(), source.table()));
        String schema = name.schema();
        return new QualifiedName(
                noted(schema, schema.startsWith(SYSTEM_PREFIX) ? hashed("_" + schema) : shortened(schema)),
                noted(name.table(), shortened(name.table())));
    }

    public String column(TableName table, String column) {
        String name = tables.ruleOf(new QualifiedName(table.schema(), table.table()))
                .map(rule -> columns.get(key(rule, column)))
                .orElse(column);
        return noted(name, SYSTEM_COLUMNS.contains(name) ? hashed(name) : shortened(name));
    }

    public static QualifiedName history(QualifiedName table) {
        return new QualifiedName(table.schema(), shortened(table.table() + HISTORY_SUFFIX));
    }

    /** The record of the tables that have held rows. */
    public static QualifiedName filled(QualifiedName bookmarkTable) {
        return beside(bookmarkTable, "_filled");
    }

    /** For another of the sink's own tables. */
    public static QualifiedName beside(QualifiedName bookmarkTable, String suffix) {
        return new QualifiedName(bookmarkTable.schema(), shortened(bookmarkTable.table() + suffix));
    }

    /** For a table or column that is kept only for its old values. */
    public static String retired(String name, int number) {
        return shortened(name + "__" + number);
    }

    /** PostgreSQL would cut a longer name without a word, and two could then be one. */
    private static String shortened(String name) {
        return bytes(name) <= MAX_BYTES ? name : hashed(name);
    }

    private static String hashed(String name) {
        String start = name;
        while (bytes(start) > MAX_BYTES - 1 - HASH_DIGITS) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start + "_" + Hashing.sha256().hashString(name, UTF_8).toString().substring(0, HASH_DIGITS);
    }

    private String noted(String name, String result) {
        if (!result.equals(name)) {
            onChanged.accept(name, result);
        }
        return result;
    }

    private static int bytes(String name) {
        return name.getBytes(UTF_8).length;
    }

    private static TableColumn key(TableRenames.Rule rule, String column) {
        return new TableColumn(rule, column.toLowerCase(Locale.ROOT));
    }
}
