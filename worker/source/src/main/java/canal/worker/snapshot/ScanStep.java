package canal.worker.snapshot;

/** One request to the server in the scan of a table. The thread that runs it leaves the outcome in it. */
sealed interface ScanStep permits ChunkRead, BoundaryProbe {}
