package canal.worker.checkpoint;

import org.jspecify.annotations.Nullable;

/**
 * What is stored for one sink.
 *
 * @param late whether it was added to a destination that had started before
 * @param checkpoint null until it has found its start
 */
public record SinkCheckpoint(
        SinkIdentity sink, boolean late, @Nullable Checkpoint checkpoint) {}
