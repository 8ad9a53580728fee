package canal.worker.tool.migration;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Carries over what a connector's messages look like: its converters, and its own options. */
final class ConnectorFormatImporter {
    static final String JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";
    static final String AVRO_CONVERTER = "io.confluent.connect.avro.AvroConverter";

    private static final String KEY = "key.converter";
    private static final String VALUE = "value.converter";
    private static final Map<String, String> ADJUSTMENTS =
            Map.of("none", "None", "avro", "Avro", "avro_unicode", "AvroUnicode");

    private final ConnectorSettings settings;
    private final DestinationDraft draft;
    private final ObjectNode kafka;
    private final String topicPrefix;

    ConnectorFormatImporter(ConnectorSettings settings, DestinationDraft draft, ObjectNode kafka, String topicPrefix) {
        this.settings = settings;
        this.draft = draft;
        this.kafka = kafka;
        this.topicPrefix = topicPrefix;
    }

    /** Its class without the package, since Connect takes that too. */
    static String simpleName(String converter) {
        return converter.substring(converter.lastIndexOf('.') + 1);
    }

    /** The connector's own options. The converters follow, once it is known whether any envelope is sent. */
    void options() {
        kafka.put("format", "DebeziumJson").put("topicPrefix", topicPrefix);
        if (!settings.flag("tombstones.on.delete", true)) {
            kafka.put("tombstones", false);
        }
        option(
                "decimal.handling.mode",
                "decimals",
                Map.of("precise", "Precise", "string", "String", "double", "Double"));
        option("bigint.unsigned.handling.mode", "unsignedBigints", Map.of("long", "Long", "precise", "Precise"));
        option(
                "binary.handling.mode",
                "binary",
                Map.of("bytes", "Bytes", "base64", "Base64", "base64-url-safe", "Base64UrlSafe", "hex", "Hex"));
        option(
                "time.precision.mode",
                "time",
                Map.of(
                        "adaptive_time_microseconds", "AdaptiveTimeMicroseconds",
                        "connect", "Connect",
                        "isostring", "IsoString",
                        "microseconds", "Microseconds",
                        "nanoseconds", "Nanoseconds"));
        if (settings.flag("sanitize.field.names", false)) {
            debezium().put("fieldNames", "Avro");
        }
        option("schema.name.adjustment.mode", "schemaNames", ADJUSTMENTS);
        option("field.name.adjustment.mode", "fieldNames", ADJUSTMENTS);
        flag("include.schema.changes", "schemaChanges", true);
        flag("provide.transaction.metadata", "transactions", false);
        flag("extended.headers.enabled", "contextHeaders", true);
        settings.text("topic.transaction")
                .ifPresent(name -> debezium().put("transactionTopic", topicPrefix + "." + name));
        settings.number("heartbeat.interval.ms").ifPresent(millis -> debezium().put("heartbeatMillis", millis));
        settings.text("topic.heartbeat.prefix", "heartbeat.topics.prefix")
                .ifPresent(name -> debezium().put("heartbeatTopic", name + "." + topicPrefix));
        settings.text("topic.heartbeat.name").ifPresent(name -> debezium().put("heartbeatTopic", name));
        skippedOperations();
        keyColumns();
        booleans();
    }

    /** Of the converters of columns, only Debezium's own for TINYINT(1) has a counterpart. */
    private void booleans() {
        for (String name : settings.list("converters")) {
            if (settings.text(name + ".type").orElse("").endsWith(".TinyIntOneToBooleanConverter")
                    && !settings.has(name + ".selector")
                    && settings.flag(name + ".length.checker", true)) {
                debezium().put("booleans", "Tinyint1");
            } else {
                settings.refuse(
                        "converters",
                        "gives columns other types, which is done here only for every TINYINT(1) as a boolean");
            }
        }
        if (!debezium().has("booleans")) {
            draft.note(
                    "Debezium sent booleans for a BOOLEAN column that was created while it ran, and the server shows that only as TINYINT(1). If consumers get booleans, set debezium.booleans to Tinyint1.");
        }
    }

    /** @param sendsEnvelopes false if every captured table is an outbox, whose messages have encodings of their own */
    void converters(boolean sendsEnvelopes) {
        if (!settings.has(KEY) || !settings.has(VALUE)) {
            draft.toDo(
                    "The converters are the Connect worker's, and are taken to be JSON. Give the worker's settings with --worker, or set key.converter and value.converter with -D.");
        }
        String key = settings.text(KEY).orElse(JSON_CONVERTER);
        String value = settings.text(VALUE).orElse(JSON_CONVERTER);
        if (isJson(key) && isJson(value)) {
            json();
        } else if (key.equals(AVRO_CONVERTER) && value.equals(AVRO_CONVERTER)) {
            avro();
        } else if (!sendsEnvelopes) {
            debezium().put("schemaChanges", false).put("transactions", false).put("heartbeatMillis", 0);
            draft.note("Only the outbox's messages are sent: no schema changes, transaction records or heartbeats.");
            settings.ignoreAllUnder(KEY);
            settings.ignoreAllUnder(VALUE);
        } else {
            settings.refuse(
                    isJson(value) || value.equals(AVRO_CONVERTER) ? KEY : VALUE,
                    "is not supported. Keys and values must both have Connect's JsonConverter, or both Confluent's AvroConverter");
            settings.ignoreAllUnder(KEY);
            settings.ignoreAllUnder(VALUE);
        }
    }

    static boolean isJson(String converter) {
        return Set.of(JSON_CONVERTER, "JsonConverter", "Json").contains(converter);
    }

    private void json() {
        flag(KEY + ".schemas.enable", "keySchemas", true);
        flag(VALUE + ".schemas.enable", "valueSchemas", true);
        Map<String, Boolean> isNumeric = Map.of("base64", false, "numeric", true);
        boolean keys = settings.choice(KEY + ".decimal.format", isNumeric).orElse(false);
        boolean values = settings.choice(VALUE + ".decimal.format", isNumeric).orElse(false);
        if (kafka.at("/debezium/decimals").asText("Precise").equals("Precise")) {
            if (values) {
                debezium().put("decimals", "Numeric");
            }
            if (keys != values) {
                draft.toDo(
                        "decimal.format differs between keys and values, and both get that of values. Check that no key has a DECIMAL column.");
            }
        }
        // They are often left over from Avro, and JSON does not read them.
        for (String converter : List.of(KEY, VALUE)) {
            settings.ignoreAllUnder(converter + ".schema.registry.");
            settings.ignoreAllUnder(converter + ".basic.auth.");
        }
    }

    private void avro() {
        kafka.put("format", "Avro");
        ObjectNode registry = kafka.putObject("schemaRegistry");
        Optional<String> url = shared("schema.registry.url").map(urls -> urls.split(",", 2)[0].strip());
        if (url.isEmpty() || url.get().contains("@")) {
            settings.refuse(VALUE + ".schema.registry.url", "must name the registry, with no login in the URL");
        }
        registry.put("url", url.orElse(""));
        var _ = settings.raw(KEY + ".basic.auth.user.info");
        settings.raw(VALUE + ".basic.auth.user.info").ifPresent(login -> {
            String[] parts = ConnectorSettings.refersElsewhere(login) || !login.contains(":")
                    ? new String[] {"[hidden]", "[hidden]"}
                    : login.strip().split(":", 2);
            registry.putObject("credentialsSecretRef")
                    .put(
                            "name",
                            ConnectorSecrets.add(
                                    draft,
                                    "registry",
                                    VALUE + ".basic.auth.user.info",
                                    Map.of("username", parts[0], "password", parts[1])));
        });
        if (shared("auto.register.schemas").orElse("true").equalsIgnoreCase("false")) {
            registry.put("register", false);
        }
        String strategy = VALUE + ".value.subject.name.strategy";
        String subjects = subjects(strategy);
        if (!subjects.equals(subjects(KEY + ".key.subject.name.strategy"))
                || !Set.of("TopicName", "RecordName", "TopicRecordName").contains(subjects)) {
            settings.refuse(strategy, "must be one of Confluent's three, and the same for keys");
        } else if (!subjects.equals("TopicName")) {
            registry.put("subjects", subjects);
        }
        if (settings.unasked().stream().anyMatch(key -> key.contains(".converter.schema.registry.ssl."))) {
            draft.toDo(
                    "The registry's client has certificates of its own. Put them in a Secret as PEM, and name that in schemaRegistry.tls.");
        }
    }

    private String subjects(String key) {
        return simpleName(settings.text(key).orElse("TopicNameStrategy")).replace("Strategy", "");
    }

    /** A setting of both converters, which has one field here. */
    private Optional<String> shared(String name) {
        Optional<String> value = settings.text(VALUE + "." + name);
        if (!settings.text(KEY + "." + name).equals(value)) {
            settings.refuse(KEY + "." + name, "differs from that of values. Give both the same");
        }
        return value;
    }

    private void skippedOperations() {
        String key = "skipped.operations";
        List<String> skipped = settings.has(key)
                ? settings.list(key).stream()
                        .map(code -> code.toLowerCase(Locale.ROOT))
                        .toList()
                : List.of("t");
        if (!Set.of("c", "u", "d", "t", "none").containsAll(skipped)) {
            settings.refuse(key, "lists something other than c, u, d, t and none. " + InstanceSettings.WRITE_IT_BARE);
        }
        List<String> kinds = List.of("inserts", "updates", "deletes");
        for (int i = 0; i < kinds.size(); i++) {
            if (skipped.contains("cud".substring(i, i + 1))) {
                draft.spec().withObjectProperty("changes").put(kinds.get(i), false);
            }
        }
        if (!skipped.contains("t")) {
            debezium().put("truncates", true);
        }
    }

    private void keyColumns() {
        String key = "message.key.columns";
        for (String entry : settings.text(key).orElse("").split(";", -1)) {
            if (entry.isBlank()) {
                continue;
            }
            int colon = entry.lastIndexOf(':');
            List<NamePattern> tables =
                    NamePattern.of(entry.substring(0, Math.max(colon, 0)).strip());
            Optional<List<String>> columns =
                    new NamePattern(entry.substring(colon + 1).strip().replaceAll("\\s*+,\\s*+", "|")).names(0);
            if (colon <= 0 || columns.isEmpty() || !tables.stream().allMatch(NamePattern::isPortable)) {
                settings.refuse(key, "must be tables:column,column;... with each column's name written out");
                return;
            }
            for (NamePattern table : tables) {
                ObjectNode rule = debezium().withArrayProperty("keyColumns").addObject();
                columns.get().forEach(rule.put("tables", table.text()).putArray("columns")::add);
            }
        }
    }

    private void option(String key, String field, Map<String, String> meanings) {
        settings.choice(key, meanings).ifPresent(meaning -> debezium().put(field, meaning));
    }

    private void flag(String key, String field, boolean byDefault) {
        if (settings.flag(key, byDefault) != byDefault) {
            debezium().put(field, !byDefault);
        }
    }

    private ObjectNode debezium() {
        return kafka.withObjectProperty("debezium");
    }
}
