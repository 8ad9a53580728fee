/**
 * Keeps tables in PostgreSQL equal to the source's.
 *
 * <p>The encoder threads write rows as lines of COPY's text, and DDL as steps. The sink's one thread applies both, and
 * commits only at the end of a source transaction, together with the bookmark.
 */
@NullMarked
package canal.worker.sink.postgresql;

import org.jspecify.annotations.NullMarked;
