/** What a comparison needs of the database that a sink writes to. A connection belongs to the thread that opened it. */
@NullMarked
package canal.worker.verify.copy;

import org.jspecify.annotations.NullMarked;
