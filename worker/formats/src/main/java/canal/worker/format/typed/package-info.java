/**
 * Writes rows as JSON with typed values, for sinks that store documents.
 *
 * <p>It keeps no state. No value loses a digit or a byte, and it looks the same whether it was logged or copied.
 */
@NullMarked
package canal.worker.format.typed;

import org.jspecify.annotations.NullMarked;
