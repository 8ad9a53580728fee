package canal.worker.sink.postgresql.rows;

import static java.util.stream.Collectors.joining;

import canal.worker.sink.postgresql.mapping.TargetColumn;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Some edits as the subquery {@code v} of one statement, with an array for each column that the statement asks for.
 * Ask for the columns first, and then for the subquery and its parameters.
 */
final class EditSet {
    private final List<Edit> edits;
    private final List<TargetColumn> columns;
    private final List<Row> matches;
    private final List<Row> values;
    private final List<Object> parameters = new ArrayList<>();
    private final Map<Integer, String> matched = new HashMap<>();
    private final StringJoiner arrays = new StringJoiner(", ");

    EditSet(List<Edit> edits, List<TargetColumn> columns) {
        this.edits = edits;
        this.columns = columns;
        this.matches = new ArrayList<>(edits.size());
        this.values = new ArrayList<>(edits.size());
        for (Edit edit : edits) {
            matches.add(edit.match());
            values.add(edit.values());
        }
        arrays.add("generate_series(0, " + (edits.size() - 1) + ") AS n");
    }

    String matched(int column) {
        return matched.computeIfAbsent(column, _ -> cells(matches, column));
    }

    int size() {
        return edits.size();
    }

    String value(int column) {
        return cells(values, column);
    }

    /** The edit's value, or the stored one if the edit has none. */
    String valueOrStored(int column) {
        boolean[] present = new boolean[values.size()];
        boolean all = true;
        for (int i = 0; i < present.length; i++) {
            present[i] = values.get(i).has(column);
            all &= present[i];
        }
        return all
                ? value(column)
                : "CASE WHEN %s THEN %s ELSE t.%s END"
                        .formatted(
                                array(present),
                                value(column),
                                columns.get(column).quoted());
    }

    boolean matchesNull(int column) {
        for (Row row : matches) {
            if (!row.hasValue(column)) {
                return true;
            }
        }
        return false;
    }

    /** Whether any edit has a value or a NULL for it. */
    boolean sets(int column) {
        for (Row row : values) {
            if (row.has(column)) {
                return true;
            }
        }
        return false;
    }

    String time() {
        return timeOf(array(edits.stream().mapToLong(Edit::micros).toArray()));
    }

    String count() {
        return array(edits.stream().mapToInt(Edit::count).toArray());
    }

    String subquery() {
        return "(SELECT " + arrays + ") v";
    }

    /** The same subquery, in the order of these matched columns. */
    String sortedBy(BitSet key) {
        String order = key.stream().mapToObj(this::matched).collect(joining(", "));
        return "(SELECT * FROM " + subquery() + " ORDER BY " + order + ") v";
    }

    Object[] parameters() {
        return parameters.toArray();
    }

    static String timeOf(String micros) {
        return "(timestamptz 'epoch' + " + micros + " * interval '1 microsecond')";
    }

    /** Text that is equal for equal values of any type, nulls included, and can be hashed. */
    static String fingerprint(List<String> values) {
        return values.stream().collect(joining(", ", "ROW(", ")::text"));
    }

    private String cells(List<Row> rows, int index) {
        TargetColumn column = columns.get(index);
        return array(new ColumnArray(rows, index, column.isBytes())) + "::" + column.bareType();
    }

    private String array(Object parameter) {
        parameters.add(parameter);
        arrays.add("unnest(?) AS a" + parameters.size());
        return "v.a" + parameters.size();
    }
}
