package canal.testbed.broker;

import canal.testbed.Daemon;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import canal.testbed.kubernetes.SelfSigned;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One Kafka broker that is its own controller. It has an open listener, and one that wants TLS both ways and SASL. */
public final class KafkaServer implements AutoCloseable {
    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            log.dirs=%1$s
            controller.quorum.voters=1@127.0.0.1:%5$d
            controller.listener.names=CONTROLLER
            inter.broker.listener.name=OPEN
            listeners=OPEN://%2$s:%3$d,SECURE://127.0.0.1:%4$d,CONTROLLER://127.0.0.1:%5$d
            listener.security.protocol.map=OPEN:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT
            listener.name.secure.ssl.client.auth=required
            listener.name.secure.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
            listener.name.secure.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_plain="plain-secret";
            listener.name.secure.oauthbearer.sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;
            listener.name.secure.oauthbearer.connections.max.reauth.ms=3600000
            sasl.enabled.mechanisms=SCRAM-SHA-512,PLAIN,OAUTHBEARER
            ssl.keystore.type=PEM
            ssl.keystore.location=%6$s
            ssl.truststore.type=PEM
            ssl.truststore.location=%7$s
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            log.cleaner.dedupe.buffer.size=4194304
            broker.heartbeat.interval.ms=500
            broker.session.timeout.ms=5000
            quota.window.num=2
            """;

    private static final String FURTHER_SETTINGS = """
            process.roles=broker
            node.id=%d
            log.dirs=%s
            controller.quorum.voters=1@127.0.0.1:%d
            controller.listener.names=CONTROLLER
            inter.broker.listener.name=OPEN
            listeners=OPEN://%s:%d
            listener.security.protocol.map=OPEN:PLAINTEXT,CONTROLLER:PLAINTEXT
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            log.cleaner.dedupe.buffer.size=4194304
            broker.heartbeat.interval.ms=500
            """;

    private static @Nullable KafkaServer shared;

    private final Scratch folder = new Scratch("kafka");
    private final SelfSigned identity = SelfSigned.in(folder, "kafka");
    private final String host;
    private final String classPath;
    private final int port = Ports.free();
    private final int securePort = Ports.free();
    private final int controllerPort = Ports.free();
    private final Map<Scratch, Daemon> further = new HashMap<>();
    private final Daemon daemon;

    /** @param host of the open listener */
    public KafkaServer(String host) {
        this(host, "", List.of());
    }

    /** @param plugins where the classes are that the further settings name */
    public KafkaServer(String host, String moreSettings, List<Path> plugins) {
        this.host = host;
        this.classPath = Stream.concat(Stream.of(Tools.prefix("kafka").resolve("lib/*")), plugins.stream())
                .map(Path::toString)
                .collect(Collectors.joining(":"));
        daemon = start(
                folder,
                SETTINGS.formatted(
                                folder.resolve("data"),
                                host,
                                port,
                                securePort,
                                controllerPort,
                                folder.write("keystore.pem", key() + certificate()),
                                identity.certificate())
                        + moreSettings);
    }

    /** Adds one with an open listener to the cluster. */
    public void addBroker() {
        var own = new Scratch("kafka");
        further.put(
                own,
                start(
                        own,
                        FURTHER_SETTINGS.formatted(
                                further.size() + 2, own.resolve("data"), controllerPort, host, Ports.free())));
    }

    private Daemon start(Scratch folder, String settings) {
        String file = folder.write("server.properties", settings).toString();
        folder.run(
                Jvm.command("kafka", "kafka.tools.StorageTool", "format", "-t", "Y2FuYWwtdGVzdC1rYWZrYQ", "-c", file));
        return Daemon.logging(
                "Kafka Server started", folder, Jvm.command("kafka", "-cp", classPath, "kafka.Kafka", file));
    }

    /** A test that stops it must start it again. */
    public static synchronized KafkaServer shared() {
        if (shared == null) {
            shared = new KafkaServer("127.0.0.1");
        }
        return shared;
    }

    public String address() {
        return host + ":" + port;
    }

    public String secureAddress() {
        return "127.0.0.1:" + securePort;
    }

    /** The server's own, and the only one that it takes from clients. */
    public String certificate() {
        return folder.read(identity.certificate().toString());
    }

    public String key() {
        return folder.read(identity.key().toString());
    }

    public Daemon daemon() {
        return daemon;
    }

    @Override
    public void close() {
        further.values().forEach(Daemon::kill);
        further.keySet().forEach(Scratch::close);
        daemon.kill();
        folder.close();
    }
}
