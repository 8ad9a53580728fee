package canal.worker.pipeline;

import canal.worker.buffer.EncodedChange;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of one source's changes on its way through the stages. Narrow columns and nulls can grow a hundredfold, so it
 * is encoded in parts.
 */
final class PipelineSlot {
    private static final GatheredChanges NONE = new GatheredChanges(0);

    private GatheredChanges changes = NONE;
    private int source;

    private long messageId;
    private int encoded;
    private List<EncodedChange> part = List.of();
    private @Nullable Problem failure;

    void fill(int from, GatheredChanges newChanges, long id) {
        source = from;
        changes = newChanges;

        messageId = id;
        encoded = 0;
        part = List.of();
        failure = null;
    }

    void clear() {
        fill(0, NONE, 0);
    }

    int source() {
        return source;
    }

    long inputBytes() {
        return changes.weight();
    }

    /** Canal numbers its flat messages by batch, from 1 at each start. Our nearest thing is the slot. */
    long messageId() {
        return messageId;
    }

    GatheredChanges changes() {
        return changes;
    }

    /** How many of its changes are encoded. */
    int encoded() {
        return encoded;
    }

    /** @param problem why the change after this part cannot be encoded, if it cannot */
    void setPart(List<EncodedChange> entries, @Nullable Problem problem) {
        part = entries;
        encoded += entries.size();
        failure = problem;
    }

    /** Lets go of the part, so that it is not in memory beside the next. */
    List<EncodedChange> takePart() {
        List<EncodedChange> taken = part;
        part = List.of();
        return taken;
    }

    /** Why the change after the last part cannot be encoded. */
    @Nullable
    Problem failure() {
        return failure;
    }

    /** Clears a failure that a larger writer or more free heap may fix, and returns whether there was one. */
    boolean retryIfOutOfRoom() {
        boolean outOfRoom = failure != null
                && (failure.reason() == Reason.EVENT_TOO_LARGE || failure.reason() == Reason.OUT_OF_MEMORY);
        if (outOfRoom) {
            failure = null;
        }
        return outOfRoom;
    }

    boolean hasMore() {
        return failure == null && encoded < changes.size();
    }
}
