/**
 * Turns the files of Canal, its adapter or Debezium into manifests that go on where it stopped. Every setting is carried over or
 * listed, and a start position that could skip changes always comes with a note. No note quotes a secret.
 */
@NullMarked
package canal.worker.tool.migration;

import org.jspecify.annotations.NullMarked;
