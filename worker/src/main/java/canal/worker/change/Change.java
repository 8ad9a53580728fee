package canal.worker.change;

import canal.worker.row.RowsEvent;
import canal.worker.schema.Statement;

/** One event that a consumer is to see. */
public sealed interface Change {
    Origin origin();

    record Begin(Origin origin, long threadId) implements Change {}

    /** @param xid unsigned, and 0 for a commit that has none */
    record Commit(Origin origin, long xid) implements Change {}

    record Rows(Origin origin, RowsEvent event) implements Change {}

    /** Never a statement about accounts. */
    record Sql(Origin origin, Statement statement) implements Change {}
}
