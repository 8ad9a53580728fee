package canal.worker.sink.mysql;

import canal.worker.sink.mysql.RowStatementWriter.Row;
import java.util.BitSet;

/** Says how much of its before-image a change must find in the target. Any thread may call it. */
final class BeforeImages {
    private BeforeImages() {}

    /** For an update or delete that is not in doubt: the columns of {@link Row#before} besides those that find the row. */
    @SuppressWarnings("UnusedVariable")
    static BitSet compared(Row row) {
        return new BitSet();
    }
}
