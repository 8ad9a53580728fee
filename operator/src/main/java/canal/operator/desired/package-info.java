/** Says what each Kubernetes object of a destination should be. Nothing here reads or writes the cluster. */
@NullMarked
package canal.operator.desired;

import org.jspecify.annotations.NullMarked;
