package canal.worker.sink.broker;

import canal.worker.delivery.Delivery;

/** One kind of message broker, with its settings. Its {@code toString} names it and its address, for messages. */
public interface Broker {
    /** Throws a {@link canal.worker.problem.Problem} if the broker cannot be reached or refuses. */
    Publisher connect(Delivery delivery) throws InterruptedException;
}
