/**
 * A real Kubernetes cluster for tests and the demo, from one of two providers. It has a kubeconfig of its own, and ends
 * with the JVM.
 */
@NullMarked
package canal.e2e.cluster;

import org.jspecify.annotations.NullMarked;
