package canal.worker.sink.redis;

import canal.worker.change.CascadePlan;
import canal.worker.row.RowOperation;
import canal.worker.sink.LetterDraft;
import canal.worker.sink.redis.client.Commands;
import canal.worker.sink.redis.key.KeySpace;
import canal.worker.sink.redis.key.TableShape;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One thing that the writer does for a change. {@link StepBytes} carries it there from the encoder. */
sealed interface Step {
    /**
     * Comes before the steps for a table's rows.
     *
     * @param fingerprint of the shape, which is read only if that is new
     */
    record Table(long fingerprint, ByteBuffer shape, boolean snapshot) implements Step {}

    /** Sets or deletes keys, whatever they hold. */
    record Write(Commands commands) implements Step {}

    /** Adds one entry to a stream. */
    record Append(Commands command, @Nullable LetterDraft draft) implements Step {}

    /**
     * A change of one row that depends on what Redis holds.
     *
     * @param before the columns that identify the row or are in its key, as far as the log has them
     */
    record Edit(
            TableShape shape,
            KeySpace space,
            RowOperation operation,
            Map<String, @Nullable String> before,
            Map<String, @Nullable String> after,
            Extent extent,
            @Nullable LetterDraft draft)
            implements Step {}

    /** How much of the new row the log gives. */
    enum Extent {
        WHOLE,
        /** The other columns are as they were. */
        CHANGES,
        /** Some new value is not known. */
        LACKING
    }

    /** Deletes every key that has these values, since the log lacks the others. */
    record Sweep(KeySpace space, Map<String, @Nullable String> known) implements Step {}

    /**
     * The foreign keys' actions for one row. Column names are in lower case.
     *
     * @param changed null for a delete
     */
    record Cascade(
            CascadePlan plan,
            Map<String, @Nullable String> before,
            @Nullable Map<String, @Nullable String> changed) implements Step {}

    record Statement(String position, long epochSeconds, List<TableEffect> effects) implements Step {}
}
