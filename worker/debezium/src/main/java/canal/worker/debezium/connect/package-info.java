/**
 * Kafka Connect's data model, in which Debezium describes its messages, and its JSON form.
 *
 * <p>Schemas are immutable and shared. A writer belongs to one thread.
 */
@NullMarked
package canal.worker.debezium.connect;

import org.jspecify.annotations.NullMarked;
