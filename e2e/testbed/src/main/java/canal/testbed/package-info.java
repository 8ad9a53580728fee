/**
 * Starts the real servers that tests, the demo and the benchmark run against.
 *
 * <p>Any thread may start a server. No process or folder made here outlives the JVM, even one that is killed.
 */
@NullMarked
package canal.testbed;

import org.jspecify.annotations.NullMarked;
