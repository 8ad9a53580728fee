package canal.worker.verify.row;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Conditions on one table's key.
 *
 * @param columns quoted
 * @param literals for each column, makes SQL of a cell
 * @param comparesRows whether the server uses an index for {@code (a, b) > (1, 2)}, as PostgreSQL does and MySQL does not
 * @param ordered whether an index finds any range of keys, so that the table can be read in chunks
 */
public record KeySql(
        List<String> columns, List<UnaryOperator<String>> literals, boolean comparesRows, boolean ordered) {

    /** A null bound stands for the table's start or end. */
    public String between(@Nullable Key after, @Nullable Key upTo) {
        return (after == null ? "TRUE" : compared(after, ">", ">"))
                + " AND "
                + (upTo == null ? "TRUE" : compared(upTo, "<", "<="));
    }

    /** Under a collation, rows with other keys may meet it too. */
    public String among(Collection<Key> keys) {
        if (columns.size() == 1) {
            return keys.stream().map(key -> literal(key, 0)).collect(joining(",", columns.getFirst() + " IN (", ")"));
        }
        return comparesRows
                ? keys.stream().map(this::tuple).collect(joining(",", "(" + list() + ") IN (VALUES ", ")"))
                : keys.stream().map(key -> equalUpTo(key, columns.size())).collect(joining(" OR ", "(", ")"));
    }

    public String list() {
        return String.join(", ", columns);
    }

    String backwards() {
        return columns.stream().map(column -> column + " DESC").collect(joining(", "));
    }

    private String compared(Key key, String ofFirstColumns, String ofLastColumn) {
        if (comparesRows) {
            return "(" + list() + ") " + ofLastColumn + " " + tuple(key);
        }
        return IntStream.range(0, columns.size())
                .mapToObj(i -> (i == 0 ? "" : equalUpTo(key, i) + " AND ")
                        + columns.get(i)
                        + (i == columns.size() - 1 ? ofLastColumn : ofFirstColumns)
                        + literal(key, i))
                .collect(joining(" OR ", "(", ")"));
    }

    private String equalUpTo(Key key, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> columns.get(i) + "=" + literal(key, i))
                .collect(joining(" AND "));
    }

    private String tuple(Key key) {
        return IntStream.range(0, columns.size()).mapToObj(i -> literal(key, i)).collect(joining(",", "(", ")"));
    }

    private String literal(Key key, int column) {
        String cell = key.cells().get(column);
        return literals.get(column).apply(Cells.isValue(cell) ? cell : Cells.NULL);
    }
}
