/** Reads and repairs the tables of the MySQL sink. */
@NullMarked
package canal.worker.verify.copy.mysql;

import org.jspecify.annotations.NullMarked;
