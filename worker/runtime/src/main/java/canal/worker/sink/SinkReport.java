package canal.worker.sink;

import canal.worker.problem.Problem;

/** Takes what a sink finds for {@code canal-worker check}. */
public interface SinkReport {
    void ok(String message);

    /** The stream would run, but perhaps not as meant. */
    void warn(String message);

    /** The stream would stop, or miss changes. */
    void fail(Problem problem);
}
