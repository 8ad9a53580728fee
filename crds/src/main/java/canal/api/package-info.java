/**
 * The CanalDestination resource, and the contract between the operator and its workers.
 *
 * <p>The types are immutable. Their constructors apply the same defaults as the API server, so a manifest means the
 * same with and without a cluster. A missing required text becomes empty, which {@link canal.api.SpecRules} refuses.
 */
@NullMarked
package canal.api;

import org.jspecify.annotations.NullMarked;
