/**
 * Merges several of the sources' tables into one of the target's, for any sink that writes SQL.
 *
 * <p>{@link canal.worker.sink.shard.ShardEncoder} stands before the sink's encoder, and {@link
 * canal.worker.sink.shard.ShardApplier} before its writer, on the same threads. No change of one shard touches the rows of
 * another: either the key holds each row's origin, or a ledger says whose each key is. At every bookmark the target's
 * table can take the rows of all shards as they are there, and has every column that one of them has.
 */
@NullMarked
package canal.worker.sink.shard;

import org.jspecify.annotations.NullMarked;
