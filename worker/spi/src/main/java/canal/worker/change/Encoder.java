package canal.worker.change;

import canal.worker.bytes.ByteWriter;

/** Writes one format. An instance belongs to one thread. */
public interface Encoder {
    /**
     * Appends the final bytes of a change, which may be none, and returns the number of its rows.
     *
     * @throws canal.worker.problem.Problem if the event is damaged; what was appended is then of no use
     */
    int encode(Change change, long messageId, ByteWriter out);

    /** The changes that follow are from this one of the destination's sources, counted in the spec's order. */
    default void onSource(int index) {}
}
