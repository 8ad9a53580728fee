/**
 * Connect's data as Avro, in Confluent's wire format.
 *
 * <p>Encoder threads make no network call. They leave a placeholder for a schema id that is not known yet, and the sink's
 * thread asks the registry and fills it in. No message leaves with a placeholder.
 */
@NullMarked
package canal.worker.debezium.avro;

import org.jspecify.annotations.NullMarked;
