package canal.worker.rules;

import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.schema.TableName;
import java.util.List;

/** The condition under which a table's rows are delivered. Thread-safe. */
public interface RowCondition {
    /** The names of the columns that it reads, in lower case. */
    List<String> columns();

    /**
     * @param columns one for each of its names
     * @throws canal.worker.problem.Problem if it does not suit their types
     */
    Bound bind(TableName table, List<Column> columns);

    /** The condition for one version of a table. It belongs to one thread. */
    @FunctionalInterface
    interface Bound {
        /**
         * @param fallback has the columns that the image lacks, if any image does
         * @throws canal.worker.problem.Problem if there is no certain answer
         */
        boolean holds(RowImage row, RowImage fallback);
    }
}
