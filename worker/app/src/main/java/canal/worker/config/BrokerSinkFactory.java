package canal.worker.config;

import canal.api.BrokerSpec;
import canal.api.KafkaSpec;
import canal.api.PulsarSpec;
import canal.api.RabbitMqSpec;
import canal.api.RocketMqSpec;
import canal.worker.bytes.MemoryBudget;
import canal.worker.debezium.AvroFormat;
import canal.worker.debezium.DebeziumFormat;
import canal.worker.manifest.Manifest;
import canal.worker.sink.Sink;
import canal.worker.sink.broker.BrokerCredentials;
import canal.worker.sink.broker.BrokerSink;
import canal.worker.sink.broker.LetterTopic;
import canal.worker.sink.broker.MessageSink;
import canal.worker.sink.broker.RoutingSettingsFactory;
import canal.worker.sink.kafka.KafkaBroker;
import canal.worker.sink.outbox.Outboxes;
import canal.worker.sink.pulsar.PulsarBroker;
import canal.worker.sink.rabbitmq.RabbitMqBroker;
import canal.worker.sink.rocketmq.RocketMqBroker;
import canal.worker.sink.route.FlatJsonFormat;
import canal.worker.sink.route.MessageFormat;
import canal.worker.sink.route.ProtobufFormat;
import canal.worker.sink.route.RoutingRules;
import java.time.ZoneId;

/** Builds the sink for a message broker. No client is loaded but the one that is asked for. */
public final class BrokerSinkFactory {
    private BrokerSinkFactory() {}

    static Sink sink(Manifest manifest, BrokerSpec spec, MemoryBudget memory) {
        var routes = new RoutingRules(RoutingSettingsFactory.of(spec, format(manifest, spec)));
        return new BrokerSink(
                broker(manifest, spec, routes),
                routes,
                Outboxes.of(spec),
                LetterTopic.of(spec),
                ZoneId.of(manifest.spec().timeZone()),
                memory);
    }

    private static MessageFormat format(Manifest manifest, BrokerSpec spec) {
        return switch (spec.format()) {
            case FLAT_JSON -> new FlatJsonFormat(spec.enumLabels(), spec.hasTombstones());
            case PROTOBUF -> new ProtobufFormat();
            case DEBEZIUM_JSON -> new DebeziumFormat(spec, DestinationFactory.selection(manifest));
            case AVRO -> AvroFormat.of(spec, DestinationFactory.selection(manifest), manifest.secrets()::value);
        };
    }

    public static MessageSink broker(Manifest manifest, BrokerSpec spec, RoutingRules routes) {
        var credentials = BrokerCredentials.of(spec, manifest.secrets()::value);
        String destination = (manifest.namespace() == null ? "" : manifest.namespace() + ".") + manifest.name();
        return switch (spec) {
            case KafkaSpec kafka ->
                new KafkaBroker(
                        kafka,
                        routes,
                        credentials,
                        kafka.oauth() == null && kafka.awsIam() == null
                                ? null
                                : TokenLoginFactory.kafka(kafka, manifest.secrets()),
                        destination);
            case RocketMqSpec rocket -> new RocketMqBroker(rocket, routes, credentials);
            case RabbitMqSpec rabbit -> new RabbitMqBroker(rabbit, credentials, destination);
            case PulsarSpec pulsar ->
                new PulsarBroker(
                        pulsar,
                        routes,
                        credentials,
                        pulsar.tokenSecretRef() == null
                                ? null
                                : manifest.secrets().value(pulsar.tokenSecretRef()),
                        destination);
        };
    }
}
