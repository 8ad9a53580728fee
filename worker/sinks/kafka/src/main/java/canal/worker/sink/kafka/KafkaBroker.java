package canal.worker.sink.kafka;

import static java.util.Objects.requireNonNullElse;

import canal.api.KafkaSpec;
import canal.worker.login.BearerTokens;
import canal.worker.problem.Problem;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.SinkThreads;
import canal.worker.sink.broker.BrokerCredentials;
import canal.worker.sink.broker.MessageSink;
import canal.worker.sink.broker.Publisher;
import canal.worker.sink.broker.TopicLayouts;
import canal.worker.sink.kafka.producer.BatchProducer;
import canal.worker.sink.route.RoutingRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

public final class KafkaBroker implements MessageSink {
    /** With exactlyOnce, this many are one transaction. */
    private static final int BATCHES_IN_FLIGHT = 16;

    private final KafkaSpec spec;
    private final RoutingRules routes;
    private final KafkaClientSettings settings;
    private final String destination;

    /** @param destination its namespace, if it has one, and its name */
    public KafkaBroker(
            KafkaSpec spec,
            RoutingRules routes,
            BrokerCredentials credentials,
            @Nullable BearerTokens tokens,
            String destination) {
        this.spec = spec;
        this.routes = routes;
        this.settings = new KafkaClientSettings(spec, credentials, tokens, "canal." + destination);
        this.destination = destination;
    }

    @Override
    public Publisher connect(SinkTerm term) throws InterruptedException {
        var clients = new KafkaClients(settings);
        try {
            var topics = new KafkaTopics(clients, spec.createTopics());
            boolean placesKeys = routes.spreadsByKey() || !spec.outbox().isEmpty();
            if (!placesKeys) {
                TopicLayouts.forget(term);
            }
            var placement = new KafkaPlacement(
                    topics,
                    routes,
                    new TopicLayouts(term, placesKeys ? spec.partitioning().revision() : 0));
            placement.prepare(routes.fixedTopics());
            if (!spec.exactlyOnce()) {
                return new IdempotentPublisher(clients, placement, term.threads());
            }
            String cursorTopic = cursorTopic();
            topics.requireCompacted(cursorTopic);
            return new TransactionalPublisher(clients, placement, new CursorTopic(clients, cursorTopic, term), term);
        } catch (KafkaException e) {
            clients.close();
            throw clients.problem(e);
        } catch (RuntimeException | InterruptedException e) {
            clients.close();
            throw e;
        }
    }

    @Override
    public List<Problem> check(Collection<String> names) throws InterruptedException {
        var clients = new KafkaClients(settings);
        try (clients) {
            var topics = new KafkaTopics(clients, spec.createTopics());
            var problems = new ArrayList<Problem>();
            for (String name : names) {
                int present = topics.partitionsOf(name);
                topics.shortage(name, present, routes.partitionsOf(name)).ifPresent(problems::add);
                if (present > 0 && !spec.recordKeys()) {
                    topics.checkAcceptsNullKeys(name).ifPresent(problems::add);
                }
            }
            if (spec.exactlyOnce() && topics.partitionsOf(cursorTopic()) > 0) {
                topics.requireCompacted(cursorTopic());
            }
            return problems;
        } catch (KafkaException e) {
            throw clients.problem(e);
        }
    }

    @Override
    public Batching batching() {
        return new Batching(BatchProducer.BEST_BATCH_BYTES, BATCHES_IN_FLIGHT, settings.linger());
    }

    /** It waits for no broker. Its producer has no transactional id, with which it could fence the leader. */
    @Override
    public void warmUp() {
        try (var clients = new KafkaClients(settings)) {
            var _ = clients.admin();
            var _ = clients.openProducer(SinkThreads.wholeProcess());
            if (spec.exactlyOnce()) {
                clients.openCursorReader().close();
            }
        }
    }

    private String cursorTopic() {
        return requireNonNullElse(spec.cursorTopic(), spec.topicSyntax().legalize("canal-cursor." + destination));
    }

    @Override
    public String toString() {
        return settings.toString();
    }
}
