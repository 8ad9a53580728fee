package canal.worker.sink.kafka;

import static java.util.Objects.requireNonNullElse;

import canal.api.KafkaSpec;
import canal.worker.delivery.Delivery;
import canal.worker.sink.broker.Access;
import canal.worker.sink.broker.Broker;
import canal.worker.sink.broker.Publisher;
import canal.worker.sink.route.Routes;
import org.apache.kafka.common.KafkaException;

public final class Kafka implements Broker {
    private final KafkaSpec spec;
    private final Routes routes;
    private final ClientSettings settings;
    private final String destination;

    /** @param destination its namespace, if it has one, and its name */
    public Kafka(KafkaSpec spec, Routes routes, Access access, String destination) {
        this.spec = spec;
        this.routes = routes;
        this.settings = new ClientSettings(spec, access, "canal." + destination);
        this.destination = destination;
    }

    @Override
    public Publisher connect(Delivery delivery) throws InterruptedException {
        var clients = new Clients(settings);
        try {
            var topics = new Topics(clients, routes, spec.createTopics());
            topics.require(spec.topic());
            if (!spec.exactlyOnce()) {
                return new IdempotentPublisher(clients, topics);
            }
            String cursorTopic =
                    requireNonNullElse(spec.cursorTopic(), spec.topicSyntax().legalize("canal-cursor." + destination));
            topics.requireCompacted(cursorTopic);
            return new TransactionalPublisher(
                    clients, topics, new CursorTopic(clients, cursorTopic, delivery), delivery);
        } catch (KafkaException e) {
            clients.close();
            throw clients.problem(e);
        } catch (RuntimeException | InterruptedException e) {
            clients.close();
            throw e;
        }
    }

    @Override
    public String toString() {
        return settings.toString();
    }
}
