package canal.e2e.chaos;

import canal.e2e.chaos.History.Batch;
import java.util.List;

/** What takes one destination's changes, and records them. */
interface Downstream extends AutoCloseable {
    /** Strikes whatever the sink talks to. */
    void crash();

    boolean hasReached(long number);

    List<Batch> batches();

    @Override
    void close();
}
