/**
 * Keeps tables in PostgreSQL equal to the source's.
 *
 * <p>The encoder threads write rows as lines of COPY's text, and DDL as steps. The sink's thread follows DDL and
 * folds rows into groups, each of which a thread of its own may write. Groups commit in order, only at the end of a source
 * transaction, and together with the bookmark.
 */
@NullMarked
package canal.worker.sink.postgresql;

import org.jspecify.annotations.NullMarked;
