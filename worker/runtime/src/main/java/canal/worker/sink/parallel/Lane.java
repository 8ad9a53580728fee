package canal.worker.sink.parallel;

import canal.worker.sink.SinkBookmark;
import java.util.List;

/**
 * A connection that writes one group at a time. Only the thread that opened it uses it, and its calls must end when that
 * thread is interrupted.
 *
 * @param <C> one change of a row
 */
public interface Lane<C> extends AutoCloseable {
    /** Begins a transaction and writes in it. Returns false, having rolled back, if the target refuses. */
    boolean write(List<C> early);

    /**
     * Writes the rest and the bookmark, and commits. It begins the transaction if {@link #write} has not. Returns false,
     * having rolled back, if the target refuses. If it cannot tell whether the target has committed, it must throw.
     */
    boolean commit(List<C> late, SinkBookmark bookmark);

    void rollback();

    /** Rolls back, without waiting. */
    @Override
    void close();
}
