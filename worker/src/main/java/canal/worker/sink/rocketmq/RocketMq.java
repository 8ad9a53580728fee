package canal.worker.sink.rocketmq;

import canal.api.RocketMqSpec;
import canal.worker.delivery.Delivery;
import canal.worker.problem.Problem;
import canal.worker.sink.broker.Access;
import canal.worker.sink.broker.Broker;
import canal.worker.sink.broker.Publisher;
import canal.worker.sink.route.Routes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

public final class RocketMq implements Broker {
    private final RocketMqSpec spec;
    private final Routes routes;
    private final Remoting.Settings settings;
    private final Map<String, Set<String>> brokersByTopic = new ConcurrentHashMap<>();

    public RocketMq(RocketMqSpec spec, Routes routes, Access access) {
        this.spec = spec;
        this.routes = routes;
        this.settings = Remoting.Settings.of(toString(), spec, access);
    }

    @Override
    public Publisher connect(Delivery delivery) throws InterruptedException {
        var remoting = new Remoting(settings);
        try {
            var queues = new Queues(spec, routes, remoting, brokersByTopic);
            var _ = queues.of(spec.topic(), 0);
            return new OrderedPublisher(spec, remoting, queues);
        } catch (RuntimeException | InterruptedException e) {
            remoting.close();
            throw e;
        }
    }

    @Override
    public List<Problem> check(Collection<String> topics) throws InterruptedException {
        try (var remoting = new Remoting(settings)) {
            var queues = new Queues(spec, routes, remoting, brokersByTopic);
            var problems = new ArrayList<Problem>();
            for (String topic : topics) {
                queues.lack(topic).ifPresent(problems::add);
            }
            return problems;
        }
    }

    @Override
    public String toString() {
        return "RocketMQ at " + spec.nameServers();
    }
}
