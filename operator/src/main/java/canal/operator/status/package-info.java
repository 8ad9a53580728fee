/** Builds a destination's whole status from one observation, and decides whether it is worth a write. All of it is pure. */
@NullMarked
package canal.operator.status;

import org.jspecify.annotations.NullMarked;
