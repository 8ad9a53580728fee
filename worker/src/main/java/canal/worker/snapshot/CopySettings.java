package canal.worker.snapshot;

import java.util.List;
import java.util.OptionalInt;

/**
 * What to copy from one source, and how fast.
 *
 * @param chunkBytes what one SELECT should give
 * @param maxRowBytes the largest row that may be held in memory
 */
public record CopySettings(List<Request> requests, OptionalInt rowsPerSecond, int chunkBytes, int maxRowBytes) {
    public static final CopySettings NOTHING = new CopySettings(List.of(), OptionalInt.empty(), 0, 0);

    public CopySettings only(List<Request> some) {
        return new CopySettings(some, rowsPerSecond, chunkBytes, maxRowBytes);
    }
}
