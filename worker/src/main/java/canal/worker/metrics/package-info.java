/** Puts a worker's health into Prometheus's terms. It runs on the thread of a scrape, and keeps no state. */
@NullMarked
package canal.worker.metrics;

import org.jspecify.annotations.NullMarked;
