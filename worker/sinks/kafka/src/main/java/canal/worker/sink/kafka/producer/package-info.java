/**
 * A Kafka producer that takes whole batches.
 *
 * <p>{@code KafkaProducer} takes one record at a time, as arrays of its own, and makes a future and a callback for each.
 * That cost more than all else that is done to a row. Here a record is copied once, from the change buffer into the
 * request. Connections, TLS, SASL, versions, metadata and the layout of requests are still left to Kafka's client library.
 *
 * <p>The sink's thread uses the {@link canal.worker.sink.kafka.producer.BatchProducer}: it writes record batches, and
 * waits for the transaction coordinator. The {@code kafka-sender} thread owns the network and each partition's queue.
 *
 * <p>A partition's records are numbered without gaps, and a batch keeps its numbers however often it is sent. So a broker
 * stores each record once and in order. Any failure that a retry cannot mend ends the producer, which sends nothing more.
 */
@NullMarked
package canal.worker.sink.kafka.producer;

import org.jspecify.annotations.NullMarked;
