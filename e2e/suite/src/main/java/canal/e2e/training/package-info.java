/** The run from which the build makes the worker's ahead-of-time cache. */
@NullMarked
package canal.e2e.training;

import org.jspecify.annotations.NullMarked;
