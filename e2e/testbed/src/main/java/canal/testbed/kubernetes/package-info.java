/** Real etcd and Kubernetes API servers on loopback, with no node. They need no privileges, and die with the JVM. */
@NullMarked
package canal.testbed.kubernetes;

import org.jspecify.annotations.NullMarked;
