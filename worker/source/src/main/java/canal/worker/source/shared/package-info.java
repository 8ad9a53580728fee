/**
 * Lets several readers of one binlog use one connection.
 *
 * <pre>
 *   server ──▶ Feed: blocks ─┬─▶ Tap ──▶ reader of sink a
 *                            └─▶ Tap ──▶ reader of sink b
 *   server ──▶ Feed: blocks ───▶ Tap ──▶ reader of sink c, which is behind
 * </pre>
 *
 * <p>Each feed has a thread of its own. The {@link canal.worker.source.shared.SharedBinlog}'s lock guards all that two
 * threads use. A tap changes feeds only at equal offsets of the same file, so its reader gets each byte of the log once.
 * The reader still verifies checksums and continuity, as it does on a connection of its own.
 */
@NullMarked
package canal.worker.source.shared;

import org.jspecify.annotations.NullMarked;
