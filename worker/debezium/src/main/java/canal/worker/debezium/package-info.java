/**
 * Debezium's messages: rows, schema changes, transactions and heartbeats.
 *
 * <p>Each encoder thread has a {@link canal.worker.debezium.DebeziumEncoder}, which writes a row straight from the
 * binlog's bytes by a plan that it has made for the table's version. A value that the format cannot hold stops the stream.
 */
@NullMarked
package canal.worker.debezium;

import org.jspecify.annotations.NullMarked;
