/**
 * Gathers rows into groups on the sink's thread, and applies them many at a time.
 *
 * <p>Changes of one key are folded into their net effect. Every statement's count of rows is checked, so a target that
 * differs from the source stops the stream.
 */
@NullMarked
package canal.worker.sink.postgresql.rows;

import org.jspecify.annotations.NullMarked;
