/** Measures the operator and a real API server under many destinations, with stand-ins for their workers. */
@NullMarked
package canal.bench.control;

import org.jspecify.annotations.NullMarked;
