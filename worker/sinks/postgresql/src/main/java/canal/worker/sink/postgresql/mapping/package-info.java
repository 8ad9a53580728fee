/**
 * What the source's names, types and values become in PostgreSQL. It opens no connection, and any thread may use it.
 *
 * <p>No value is changed except by a rule of the spec, and each such change raises a warning.
 */
@NullMarked
package canal.worker.sink.postgresql.mapping;

import org.jspecify.annotations.NullMarked;
