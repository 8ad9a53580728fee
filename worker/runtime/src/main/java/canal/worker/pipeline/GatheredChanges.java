package canal.worker.pipeline;

import canal.worker.buffer.EncodedChange;
import canal.worker.capture.CapturedChange;
import canal.worker.change.Change;
import canal.worker.change.GtidFields;
import java.util.Arrays;

/** A run of changes, each weighed by the memory that it holds. */
final class GatheredChanges {
    private static final int CHANGE_OVERHEAD_BYTES = 128;

    private CapturedChange[] changes;

    /** The weight of the changes before each index. */
    private long[] weightBefore;

    private int size;

    GatheredChanges(int expected) {
        changes = new CapturedChange[expected];
        weightBefore = new long[expected + 1];
    }

    void add(CapturedChange captured) {
        if (size == changes.length) {
            changes = Arrays.copyOf(changes, 2 * size + 4);
            weightBefore = Arrays.copyOf(weightBefore, changes.length + 1);
        }
        changes[size] = captured;
        weightBefore[size + 1] = weightBefore[size] + weightOf(captured);
        size++;
    }

    int size() {
        return size;
    }

    CapturedChange get(int index) {
        return changes[index];
    }

    long weight() {
        return weightBefore[size];
    }

    long weightBetween(int from, int to) {
        return weightBefore[to] - weightBefore[from];
    }

    private static int weightOf(CapturedChange captured) {
        Change change = captured.change();
        GtidFields gtid = change == null ? null : change.origin().gtid();
        return captured.size()
                + CHANGE_OVERHEAD_BYTES
                + EncodedChange.gtidBytes(captured.kind(), captured.after())
                + (gtid == null ? 0 : gtid.executedSet().length());
    }
}
