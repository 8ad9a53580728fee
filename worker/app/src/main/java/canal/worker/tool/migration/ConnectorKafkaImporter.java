package canal.worker.tool.migration;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Carries over the brokers that a connector writes to, and its login there. */
final class ConnectorKafkaImporter {
    static final String PRODUCER = "producer.override.";

    /** These stand, among the producer's settings, for the parts of a KafkaConnect resource that name Secrets. */
    static final String STRIMZI_TLS = "strimzi.tls";

    static final String STRIMZI_LOGIN = "strimzi.authentication";

    private static final String JAAS = "sasl.jaas.config";
    private static final Pattern EXTENSION = Pattern.compile("\\bextension_(\\w+)\\s*=");

    private final ConnectorSettings settings;
    private final DestinationDraft draft;
    private final ObjectNode kafka;

    /** Of the producer whose brokers and login are used. */
    private String prefix = PRODUCER;

    ConnectorKafkaImporter(ConnectorSettings settings, DestinationDraft draft, ObjectNode kafka) {
        this.settings = settings;
        this.draft = draft;
        this.kafka = kafka;
    }

    void carryOver() {
        settings.requireLike(ServerProperties.SINK_TYPE, "kafka", "is not kafka, and only that sink is imported");
        brokers();
        kafka.put("createTopics", true);
        boolean enabled =
                settings.text("exactly.once.source.support").orElse("").equalsIgnoreCase("enabled");
        if (settings.text("exactly.once.support").orElse("").equalsIgnoreCase("required") || enabled) {
            kafka.put("exactlyOnce", true);
        }
        // A request also holds headers.
        settings.number(PRODUCER + "max.request.size")
                .ifPresent(bytes -> kafka.put("maxMessageBytes", bytes / 100 * 95));
        for (String name : List.of("batch.size", "compression.type", "linger.ms")) {
            settings.text(PRODUCER + name)
                    .ifPresent(value -> kafka.withObjectProperty("properties").put(name, value));
        }
        String protocol = settings.text(prefix + "security.protocol").orElse("").toUpperCase(Locale.ROOT);
        if (protocol.endsWith("SSL")) {
            tls();
        }
        if (protocol.startsWith("SASL")) {
            sasl();
        }
        if (settings.raw(PRODUCER + STRIMZI_LOGIN).isPresent()) {
            draft.toDo("The KafkaConnect has authentication. Give the sink that login.");
        }
    }

    private void brokers() {
        Optional<String> own = known(PRODUCER + "bootstrap.servers");
        Optional<String> brokers = own;
        for (String history : List.of("schema.history.internal.", "database.history.")) {
            if (brokers.isEmpty()) {
                brokers = known(history + "kafka.bootstrap.servers");
                prefix = history + "producer.";
            }
        }
        if (brokers.isEmpty()) {
            draft.toDo("The brokers are not known. Write them in bootstrapServers, with their tls and login.");
        } else if (own.isEmpty()) {
            draft.note(
                    "The brokers and their login are those of the schema history. Check that the records went there too.");
        }
        kafka.put(
                "bootstrapServers",
                Stream.of(brokers.orElse("unknown:9092").split(",", -1))
                        .map(broker -> broker.strip().replaceFirst("^\\w+://", ""))
                        .filter(broker -> !broker.isEmpty())
                        .collect(Collectors.joining(",")));
    }

    private Optional<String> known(String key) {
        return settings.raw(key).filter(value -> !ConnectorSettings.refersElsewhere(value));
    }

    private void tls() {
        kafka.putObject("tls");
        for (String store : List.of(
                "ssl.truststore.location",
                "ssl.truststore.certificates",
                "ssl.keystore.location",
                "ssl.keystore.key",
                STRIMZI_TLS)) {
            if (settings.raw(prefix + store).isPresent()) {
                draft.toDo(
                        "Kafka's client has certificates of its own. Put them in a Secret as PEM, and name that under the sink's tls.");
            }
        }
        settings.ignoreAllUnder(prefix + "ssl.truststore.");
        settings.ignoreAllUnder(prefix + "ssl.key");
    }

    private void sasl() {
        String mechanism = settings.text(prefix + "sasl.mechanism").orElse("GSSAPI");
        String jaas = settings.raw(prefix + JAAS).orElse("");
        String handlers = settings.raw(prefix + "sasl.client.callback.handler.class")
                        .orElse("")
                + settings.raw(prefix + "sasl.login.callback.handler.class").orElse("");
        if (mechanism.equals("AWS_MSK_IAM") || handlers.contains("msk.auth.iam")) {
            kafka.putObject("awsIam");
            draft.toDo("Give the pods an AWS identity that may write to MSK, by spec.pod.serviceAccount.");
        } else if (mechanism.equals("OAUTHBEARER")) {
            oauth(jaas);
        } else if (mechanism.matches("PLAIN|SCRAM-SHA-(256|512)")) {
            Map<String, String> login =
                    Map.of("username", option(jaas, "username"), "password", option(jaas, "password"));
            kafka.put("saslMechanism", mechanism)
                    .putObject("credentialsSecretRef")
                    .put("name", ConnectorSecrets.add(draft, "kafka", prefix + JAAS, login));
        } else {
            draft.toDo("Kafka's SASL mechanism is not supported. Give the sink a PLAIN, SCRAM or OAUTHBEARER login.");
        }
    }

    private void oauth(String jaas) {
        String own = prefix + "sasl.oauthbearer.";
        Optional<String> url = known(own + "token.endpoint.url");
        Optional<String> id = known(own + "client.credentials.client.id")
                .or(() -> SinkImporter.jaasOption(jaas, "clientId"))
                .filter(value -> !ConnectorSettings.refersElsewhere(value));
        if (url.isEmpty() || id.isEmpty()) {
            draft.toDo("Kafka's OAuth issuer or client is not known. Fill in the sink's oauth.");
            return;
        }
        String secret = settings.raw(own + "client.credentials.client.secret").orElse(option(jaas, "clientSecret"));
        ObjectNode oauth =
                kafka.putObject("oauth").put("tokenUrl", url.get().strip()).put("clientId", id.get());
        oauth.putObject("clientSecretRef")
                .put("name", ConnectorSecrets.add(draft, "kafka", prefix + JAAS, Map.of("secret", secret)))
                .put("key", "secret");
        known(own + "scope")
                .or(() -> SinkImporter.jaasOption(jaas, "scope"))
                .ifPresent(scope -> oauth.put("scope", scope));
        EXTENSION
                .matcher(jaas)
                .results()
                .map(found -> found.group(1))
                .forEach(name -> oauth.withObjectProperty("extensions").put(name, option(jaas, "extension_" + name)));
    }

    /** One that is missing, or that has JAAS's escapes, is left for the user. */
    private static String option(String jaas, String name) {
        return SinkImporter.jaasOption(jaas, name)
                .filter(value -> !value.contains("\\"))
                .orElse("[hidden]");
    }
}
