package canal.worker.sink.broker;

import canal.worker.problem.Problem;
import canal.worker.sink.SinkTerm;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * A sink that sends messages, such as a broker. It gets them routed and formatted, and only has to send them.
 * {@link BrokerSink} runs it. Its {@code toString} names it and its address, for problems and the log.
 */
public interface MessageSink {
    /** See {@link canal.worker.sink.RunnerSettings}. */
    record Batching(long batchBytes, int batchesInFlight, Duration linger) {}

    /** Throws a {@link Problem} if the broker cannot be reached or refuses. */
    Publisher connect(SinkTerm term) throws InterruptedException;

    /** Which of these topics would stop the stream. It creates and sends nothing, and throws as {@link #connect} does. */
    List<Problem> check(Collection<String> topics) throws InterruptedException;

    default Batching batching() {
        return new Batching(2 * 1024 * 1024, 4, Duration.ZERO);
    }

    /** See {@link canal.worker.sink.Sink#warmUp}. */
    default void warmUp() {}
}
