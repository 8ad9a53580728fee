/** The tables and the binlog of a source, as a comparison reads them. Nothing here is thread-safe. */
@NullMarked
package canal.worker.verify.source;

import org.jspecify.annotations.NullMarked;
