/** Measures the way from a row event's bytes to a message's, on one thread and with no I/O. */
@NullMarked
package canal.bench.encoders;

import org.jspecify.annotations.NullMarked;
