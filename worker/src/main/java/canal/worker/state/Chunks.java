package canal.worker.state;

import java.util.Set;

/** Immutable pieces of state that are too large for the checkpoint. They are written first, and then named by it. */
public interface Chunks {
    int MAX_BYTES = 512 * 1024;

    /** Stores the content durably, and returns a name for it. */
    String put(byte[] content);

    /** @throws canal.worker.problem.Problem if the chunk is missing or is not what was put */
    byte[] get(String name);

    /** Deletes every other chunk, but never one that a later leader has put. */
    void retainOnly(Set<String> names);
}
