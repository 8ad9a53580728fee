/**
 * Keeps the Kubernetes objects of each CanalDestination, and its status.
 *
 * <p>The operator SDK reconciles one destination on one thread at a time. The operator is never in a stream's path:
 * workers elect, route and store without it, and it never writes the content of a Lease or a checkpoint that exists.
 */
@NullMarked
package canal.operator;

import org.jspecify.annotations.NullMarked;
