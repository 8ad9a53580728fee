package canal.worker.sink.mysql;

import canal.worker.charset.CharacterSet;
import canal.worker.row.value.SqlValueWriter;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column as the target defines it.
 *
 * @param spelling its type, such as {@code decimal(5,2) unsigned}
 * @param type the first word of that
 * @param length the first number in brackets, or 0
 * @param scale the second, or -1
 * @param charset empty unless it holds text or labels
 * @param primary whether it is in the primary key, or in the unique key that the server takes for one
 * @param setOnUpdate whether the target sets it to its own now at an update
 * @param fillsNull whether it takes a null for a wish to get the next id, or perhaps the time
 */
record TargetColumn(
        String name,
        String spelling,
        String type,
        long length,
        int scale,
        String charset,
        boolean generated,
        boolean primary,
        boolean setOnUpdate,
        boolean fillsNull) {
    private static final Pattern TYPE = Pattern.compile("(\\w*)(?:\\((\\d{1,10})(?:,(\\d{1,9}))?\\))?");
    private static final Pattern GENERATED = Pattern.compile("VIRTUAL|STORED|PERSISTENT");
    private static final int COLLATION = 2;
    private static final int NULLABLE = 3;
    private static final int KEY = 4;
    private static final int EXTRA = 6;

    /** What {@link #readAll} runs. */
    static String query(QualifiedName table) {
        return "SHOW FULL COLUMNS FROM " + DdlRewriter.quoted(table);
    }

    /** By name, ignoring case. */
    static SortedMap<String, TargetColumn> readAll(QualifiedName table, TargetConnection target) {
        var columns = new TreeMap<String, TargetColumn>(String.CASE_INSENSITIVE_ORDER);
        for (List<@Nullable String> row : target.rows(query(table))) {
            columns.put(
                    TargetConnection.cell(row, 0),
                    of(
                            TargetConnection.cell(row, 0),
                            TargetConnection.cell(row, 1),
                            TargetConnection.cell(row, COLLATION),
                            TargetConnection.cell(row, NULLABLE).equals("YES"),
                            TargetConnection.cell(row, KEY).equals("PRI"),
                            TargetConnection.cell(row, EXTRA)));
        }
        return columns;
    }

    /** A column of that type, with nothing special about it. */
    static TargetColumn of(String name, String spelling) {
        return of(name, spelling, "", true, false, "");
    }

    private static TargetColumn of(
            String name, String spelling, String collation, boolean nullable, boolean primary, String extra) {
        Matcher type = TYPE.matcher(spelling);
        var _ = type.lookingAt();
        return new TargetColumn(
                name,
                spelling,
                type.group(1),
                type.group(2) == null ? 0 : Long.parseLong(type.group(2)),
                type.group(3) == null ? -1 : Integer.parseInt(type.group(3)),
                CharacterSet.ofCollation(collation)
                        .filter(set -> !set.isBinary())
                        .map(SqlValueWriter::nameOf)
                        .orElse(""),
                GENERATED.matcher(extra).find(),
                primary,
                extra.toLowerCase(Locale.ROOT).contains("on update"),
                extra.contains("auto_increment") || (!nullable && type.group(1).equals("timestamp")));
    }

    boolean hasLabels() {
        return type.equals("enum") || type.equals("set");
    }

    boolean isText() {
        return type.endsWith("char") || type.endsWith("text");
    }

    boolean isBytes() {
        return type.endsWith("binary") || type.endsWith("blob");
    }

    String quoted() {
        return DdlRewriter.quoted(name);
    }
}
