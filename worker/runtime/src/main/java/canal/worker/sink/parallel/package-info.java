/**
 * Applies whole source transactions over several connections, whatever the target.
 *
 * <p>A {@link canal.worker.sink.parallel.Wave} cuts neighbouring transactions into groups. All groups write at once what
 * depends on no earlier group. Then each in its turn writes the rest and the bookmark, and commits. So a reader only ever
 * sees a prefix of the source's transactions, and the bookmark says which.
 *
 * <p>The runner's thread plans, and writes the first group. Each further connection has a thread of its own, which works
 * only while the runner's thread is inside {@link canal.worker.sink.parallel.Lanes#apply}.
 */
@NullMarked
package canal.worker.sink.parallel;

import org.jspecify.annotations.NullMarked;
