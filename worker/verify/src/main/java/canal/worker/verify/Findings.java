package canal.worker.verify;

import canal.worker.verify.compare.Difference;

/** Is told what a {@link Verification} finds, on its thread. */
public interface Findings {

    /** @param rows of this table so far */
    void onProgress(String table, long rows, int percent);

    void onDifference(String table, Difference difference);

    void onTable(TableResult result);

    /** About something that leaves the result as it is. */
    void onWarning(String message);
}
