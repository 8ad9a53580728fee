/**
 * Measures how fast each reader catches up on the same binlog. {@code docs/performance.md} gives the method.
 *
 * <p>One reader runs at a time, in a fresh process. A run counts only if what it delivered is what was written.
 */
@NullMarked
package canal.bench;

import org.jspecify.annotations.NullMarked;
