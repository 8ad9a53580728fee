/**
 * Keeps rows in Redis, deletes an application's keys when rows change, or appends changes to streams.
 *
 * <p>The encoders write finished commands for every row that the log gives whole. All else becomes a {@link
 * canal.worker.sink.redis.Step} that the writer works out from what Redis holds, on the runner's thread. A key is never
 * left outdated: where its new value cannot be known, it is deleted, and a table that was there whole is copied again.
 *
 * <p>A row here is a map from column names to raw strings, with null for NULL.
 */
@NullMarked
package canal.worker.sink.redis;

import org.jspecify.annotations.NullMarked;
