/**
 * Reads rows in a form that is the same on every server.
 *
 * <p>Two cells are equal exactly if the target holds what the sink would have made of the source's value. Nothing here
 * is thread-safe.
 */
@NullMarked
package canal.worker.verify.row;

import org.jspecify.annotations.NullMarked;
