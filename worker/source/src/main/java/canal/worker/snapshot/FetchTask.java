package canal.worker.snapshot;

import java.util.List;

/** What a {@link FetchThread} is given to do. */
sealed interface FetchTask {
    /** A read whose result takes that place among the results. */
    record Read(FetchJob job, ResultQueue.Slot slot) implements FetchTask {}

    /** Reads that share a transaction, each with its slot. */
    record SmallTables(SmallTablesRead read, List<ResultQueue.Slot> slots) implements FetchTask {}

    record Probe(ScanSchedule.Scheduled<BoundaryProbe> scheduled) implements FetchTask {}

    record Keyless(KeylessScan scan) implements FetchTask {}
}
