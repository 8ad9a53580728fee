package canal.worker.sink.rocketmq;

import canal.api.RocketMqSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.broker.BrokerCredentials;
import canal.worker.sink.broker.MessageSink;
import canal.worker.sink.broker.Publisher;
import canal.worker.sink.broker.TopicLayouts;
import canal.worker.sink.route.RoutingRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.rocketmq.common.message.MessageConst;

public final class RocketMqBroker implements MessageSink {
    private final RocketMqSpec spec;
    private final RoutingRules routes;
    private final RocketMqClient.Settings settings;

    public RocketMqBroker(RocketMqSpec spec, RoutingRules routes, BrokerCredentials credentials) {
        this.spec = spec;
        this.routes = routes;
        spec.outbox().stream().flatMap(outbox -> outbox.headers().stream()).forEach(header -> {
            if (MessageConst.STRING_HASH_SET.contains(header.name())
                    || header.name().isBlank()) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "RocketMQ keeps the property '%s' for itself. Give that header of outbox another name."
                                .formatted(header.name()));
            }
        });
        this.settings = RocketMqClient.Settings.of(toString(), spec, credentials);
    }

    @Override
    public Publisher connect(SinkTerm term) throws InterruptedException {
        var client = new RocketMqClient(settings);
        try {
            var queues = new QueueSelector(spec, routes, client);
            var layouts = new TopicLayouts(term, spec.partitioning().revision());
            for (String topic : routes.fixedTopics()) {
                var _ = queues.addressOf(queues.of(topic, spec.partitioning().fixedPartition(), layouts));
            }
            layouts.store();
            return new OrderedPublisher(spec, client, queues, layouts);
        } catch (RuntimeException | InterruptedException e) {
            client.close();
            throw e;
        }
    }

    @Override
    public List<Problem> check(Collection<String> topics) throws InterruptedException {
        try (var client = new RocketMqClient(settings)) {
            var queues = new QueueSelector(spec, routes, client);
            var problems = new ArrayList<Problem>();
            for (String topic : topics) {
                queues.checkTopic(topic).ifPresent(problems::add);
            }
            return problems;
        }
    }

    @Override
    public String toString() {
        return "RocketMQ at " + spec.nameServers();
    }
}
