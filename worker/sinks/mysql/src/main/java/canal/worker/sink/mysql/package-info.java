/**
 * Applies changes to another MySQL or MariaDB.
 *
 * <p>The encoders write each value as SQL. The runner's thread, and for a backlog those of further connections, join those into statements, which depends on
 * the target's tables as they are by then. A target transaction holds whole source transactions and the bookmark after
 * them, and commits only when every statement has found the rows that it should.
 */
@NullMarked
package canal.worker.sink.mysql;

import org.jspecify.annotations.NullMarked;
