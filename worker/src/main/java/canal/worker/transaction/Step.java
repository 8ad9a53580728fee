package canal.worker.transaction;

import canal.worker.binlog.QueryEvent;

/** An event inside a transaction that a consumer may want. It owns its bytes. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public sealed interface Step {
    Stamp stamp();

    /** The bytes that it holds. */
    int size();

    record Rows(Stamp stamp, MappedTable table, int eventType, byte[] body) implements Step {
        @Override
        public int size() {
            return body.length;
        }
    }

    record Query(Stamp stamp, QueryEvent event) implements Step {
        @Override
        public int size() {
            return event.sql().length;
        }
    }

    /** The statement behind the rows that follow, with their schema for its default database. */
    record RowsQuery(Stamp stamp, QueryEvent event) implements Step {
        @Override
        public int size() {
            return event.sql().length;
        }
    }

    /** A value that the next statement depends on, as a SET statement. */
    record Setting(Stamp stamp, String sql) implements Step {
        @Override
        public int size() {
            return sql.length();
        }
    }

    /** Takes a transaction's steps as they are read. */
    @FunctionalInterface
    interface Receiver {
        void accept(Step step);

        /** If not, row events are passed over without being copied. */
        default boolean wantsRows() {
            return true;
        }
    }
}
