/**
 * Follows the source's DDL. An encoder's thread plans each statement, and the sink's thread carries out the plan.
 *
 * <p>Afterwards the stored rows equal the source's. Where that cannot be known, the stream stops.
 */
@NullMarked
package canal.worker.sink.postgresql.ddl;

import org.jspecify.annotations.NullMarked;
