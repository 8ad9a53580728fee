/**
 * Compares the database of a sink with its sources while both take writes, and repairs it.
 *
 * <p>One thread does all of it, with one connection to each server. It takes no lock on a source and writes nothing
 * there. A table counts as equal only if each of its rows was seen to be, and whatever fails makes it not compared.
 */
@NullMarked
package canal.worker.verify;

import org.jspecify.annotations.NullMarked;
