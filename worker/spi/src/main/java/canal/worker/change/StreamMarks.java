package canal.worker.change;

import canal.worker.schema.LoggedStatement;
import canal.worker.schema.TableName;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a format asks the reader to add to the stream. A format that asks for nothing pays nothing.
 *
 * @param snapshots whether a snapshot's rows get a {@link StreamMark}
 * @param messageCounters if transactions are to be numbered, makes an encoder that writes nothing, and returns how
 *     many messages a change becomes
 * @param heartbeat how often a {@link #HEARTBEAT} is sent, or zero for never
 */
public record StreamMarks(boolean snapshots, @Nullable Supplier<Encoder> messageCounters, Duration heartbeat) {
    public static final StreamMarks NONE = new StreamMarks(false, null, Duration.ZERO);

    /** The statement of a change that says only that the source is being read. */
    public static final LoggedStatement HEARTBEAT =
            new LoggedStatement(LoggedStatement.Kind.ANNOTATION, "", "", new TableName("", ""), List.of());
}
