/**
 * Compares one table, in two steps.
 *
 * <p>A <em>sweep</em> reads both sides at no particular position, and finds the keys whose rows look different. Lag alone
 * makes many such <em>suspects</em>. A <em>round</em> then reads those rows again, the target's together with its
 * bookmark, and lays the source's binlog between the two reads. So it knows each version that the source has had since,
 * and which of them the target should hold.
 */
@NullMarked
package canal.worker.verify.compare;

import org.jspecify.annotations.NullMarked;
