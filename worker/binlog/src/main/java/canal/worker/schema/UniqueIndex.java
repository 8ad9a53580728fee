package canal.worker.schema;

import canal.worker.mysql.QueryRunner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A primary or unique key, as a server shows it now.
 *
 * @param hashed set for a long key that MariaDB keeps as a hash, which has no order
 * @param visibility MySQL's {@code Visible} or MariaDB's {@code Ignored}; empty on a server that has neither
 */
public record UniqueIndex(String name, List<KeyPart> parts, boolean hashed, String visibility) {
    // Columns of SHOW INDEX, and of SHOW FULL COLUMNS.
    private static final int NON_UNIQUE = 1;
    private static final int INDEX_NAME = 2;
    private static final int COLUMN_NAME = 4;
    private static final int DIRECTION = 5;
    private static final int PREFIX = 7;
    private static final int NULLABLE = 9;
    private static final int INDEX_TYPE = 10;
    private static final int VISIBLE_OR_IGNORED = 13;
    private static final int COLLATION = 2;

    /**
     * @param column empty for an expression
     * @param prefix its length, or empty if the whole value counts
     * @param collation empty unless it is text
     */
    public record KeyPart(String column, String prefix, String collation, boolean descending, boolean nullable) {}

    /** What {@link #readAll} runs. */
    public static List<String> queries(String quotedTable) {
        return List.of("SHOW FULL COLUMNS FROM " + quotedTable, "SHOW INDEX FROM " + quotedTable);
    }

    /** In the server's order. */
    public static List<UniqueIndex> readAll(QueryRunner server, String quotedTable) {
        List<String> queries = queries(quotedTable);
        var collations = new HashMap<String, String>();
        server.forEachRow(queries.getFirst(), row -> collations.put(cell(row, 0), cell(row, COLLATION)));
        var rowsByIndex = new LinkedHashMap<String, List<List<@Nullable String>>>();
        server.forEachRow(queries.getLast(), row -> {
            if (cell(row, NON_UNIQUE).equals("0")) {
                rowsByIndex
                        .computeIfAbsent(cell(row, INDEX_NAME), _ -> new ArrayList<>())
                        .add(row);
            }
        });
        return rowsByIndex.values().stream()
                .map(rows -> new UniqueIndex(
                        cell(rows.getFirst(), INDEX_NAME),
                        rows.stream()
                                .map(row -> new KeyPart(
                                        cell(row, COLUMN_NAME),
                                        cell(row, PREFIX),
                                        collations.getOrDefault(cell(row, COLUMN_NAME), ""),
                                        cell(row, DIRECTION).equals("D"),
                                        !cell(row, NULLABLE).isEmpty()))
                                .toList(),
                        cell(rows.getFirst(), INDEX_TYPE).equals("HASH"),
                        cell(rows.getFirst(), VISIBLE_OR_IGNORED)))
                .toList();
    }

    private static String cell(List<@Nullable String> row, int column) {
        return column < row.size() ? Objects.requireNonNullElse(row.get(column), "") : "";
    }
}
