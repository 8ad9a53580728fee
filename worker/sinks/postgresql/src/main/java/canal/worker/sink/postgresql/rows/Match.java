package canal.worker.sink.postgresql.rows;

import java.util.BitSet;

/**
 * How a statement finds the rows of its edits.
 *
 * @param columns positions in the edits' rows
 * @param condition further SQL on the table {@code t}, which begins with AND, or nothing
 */
record Match(Kind kind, BitSet columns, String condition) {
    enum Kind {
        /** Every row whose columns are equal. */
        KEY,
        /** The same, by way of the primary key and in any order. */
        PRIMARY_KEY,
        /** The same, by way of the index that a cascade has on text. */
        REFERENCE,
        /** Also the rows whose text the source's collation may take for equal. */
        RESEMBLANCE,
        /** As many of the rows with exactly these values as the edit stands for. */
        VALUES;

        boolean isKey() {
            return this == KEY || this == PRIMARY_KEY;
        }
    }

    Match(Kind kind, BitSet columns) {
        this(kind, columns, "");
    }
}
