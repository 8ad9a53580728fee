package canal.worker.checkpoint;

import canal.worker.binlog.GtidSet;
import canal.worker.delivery.Progress;
import java.util.List;

/**
 * Everything that a new leader needs.
 *
 * @param source the name that the spec gives it
 * @param leftOut transactions of the source that are not delivered wherever they lie
 * @param schemaChunks hold the schema history from the oldest cursor on
 */
public record Checkpoint(String source, GtidSet leftOut, List<String> schemaChunks, Progress progress) {}
