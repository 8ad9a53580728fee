package canal.worker.transaction;

import canal.worker.binlog.QueryEvent;

/** An event inside a transaction that a consumer may want. It owns its bytes. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public sealed interface TransactionEvent {
    EventMetadata metadata();

    /** The bytes that it holds. */
    int size();

    record Rows(EventMetadata metadata, MappedTable table, int eventType, byte[] body) implements TransactionEvent {
        @Override
        public int size() {
            return body.length;
        }
    }

    record Query(EventMetadata metadata, QueryEvent event) implements TransactionEvent {
        @Override
        public int size() {
            return event.sql().length;
        }
    }

    /** The statement behind the rows that follow, with their schema for its default database. */
    record RowsQuery(EventMetadata metadata, QueryEvent event) implements TransactionEvent {
        @Override
        public int size() {
            return event.sql().length;
        }
    }

    /** A value that the next statement depends on, as a SET statement. */
    record Setting(EventMetadata metadata, String sql) implements TransactionEvent {
        @Override
        public int size() {
            return sql.length();
        }
    }

    /** What a MySQL sink has written into its bookmark's row. See {@link TransactionReader#readMarks}. */
    record Mark(EventMetadata metadata, String text) implements TransactionEvent {
        @Override
        public int size() {
            return text.length();
        }
    }

    /** Receives a transaction's events as they are read. */
    @FunctionalInterface
    interface Receiver {
        void accept(TransactionEvent transactionEvent);

        /** If not, row events are passed over without being copied. */
        default boolean wantsRows() {
            return true;
        }
    }
}
