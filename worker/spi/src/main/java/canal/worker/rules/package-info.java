/**
 * Masks values and filters rows, in one place for every sink and for snapshots.
 *
 * <p>{@link canal.worker.rules.RuleEncoder} stands before a sink's encoder, on the same thread. No format, key or
 * partitioner sees a row that has not passed through it.
 */
@NullMarked
package canal.worker.rules;

import org.jspecify.annotations.NullMarked;
