/** Real message brokers on loopback, each in processes of its own that never outlive this JVM. */
@NullMarked
package canal.testbed.broker;

import org.jspecify.annotations.NullMarked;
