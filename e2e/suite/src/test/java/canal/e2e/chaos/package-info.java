/**
 * Strikes running destinations with seeded faults, and judges what a consumer and the store saw.
 *
 * <p>{@code Writer}, {@code Subscriber} and {@code StateLog} each have a thread, and only record. {@code Checker} reads the
 * records, and shares no code with the worker.
 */
package canal.e2e.chaos;
