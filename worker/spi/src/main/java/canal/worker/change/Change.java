package canal.worker.change;

import canal.worker.binlog.QueryEvent;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.SchemaCatalog;
import org.jspecify.annotations.Nullable;

/** One event that a consumer is to see. */
public sealed interface Change {
    ChangeOrigin origin();

    record Begin(ChangeOrigin origin, long threadId) implements Change {}

    /** @param xid unsigned, and 0 for a commit that has none */
    record Commit(ChangeOrigin origin, long xid) implements Change {}

    /**
     * Rows of one table.
     *
     * @param inDoubt whether a consumer may lack these rows or have them: during a snapshot, and at a delete that the
     *     server may log twice
     * @param cascade the foreign-key actions that they may have caused, which the binlog does not show. Null unless the
     *     sink has asked for that
     */
    record Rows(
            ChangeOrigin origin,
            RowsEvent event,
            boolean inDoubt,
            @Nullable CascadePlan cascade) implements Change {
        public Rows(ChangeOrigin origin, RowsEvent event, boolean inDoubt) {
            this(origin, event, inDoubt, null);
        }

        public Rows(ChangeOrigin origin, RowsEvent event) {
            this(origin, event, false);
        }
    }

    /**
     * Never a statement about accounts.
     *
     * @param event null if it changed no permanent table: an annotation, or a statement on temporary tables
     * @param refilled set on the TRUNCATE that a snapshot sends before it sends all rows of this table. With no
     *     event, the change only announces a table that a snapshot begins to read
     * @param schema the source's tables afterwards, if it is from the log of a running stream
     * @param before the same, before it ran
     */
    record Sql(
            ChangeOrigin origin,
            LoggedStatement statement,
            @Nullable QueryEvent event,
            @Nullable TableLayout refilled,
            @Nullable SchemaCatalog schema,
            @Nullable SchemaCatalog before)
            implements Change {
        public Sql(
                ChangeOrigin origin,
                LoggedStatement statement,
                @Nullable QueryEvent event,
                @Nullable TableLayout refilled,
                @Nullable SchemaCatalog schema) {
            this(origin, statement, event, refilled, schema, null);
        }

        public Sql(ChangeOrigin origin, LoggedStatement statement, QueryEvent event, TableLayout refilled) {
            this(origin, statement, event, refilled, null);
        }

        public Sql(ChangeOrigin origin, LoggedStatement statement, @Nullable QueryEvent event) {
            this(origin, statement, event, null, null);
        }

        public Sql(ChangeOrigin origin, LoggedStatement statement) {
            this(origin, statement, null);
        }
    }
}
