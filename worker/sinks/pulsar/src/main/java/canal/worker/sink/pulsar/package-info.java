/**
 * Publishes to Pulsar, with one producer for each partition.
 *
 * <p>The runner's thread sends, and the client's threads report confirmations. A producer never gives a message up for
 * lack of time: it reconnects and sends again in order. Any refusal ends the whole connection, so that no message passes
 * an earlier one.
 */
@NullMarked
package canal.worker.sink.pulsar;

import org.jspecify.annotations.NullMarked;
