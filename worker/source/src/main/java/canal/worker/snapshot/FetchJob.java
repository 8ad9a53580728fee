package canal.worker.snapshot;

import java.util.List;

/** Something to read from the source in one transaction. */
@FunctionalInterface
non-sealed interface FetchJob extends FetchAssignment {
    /** The statements with which {@link #run} begins. They are sent together with those that begin the transaction. */
    default List<String> firstStatements(SnapshotSession session) {
        return List.of();
    }

    FetchFindings run(SnapshotSession session);

    /** Abandons a result that is too large, and its connection. Fewer rows are then asked for. */
    final class TooMuchException extends RuntimeException {
        TooMuchException() {
            super(null, null, false, false);
        }
    }
}
