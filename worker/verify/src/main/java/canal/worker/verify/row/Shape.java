package canal.worker.verify.row;

import static java.util.stream.Collectors.joining;

import canal.worker.row.Column;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The columns that are compared, as the source defines them.
 *
 * @param keyLength how many of the first are its key. It is 0 if the table has none that the target gets
 * @param masked the names of those that have a mask
 */
public record Shape(List<Column> columns, int keyLength, Set<String> masked) {
    private static final int MAX_SHOWN_COLUMNS = 12;
    private static final int ROW_BYTES = 256;
    private static final int CELL_BYTES = 80;

    public boolean hasKey() {
        return keyLength > 0;
    }

    public List<Column> key() {
        return columns.subList(0, keyLength);
    }

    public boolean isMasked(Column column) {
        return masked.contains(column.name());
    }

    public Row row(List<String> cells, List<String> values) {
        return new Row(
                new Key(hasKey() ? List.copyOf(cells.subList(0, keyLength)) : List.of(Cells.digest(cells))),
                cells,
                values);
    }

    /** About the most that a row without values takes of the heap. */
    public long rowBytes() {
        return ROW_BYTES
                + (long) CELL_BYTES * columns.size()
                + key().stream().mapToLong(Column::declaredLength).sum();
    }

    /** Whether the rows of both are read alike. */
    public boolean isLike(Shape other) {
        return keyLength == other.keyLength && traits().equals(other.traits());
    }

    /** Its key, or without one its first short values. A masked column is shown with its mask. */
    public String shown(Row row) {
        return IntStream.range(0, hasKey() ? keyLength : Math.min(columns.size(), MAX_SHOWN_COLUMNS))
                .mapToObj(i -> columns.get(i).name() + "=" + shown(row.cells().get(i), i))
                .collect(joining(" "));
    }

    private String shown(String cell, int column) {
        Family family = Family.of(columns.get(column));
        return !hasKey() && (cell.length() >= Cells.DIGEST_BYTES || family == Family.JSON)
                ? "..."
                : Cells.shown(cell, family);
    }

    private List<List<Object>> traits() {
        return columns.stream()
                .map(column -> List.<Object>of(
                        column.name().toLowerCase(Locale.ROOT),
                        Family.of(column) == Family.FLOATING ? column.type() : Family.of(column),
                        column.format().charset().name(),
                        column.labels().names()))
                .toList();
    }
}
