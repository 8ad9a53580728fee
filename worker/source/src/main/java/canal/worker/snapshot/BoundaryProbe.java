package canal.worker.snapshot;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Looks up the keys at which the next chunks end, so that they can be read side by side. Rows may come and go meanwhile,
 * which only changes the sizes of those chunks.
 */
final class BoundaryProbe implements ScanStep {
    /** Each further key makes the server walk the index from the start again, so only a long link is worth it. */
    private static final Duration ROUND_TRIP_FOR_EACH_KEY = Duration.ofMillis(6);

    private static final int MAX_KEYS = 4;

    private final KeyRange range;
    private final int chunkRows;
    private final int maxKeyBytes;
    private final List<List<String>> found = new ArrayList<>();

    BoundaryProbe(KeyRange range, int chunkRows, int maxKeyBytes) {
        this.range = range;
        this.chunkRows = chunkRows;
        this.maxKeyBytes = maxKeyBytes;
    }

    void run(SnapshotSession session) {
        long count = Math.min(MAX_KEYS, 1 + session.roundTrip().dividedBy(ROUND_TRIP_FOR_EACH_KEY));
        // In one view the keys are sure to ascend.
        var statements = new ArrayList<>(List.of("START TRANSACTION READ ONLY"));
        LongStream.rangeClosed(1, count).forEach(chunks -> statements.add(range.keyQuery(chunks * chunkRows - 1)));
        statements.add("COMMIT");
        session.sendAhead(statements);
        session.connection().execute(statements.getFirst());
        for (String query : statements.subList(1, statements.size() - 1)) {
            List<String> key = range.readKey(session, query, maxKeyBytes);
            found.add(key.isEmpty() ? range.upTo() : key);
        }
        session.end();
    }

    /** The last key of the range stands for each chunk that it has no room for. */
    List<List<String>> found() {
        return found;
    }

    int chunkRows() {
        return chunkRows;
    }
}
