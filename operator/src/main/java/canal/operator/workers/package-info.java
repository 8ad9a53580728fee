/**
 * Knows what the worker pods are doing, and decides which of them to replace.
 *
 * <p>Reports are fetched in the background, so that a dead pod never holds up a reconciliation.
 */
@NullMarked
package canal.operator.workers;

import org.jspecify.annotations.NullMarked;
