/** Alibaba's Canal as a program for the benchmark to start. It has a class path of its own. */
@NullMarked
package canal.bench.canal;

import org.jspecify.annotations.NullMarked;
