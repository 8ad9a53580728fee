/**
 * The conditions of {@code tables.rows}, in the Common Expression Language. None of this is loaded unless a manifest has
 * one.
 *
 * <p>A condition gives a certain answer or stops the stream, and no message holds a value of a row.
 */
@NullMarked
package canal.worker.expression;

import org.jspecify.annotations.NullMarked;
