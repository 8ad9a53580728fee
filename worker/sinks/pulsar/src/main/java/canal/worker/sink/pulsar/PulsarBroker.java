package canal.worker.sink.pulsar;

import canal.api.PulsarSpec;
import canal.worker.problem.Problem;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.broker.BrokerCredentials;
import canal.worker.sink.broker.MessageSink;
import canal.worker.sink.broker.Publisher;
import canal.worker.sink.broker.TopicLayouts;
import canal.worker.sink.route.RoutingRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

public final class PulsarBroker implements MessageSink {
    private static final Logger LOG = LoggerFactory.getLogger(PulsarBroker.class);

    private final PulsarSpec spec;
    private final RoutingRules routes;
    private final ClientSettings settings;
    private final Failures failures;
    private final Fence fence = new Fence(System::nanoTime);

    public PulsarBroker(
            PulsarSpec spec,
            RoutingRules routes,
            BrokerCredentials credentials,
            @Nullable String token,
            String destination) {
        this.spec = spec;
        this.routes = routes;
        this.failures = new Failures(toString());
        this.settings = new ClientSettings(spec, credentials, token, destination);
    }

    @Override
    public Publisher connect(SinkTerm term) throws InterruptedException {
        var client = new Client(settings, failures);
        try {
            var publisher = new PartitionPublisher(
                    client,
                    new PulsarTopics(spec, routes, client),
                    new TopicLayouts(term, spec.partitioning().revision()),
                    term,
                    fence);
            for (String topic : routes.fixedTopics()) {
                publisher.claim(topic);
            }
            if (spec.createSubscription()) {
                LOG.info(
                        "Pulsar keeps each message until the subscription {} has acknowledged it", spec.subscription());
            }
            return publisher;
        } catch (RuntimeException | InterruptedException e) {
            client.close();
            throw e;
        }
    }

    /** It opens no producer, which would fence the leader. */
    @Override
    public List<Problem> check(Collection<String> names) throws InterruptedException {
        try (var client = new Client(settings, failures)) {
            var topics = new PulsarTopics(spec, routes, client);
            var problems = new ArrayList<Problem>();
            // With no topic to look for, it still asks for one, to see whether the broker answers.
            for (String name : names.isEmpty() ? List.of(spec.defaultTopic()) : names) {
                topics.check(name).filter(_ -> !names.isEmpty()).ifPresent(problems::add);
            }
            return problems;
        }
    }

    @Override
    public String toString() {
        return "Pulsar at " + spec.serviceUrl();
    }
}
