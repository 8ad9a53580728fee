package canal.worker.snapshot;

/** Work for a {@link ChunkFetcher}: one read, the many reads of tables with a key, or the scan of a table without one. */
sealed interface FetchAssignment permits FetchJob, ScanSchedule, KeylessScan {}
