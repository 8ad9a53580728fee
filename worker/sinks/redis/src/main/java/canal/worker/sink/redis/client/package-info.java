/**
 * Talks to one Redis, to the primary that sentinels name, or to a cluster. An instance belongs to one thread.
 *
 * <p>Keys and values are {@linkplain canal.worker.sink.redis.client.Raw raw strings}. No message holds either. Once a later
 * connection has claimed a server, nothing that an earlier one writes takes effect.
 */
@NullMarked
package canal.worker.sink.redis.client;

import org.jspecify.annotations.NullMarked;
