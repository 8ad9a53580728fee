/**
 * Connections to PostgreSQL, and what its catalog says of a table. A connection belongs to one thread at a time.
 */
@NullMarked
package canal.worker.sink.postgresql.server;

import org.jspecify.annotations.NullMarked;
