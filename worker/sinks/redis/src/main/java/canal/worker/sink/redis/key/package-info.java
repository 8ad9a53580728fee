/**
 * Says which key a row has, and which keys a table may have. It is immutable, and does no I/O.
 *
 * <p>A key can be taken apart in only one way, so different values never give the same key, and a key that no values
 * give is somebody else's. Keys and values are raw strings, and names are text.
 */
@NullMarked
package canal.worker.sink.redis.key;

import org.jspecify.annotations.NullMarked;
