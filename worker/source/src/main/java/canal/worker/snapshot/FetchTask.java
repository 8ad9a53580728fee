package canal.worker.snapshot;

/** What a {@link FetchThread} is given to do. */
sealed interface FetchTask {
    /** A read whose result takes that place among the results. */
    record Read(FetchJob job, ResultQueue.Slot slot) implements FetchTask {}

    record Probe(ScanSchedule.Scheduled<BoundaryProbe> scheduled) implements FetchTask {}

    record Keyless(KeylessScan scan) implements FetchTask {}
}
