package canal.worker.verify.compare;

import canal.worker.verify.source.Pace;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** What has been found in one table. */
public final class Tally {
    private final Pace pace;
    private final LongConsumer onProgress;
    private final Consumer<Difference> onDifference;
    private long rows;
    private long differing;
    private long repaired;
    private long behind;
    private long restless;
    private boolean cutShort;
    private boolean refilled;
    private String notRepaired = "";

    /** @param onProgress is given the rows so far */
    public Tally(Pace pace, LongConsumer onProgress, Consumer<Difference> onDifference) {
        this.pace = pace;
        this.onProgress = onProgress;
        this.onDifference = onDifference;
    }

    /** For another pass over the table, which finds again all that has not been repaired. */
    public void startOver() {
        rows = 0;
        differing = repaired;
        behind = 0;
        restless = 0;
        cutShort = false;
        notRepaired = "";
    }

    /** Of the source. */
    public long rows() {
        return rows;
    }

    public long differing() {
        return differing;
    }

    public long repaired() {
        return repaired;
    }

    /** The rows with changes that the target has not applied, though it had time. */
    public long behind() {
        return behind;
    }

    /** The rows that changed too often for a verdict. */
    public long restless() {
        return restless;
    }

    /** Whether more rows may differ than were counted. */
    public boolean isCutShort() {
        return cutShort;
    }

    /** Whether a repair has written the whole table again. */
    public boolean isRefilled() {
        return refilled;
    }

    /** Why the first row that could not be repaired was not, as a clause. Empty if there was none. */
    public String notRepaired() {
        return notRepaired;
    }

    Pace pace() {
        return pace;
    }

    void onCompared(long count) {
        rows += count;
        onReread(count);
    }

    void onReread(long count) {
        onProgress.accept(rows);
        pace.onRead(count);
    }

    void onDifference(Difference difference) {
        differing += difference.rows();
        onDifference.accept(difference);
    }

    void onRepaired(long count) {
        repaired += count;
    }

    /** Every row has been written again, also those that had not been counted. */
    void onRefilled() {
        repaired = differing;
        refilled = true;
        notRepaired = "";
    }

    void onNotRepaired(String why) {
        notRepaired = notRepaired.isEmpty() ? why : notRepaired;
    }

    void onBehind(long count) {
        behind += count;
    }

    /** Names a row that {@link #onBehind} counts. */
    void onLagging(Difference row) {
        onDifference.accept(row);
    }

    void onRestless(long count) {
        restless += count;
    }

    void setCutShort(boolean cut) {
        cutShort = cut;
    }
}
