package canal.worker.debezium;

import canal.api.BrokerSpec;
import canal.api.SchemaRegistrySpec;
import canal.api.SecretKeyRef;
import canal.worker.debezium.avro.AvroConverter;
import canal.worker.debezium.avro.SchemaRegistry;
import canal.worker.filter.ChangeSelection;
import canal.worker.problem.Problem;
import canal.worker.sink.SinkReport;
import canal.worker.sink.broker.BrokerCredentials;
import canal.worker.sink.route.BrokerMessage;
import canal.worker.sink.route.FrameReader;
import canal.worker.sink.route.MessageFormat;
import canal.worker.sink.route.RoutingSettings;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** Debezium's messages as Avro, with their schemas in a registry. */
public final class AvroFormat extends DebeziumFormat implements MessageFormat.Packing {
    private final SchemaRegistry registry;
    private final AvroConverter avro;

    private AvroFormat(BrokerSpec spec, ChangeSelection selection, SchemaRegistry registry, AvroConverter avro) {
        super(spec, selection, avro);
        this.registry = registry;
        this.avro = avro;
    }

    public static AvroFormat of(BrokerSpec spec, ChangeSelection selection, Function<SecretKeyRef, String> secrets) {
        SchemaRegistrySpec given = Objects.requireNonNull(spec.schemaRegistry());
        var registry =
                new SchemaRegistry(given, BrokerCredentials.of(given.credentialsSecretRef(), given.tls(), secrets));
        return new AvroFormat(spec, selection, registry, new AvroConverter(given.subjects(), registry));
    }

    /** Fills in the schema ids. That comes before a key is hashed, since its id is a part of it. */
    @Override
    public List<BrokerMessage> pack(List<BrokerMessage> messages, long batchId, RoutingSettings settings) {
        return messages.stream().map(this::resolved).toList();
    }

    @Override
    public boolean mustPack(FrameReader frames) {
        return avro.hasPlaceholder(frames);
    }

    private BrokerMessage resolved(BrokerMessage message) {
        byte[] key = message.key();
        return new BrokerMessage(
                message.topic(),
                message.partition(),
                key == null ? null : avro.resolved(key),
                message.headers(),
                avro.resolved(message.body()));
    }

    @Override
    public void check(SinkReport report) {
        try {
            registry.check(name() + "-value");
            report.ok(registry + " answers.");
        } catch (Problem problem) {
            report.fail(problem);
        }
    }
}
