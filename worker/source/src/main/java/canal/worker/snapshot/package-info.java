/**
 * Takes snapshots: reads a source's existing rows into its stream, with no lock and no write.
 *
 * <pre>
 *   binlog ─────┬───────────────────────────────────┬──▶
 *         low watermark    SELECT one chunk    end of the binlog: the chunk goes here
 *               └─ changes that it may have missed ─┘
 * </pre>
 *
 * <p>A {@link canal.worker.snapshot.ChunkFetcher}'s threads read chunks side by side, and hand them over in key order.
 * The reader's thread owns all other state. Once it has passed on the binlog up to a chunk's position, it applies the changes that the SELECT may have
 * missed to the chunk, and passes the chunk on between two transactions. A snapshot row therefore has exactly the values
 * that it had at that position. If that cannot be proven, the chunk is read again.
 *
 * <p>A table with no key cannot be read in chunks. A {@link canal.worker.snapshot.KeylessScan} reads it in one consistent
 * view, after a TRUNCATE. Until its last row has been passed on, any change to it other than an insert waits.
 */
@NullMarked
package canal.worker.snapshot;

import org.jspecify.annotations.NullMarked;
