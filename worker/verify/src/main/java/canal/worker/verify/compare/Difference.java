package canal.worker.verify.compare;

import java.util.List;

/**
 * A row that is not equal.
 *
 * @param row its key, or the first of its values if it has none. A masked column is shown with its mask
 * @param columns those that have other values
 * @param rows more than 1 only for equal rows of a table with no key
 */
public record Difference(Kind kind, String row, boolean hasKey, List<String> columns, long rows) {

    public enum Kind {
        /** Only the source has it. */
        MISSING,
        /** Only the target has it. */
        EXTRA,
        CHANGED,
        /** The target has its key twice, or two of the tables that are merged have it. */
        DUPLICATE,
        /** A stream that stands still has yet to apply a change of it. Whether it is equal then is not known. */
        BEHIND
    }

    @Override
    public String toString() {
        return "%s%s%s"
                .formatted(
                        row,
                        columns.isEmpty() ? "" : ", in " + String.join(", ", columns),
                        rows == 1 ? "" : ", " + rows + " times");
    }
}
