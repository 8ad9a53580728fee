package canal.worker.assembly;

import canal.api.BrokerSpec;
import canal.api.KafkaSpec;
import canal.api.RabbitMqSpec;
import canal.api.RocketMqSpec;
import canal.worker.manifest.Manifest;
import canal.worker.sink.Sink;
import canal.worker.sink.broker.Access;
import canal.worker.sink.broker.Broker;
import canal.worker.sink.broker.BrokerSink;
import canal.worker.sink.kafka.Kafka;
import canal.worker.sink.rabbitmq.RabbitMq;
import canal.worker.sink.rocketmq.RocketMq;
import canal.worker.sink.route.Routes;
import java.time.ZoneId;

/** Builds the sink for a message broker. No client is loaded but the one that is asked for. */
public final class Brokers {
    private Brokers() {}

    static Sink sink(Manifest manifest, BrokerSpec spec) {
        return new BrokerSink(spec, ZoneId.of(manifest.spec().timeZone()), routes -> broker(manifest, spec, routes));
    }

    public static Broker broker(Manifest manifest, BrokerSpec spec, Routes routes) {
        var access = Access.of(spec, manifest.secrets()::value);
        String destination = (manifest.namespace() == null ? "" : manifest.namespace() + ".") + manifest.name();
        return switch (spec) {
            case KafkaSpec kafka -> new Kafka(kafka, routes, access, destination);
            case RocketMqSpec rocket -> new RocketMq(rocket, routes, access);
            case RabbitMqSpec rabbit -> new RabbitMq(rabbit, access, destination);
        };
    }
}
