package canal.worker.engine;

import canal.worker.checkpoint.SinkIdentity;
import canal.worker.sink.Sink;
import org.jspecify.annotations.Nullable;

/**
 * One sink, with the destination as it sees it. Each lane has cursors, schema histories and a change buffer of its own.
 *
 * @param encoding equal for lanes whose readers and encoders would make the same bytes of every change; null if no other
 *     lane can use this one's
 */
public record Lane(
        SinkIdentity identity,
        Destination destination,
        Sink sink,
        @Nullable Object encoding) {}
