package canal.worker.tool.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Carries over {@code canal.serverMode} and its settings, also under the names that they had up to Canal 1.1.4. */
final class SinkImporter {
    private static final String OLD_SERVERS = "canal.mq.servers";
    private static final long DEFAULT_KAFKA_REQUEST_BYTES = 1024 * 1024;
    private static final List<String> KAFKA_PROPERTIES = List.of(
            "batch.size", "client.id", "compression.type", "linger.ms", "ssl.endpoint.identification.algorithm");

    private final InstanceSettings settings;
    private final DestinationDraft draft;
    private final RoutingImporter routing;
    private final String mode;

    SinkImporter(InstanceSettings settings, DestinationDraft draft) {
        this.settings = settings;
        this.draft = draft;
        this.routing = new RoutingImporter(settings, draft);
        this.mode = settings.text("canal.serverMode").orElse("tcp").toLowerCase(Locale.ROOT);
    }

    boolean isBroker() {
        return !mode.equals("tcp");
    }

    void carryOver() {
        ObjectNode sink = draft.spec().putObject("sink");
        switch (mode) {
            case "tcp" -> tcp(sink.putObject(mode));
            case "kafka" -> kafka(sink.putObject(mode));
            case "rocketmq" -> rocketMq(sink.putObject(mode));
            case "rabbitmq" -> rabbitMq(sink.putObject(mode));
            case "pulsarmq" -> pulsar(sink.putObject("pulsar"));
            default ->
                draft.toDo("canal.serverMode is %s, for which there is no sink. Choose another.".formatted(mode));
        }
    }

    private void tcp(ObjectNode tcp) {
        tcp.put("port", settings.number("canal.port").orElse(11111L));
        String user = settings.text("canal.user").orElse("NAME");
        if (settings.text("canal.passwd").isPresent()) {
            String secret = draft.name() + "-clients";
            tcp.putObject("credentialsSecretRef").put("name", secret);
            draft.toDo(
                    "canal.passwd is only a hash. Create the Secret %s with the keys username, which is %s, and password, which is what the clients send."
                            .formatted(secret, user));
        } else {
            tcp.put("anonymous", true);
            draft.note(
                    "Canal asks its clients for no password, so anonymous is set. Remove it once they can send one.");
        }
        if (settings.flag("canal.instance.get.ddl.isolation", false)) {
            tcp.put("isolateDdl", true);
        }
        if (!draft.name().equals(draft.instance())) {
            draft.toDo("Kubernetes does not take the name %s. Make its clients ask for %s."
                    .formatted(draft.instance(), draft.name()));
        }
    }

    private void kafka(ObjectNode kafka) {
        kafka.put("bootstrapServers", servers("kafka.bootstrap.servers", 9092));
        common(kafka);
        routing.partitions(kafka);
        // A request also holds headers.
        settings.number("kafka.max.request.size", "canal.mq.maxRequestSize")
                .filter(bytes -> bytes != DEFAULT_KAFKA_REQUEST_BYTES)
                .ifPresent(bytes -> kafka.put("maxMessageBytes", bytes / 100 * 95));
        KAFKA_PROPERTIES.forEach(name -> settings.text("kafka." + name)
                .ifPresent(value -> kafka.withObjectProperty("properties").put(name, value)));
        String protocol = settings.text("kafka.security.protocol").orElse("").toUpperCase(Locale.ROOT);
        if (protocol.endsWith("SSL")) {
            kafka.putObject("tls");
            for (String key : List.of("kafka.ssl.truststore.location", "kafka.ssl.keystore.location")) {
                settings.text(key)
                        .ifPresent(_ -> draft.toDo(
                                key + " is a Java key store. Put it in a Secret as PEM, and name that under tls."));
            }
        }
        boolean kerberos =
                settings.flag("kafka.kerberos.enable", settings.flag("canal.mq.kafka.kerberos.enable", false));
        if (kerberos || protocol.startsWith("SASL")) {
            sasl(
                    kafka,
                    kerberos ? "GSSAPI" : settings.text("kafka.sasl.mechanism").orElse("GSSAPI"));
        }
    }

    private void sasl(ObjectNode kafka, String mechanism) {
        String jaas = settings.text("kafka.sasl.jaas.config").orElse("");
        Optional<String> username = jaasOption(jaas, "username");
        Optional<String> password = jaasOption(jaas, "password");
        if (!mechanism.matches("PLAIN|SCRAM-SHA-(256|512)")) {
            draft.toDo("Kafka's SASL mechanism is %s, which is not supported. Give the sink a PLAIN or SCRAM account."
                    .formatted(mechanism));
            return;
        }
        kafka.put("saslMechanism", mechanism);
        if (username.isPresent() && password.isPresent()) {
            login(kafka, username.get(), password.get());
        } else {
            draft.toDo(
                    "kafka.sasl.jaas.config names no account. Put its username and password in a Secret, and name that in credentialsSecretRef.");
        }
    }

    private void rocketMq(ObjectNode rocket) {
        rocket.put("nameServers", servers("rocketmq.namesrv.addr", 9876));
        common(rocket);
        routing.partitions(rocket);
        settings.text("rocketmq.producer.group", "canal.mq.producerGroup")
                .ifPresent(group -> rocket.put("producerGroup", group));
        settings.text("rocketmq.namespace", "canal.mq.namespace").ifPresent(name -> rocket.put("namespace", name));
        settings.text("rocketmq.tag").ifPresent(tag -> rocket.put("tag", tag));
        settings.text("canal.aliyun.accessKey")
                .ifPresent(key -> login(
                        rocket, key, settings.text("canal.aliyun.secretKey").orElse("")));
        if (rocket.at("/partitioning/rules").isArray()
                && settings.flag("canal.mq.enableDynamicQueuePartition", false)) {
            draft.toDo(
                    "enableDynamicQueuePartition hashes over each topic's queues. Write their numbers in partitioning.count or topicCounts, or keys will move.");
        }
    }

    private void rabbitMq(ObjectNode rabbit) {
        String host = settings.text(OLD_SERVERS, "rabbitmq.host").orElse("");
        if (host.startsWith("amqp")) {
            amqpUri(rabbit, host);
        } else {
            rabbit.put("addresses", servers("rabbitmq.host", 5672));
        }
        settings.text("rabbitmq.virtual.host", "canal.mq.vhost").ifPresent(name -> rabbit.put("virtualHost", name));
        settings.text("rabbitmq.exchange", "canal.mq.exchange").ifPresent(name -> rabbit.put("exchange", name));
        common(rabbit);
        settings.text("rabbitmq.username", "canal.mq.username")
                .ifPresent(name -> login(
                        rabbit,
                        name,
                        settings.text("rabbitmq.password", "canal.mq.password").orElse("")));
        Optional<String> queue = settings.text("rabbitmq.queue");
        if (queue.isEmpty()) {
            return;
        }
        if (!rabbit.has("exchange")) {
            rabbit.putObject("declare").put("queue", queue.get());
        } else if (settings.has("rabbitmq.routingKey") && settings.has("rabbitmq.deliveryMode")) {
            String type = settings.text("rabbitmq.deliveryMode").orElse("?");
            rabbit.putObject("declare")
                    .put("exchangeType", type.substring(0, 1).toUpperCase(Locale.ROOT) + type.substring(1))
                    .put("queue", queue.get())
                    .put("bindingKey", settings.text("rabbitmq.routingKey").orElse(""));
        } else {
            draft.note("Not carried over: rabbitmq.queue, which Canal declares and does not bind.");
        }
    }

    private void pulsar(ObjectNode pulsar) {
        common(pulsar);
        routing.partitions(pulsar);
        new PulsarImporter(settings, draft).carryOver(pulsar);
    }

    private void amqpUri(ObjectNode rabbit, String text) {
        URI uri;
        try {
            uri = new URI(text).parseServerAuthority();
        } catch (URISyntaxException _) {
            throw InstanceSettings.invalid("rabbitmq.host", "is not a valid amqp URI. Correct it, or give host:port");
        }
        boolean tls = "amqps".equals(uri.getScheme());
        rabbit.put("addresses", uri.getHost() + ":" + (uri.getPort() > 0 ? uri.getPort() : tls ? 5671 : 5672));
        if (tls) {
            rabbit.putObject("tls");
        }
        if (uri.getPath() != null && uri.getPath().length() > 1) {
            rabbit.put("virtualHost", uri.getPath().substring(1));
        }
        if (uri.getRawUserInfo() != null) {
            List<String> account = Stream.of((uri.getRawUserInfo() + ":").split(":", -1))
                    .map(part -> URLDecoder.decode(part.replace("+", "%2B"), UTF_8))
                    .toList();
            login(rabbit, account.get(0), account.get(1));
        }
    }

    private void common(ObjectNode broker) {
        routing.topics(broker);
        if (!settings.flag("canal.mq.flatMessage", true)) {
            broker.put("format", "Protobuf");
        }
    }

    private void login(ObjectNode broker, String username, String password) {
        Map<String, String> values = new TreeMap<>(Map.of("username", username, "password", password));
        broker.putObject("credentialsSecretRef").put("name", draft.secret(mode, values));
    }

    private String servers(String key, int defaultPort) {
        return Stream.of(settings.text(OLD_SERVERS, key).orElse("").split("[,;]"))
                .map(server -> server.strip().replaceFirst("^\\w+://", ""))
                .filter(server -> !server.isEmpty())
                .map(server -> server.contains(":") ? server : server + ":" + defaultPort)
                .collect(Collectors.joining(","));
    }

    static Optional<String> jaasOption(String jaas, String name) {
        Matcher option = Pattern.compile("\\b" + name + "\\s*=\\s*(?:\"([^\"]*)\"|'([^']*)'|([^\\s;]+))")
                .matcher(jaas);
        return option.find()
                ? Stream.of(1, 2, 3)
                        .flatMap(group -> Stream.ofNullable(option.group(group)))
                        .findFirst()
                : Optional.empty();
    }
}
