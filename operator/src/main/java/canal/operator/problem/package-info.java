/** Why a destination is as it is, in words for the person on call. Every other package may use this one. */
@NullMarked
package canal.operator.problem;

import org.jspecify.annotations.NullMarked;
