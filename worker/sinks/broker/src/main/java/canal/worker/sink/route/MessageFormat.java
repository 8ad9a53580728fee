package canal.worker.sink.route;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import canal.worker.sink.SinkReport;
import canal.worker.sink.SinkRequirements;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;

/**
 * What a message holds: its key, value and headers. An implementation is either {@link ByEvent} or
 * {@link ByRow}, and is thread-safe.
 */
public interface MessageFormat extends SinkRequirements {
    /** A format whose messages each hold the rows of an event, which {@link MessageEncoder} routes and splits. */
    interface ByEvent extends MessageFormat {
        /** @param zone in which a TIMESTAMP is shown */
        MessageWriter newWriter(ZoneId zone);
    }

    /** A format that makes its own messages of each row, and names its own topics. */
    interface ByRow extends MessageFormat {
        /** For one thread. */
        Encoder newEncoder(MessageOutput output);

        /** Unless the spec names another. */
        String topicOf(TableName table);

        /** Those in use that belong to no table. */
        List<String> fixedTopics();
    }

    /** Checks what it needs beside the broker, and changes nothing. */
    default void check(SinkReport report) {}

    /** Whether the begin and the commit of a transaction are messages too, when everything goes to one partition. */
    default boolean hasTransactionMarkers() {
        return false;
    }

    /** Whether the delete of a keyed row is followed by a message with that key and no value, for log compaction. */
    default boolean hasTombstones() {
        return false;
    }

    /** Whether a name in a partitioning rule means this column. */
    default boolean namesColumn(String name, String column) {
        return name.equals(column);
    }

    /** The most bytes that {@link Packing#pack} adds to a value. */
    default int envelopeBytes() {
        return 0;
    }

    /** A format whose messages are not sent as they were written. That costs a copy and an object for each. */
    interface Packing extends MessageFormat {
        /** Wraps or joins the messages of one batch, on the sink's thread. Each partition must keep its order. */
        List<BrokerMessage> pack(List<BrokerMessage> messages, long batchId, RoutingSettings settings);

        /** False if these frames can go as they are, which saves the copies. */
        default boolean mustPack(FrameReader frames) {
            return true;
        }
    }

    /** Writes the parts of messages. It belongs to one encoder thread, and must make no network call. */
    interface MessageWriter {
        /** Appends the value, and returns the number of rows in it. If it appends nothing, there is no message. */
        int writeValue(Change change, long messageId, ByteWriter out);

        /**
         * Appends the record key of a row. Equal primary keys must give equal bytes.
         *
         * @param fallback has the key columns that the image lacks
         */
        void writeKey(TableLayout layout, List<Column> keyColumns, RowImage image, RowImage fallback, ByteWriter out);

        /** Appends the record key, if any, of a statement, a marker, or a row whose table has no primary key. */
        void writeKeyWithoutRow(TableName table, ByteWriter out);

        default Map<String, String> headers(Change change) {
            return Map.of();
        }
    }
}
