/**
 * Turns the inserts into outbox tables into messages of their own, whatever the sink's format.
 *
 * <p>It runs on the encoder threads. A row chooses its topic only within its template, and never one that the worker or
 * the broker keeps for itself.
 */
@NullMarked
package canal.worker.sink.outbox;

import org.jspecify.annotations.NullMarked;
