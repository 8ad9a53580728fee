package canal.worker.sink.broker;

import canal.worker.delivery.Delivery;
import canal.worker.problem.Problem;
import java.util.Collection;
import java.util.List;

/** One kind of message broker, with its settings. Its {@code toString} names it and its address, for messages. */
public interface Broker {
    /** Throws a {@link Problem} if the broker cannot be reached or refuses. */
    Publisher connect(Delivery delivery) throws InterruptedException;

    /** Which of these topics would stop the stream. It creates and sends nothing, and throws as {@link #connect} does. */
    List<Problem> check(Collection<String> topics) throws InterruptedException;

    /** See {@link canal.worker.sink.Sink#rehearse}. */
    default void rehearse() {}
}
