/** What each table looked like at each place in the log. One thread, the reader's, owns all state here. */
@NullMarked
package canal.worker.schema;

import org.jspecify.annotations.NullMarked;
