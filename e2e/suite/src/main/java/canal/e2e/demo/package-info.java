/** What {@code make demo} shows: the example manifest, a shop that takes orders, and a failover that loses none of them. */
@NullMarked
package canal.e2e.demo;

import org.jspecify.annotations.NullMarked;
