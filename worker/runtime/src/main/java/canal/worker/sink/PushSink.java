package canal.worker.sink;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.problem.Problem;
import canal.worker.problem.Warnings;
import java.util.List;
import java.util.Optional;

/**
 * A sink that writes to its target, as opposed to one that clients pull from. {@link SinkRunner} does its batching,
 * retries, checkpoints and health. A new sink implements {@link RowSink} or the broker module's {@code MessageSink},
 * which both build on this. Its {@code toString} names the target, for the log.
 */
public interface PushSink extends Sink {
    RunnerSettings runnerSettings();

    /**
     * Opens a connection, at the start of a term and again after each failure. A sink that stores a bookmark must fence
     * earlier leaders here, before it reads that bookmark.
     *
     * @throws Problem if the target cannot be reached or refuses
     */
    SinkConnection connect(SinkTerm term) throws InterruptedException;

    /** The problem to show if the target has kept the runner waiting too long. Called from any thread. */
    default Optional<Problem> slowness(SinkWait waiting) {
        return Optional.empty();
    }

    /** Called from any thread. */
    default List<Warnings.Warning> warnings() {
        return List.of();
    }

    /** See {@link Session#conflicts}. Called from any thread. */
    default long conflicts() {
        return 0;
    }

    /** With {@link RunnerSettings.Retry#NEVER}, receives the failure that has stopped the runner. */
    default void onFatal(Problem problem) {}

    @Override
    default Session open(ChangeBuffer changeBuffer, SinkThreads threads) {
        return new SinkRunner(this, changeBuffer, threads);
    }

    @Override
    default void close() {}
}
