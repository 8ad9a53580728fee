/** Reads and repairs the tables of the PostgreSQL sink. */
@NullMarked
package canal.worker.verify.copy.postgresql;

import org.jspecify.annotations.NullMarked;
