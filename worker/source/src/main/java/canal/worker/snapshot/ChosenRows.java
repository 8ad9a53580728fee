package canal.worker.snapshot;

import static java.util.stream.Collectors.joining;

import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.TableLayout;
import java.util.List;

/**
 * The rows of a table that a request wants, by primary key. Wherever those keys cannot be relied on, the whole table is
 * read. The checkpoint stores this record.
 *
 * @param columns of the key, in the table's order
 * @param types of those columns when the keys were taken
 * @param keys as SQL literals. None stands for all rows
 */
public record ChosenRows(List<String> columns, String types, List<List<String>> keys) {
    public static final ChosenRows ALL = new ChosenRows(List.of(), "", List.of());

    /** All rows, after a TRUNCATE, as for a table with no key. */
    public static final ChosenRows REFILL = new ChosenRows(List.of(), "refill", List.of());

    /** Takes the keys of one layout's rows. It belongs to one thread. */
    public static final class KeyReader {
        private final KeyValues values = new KeyValues();
        private final List<Column> key;

        public KeyReader(TableLayout layout) {
            List<Column> primary =
                    layout.columns().stream().filter(Column::isKey).toList();
            key = primary.stream().allMatch(layout::reveals) ? primary : List.of();
        }

        public List<String> columns() {
            return key.stream().map(Column::name).toList();
        }

        public String types() {
            return typesOf(key);
        }

        /** Empty if the table has no primary key, or consumers do not get it as it is. */
        public List<String> keyOf(RowImage row) {
            return values.of(key, row);
        }
    }

    /** A condition that these rows meet, and perhaps others. */
    String condition(ScanKey scanned) {
        KeyReader now = new KeyReader(scanned.layout());
        List<String> order = scanned.names();
        if (keys.isEmpty()
                || !now.columns().equals(columns)
                || !now.types().equals(types)
                || !columns.containsAll(order)
                || !keys.stream().allMatch(key -> key.size() == columns.size() && KeyValues.areLiterals(key))) {
            return KeyRange.ANY_ROW;
        }
        return keys.stream()
                .map(key -> scanned.isAt(
                        order.stream().map(columns::indexOf).map(key::get).toList()))
                .collect(joining(" OR "));
    }

    /** A hash, since the labels of an ENUM may be too long for a checkpoint. */
    private static String typesOf(List<Column> key) {
        return Integer.toHexString(key.stream()
                .map(column ->
                        column.spelling() + " " + column.format().charset().name())
                .collect(joining(","))
                .hashCode());
    }
}
