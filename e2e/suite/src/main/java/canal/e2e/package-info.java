/**
 * Uses the product as its users do: a manifest, the worker that {@code make dist} builds, and Canal's own client.
 *
 * <p>Nothing here sees the worker's classes. Each object belongs to one thread, and every wait has a deadline.
 */
@NullMarked
package canal.e2e;

import org.jspecify.annotations.NullMarked;
