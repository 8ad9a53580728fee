package canal.worker.sink.mysql;

import canal.worker.row.RowOperation;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import java.util.BitSet;

/** Says how much of its before-image a change must find in the target. Any thread may call it. */
final class BeforeImages {
    private BeforeImages() {}

    /**
     * For an update or delete that is not in doubt: the columns of {@link Row#before} besides those that find the row. An
     * update needs only those that it sets, so that edits to other columns survive, unless it moves the row to another key.
     */
    static BitSet compared(Row row) {
        TargetTable table = row.table();
        BitSet columns = table.comparable(row.before());
        if (columns.isEmpty()) {
            return columns;
        }
        columns.andNot(row.first().present());
        if (row.event().operation() == RowOperation.UPDATE) {
            BitSet set = row.after().present();
            if (!set.intersects(table.keys().key())) {
                columns.and(set);
            }
        }
        return columns;
    }
}
