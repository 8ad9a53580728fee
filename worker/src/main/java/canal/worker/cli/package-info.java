/** The {@code canal-worker} command: builds a worker from a manifest, and shows its health. */
@NullMarked
package canal.worker.cli;

import org.jspecify.annotations.NullMarked;
