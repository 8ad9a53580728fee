package canal.worker.tool.migration;

import canal.worker.manifest.Manifest;
import canal.worker.manifest.TextFile;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Drafts a destination for each of Debezium's MySQL or MariaDB connectors in a file. A setting that protects data or
 * shapes messages is carried over, or else nothing is drafted.
 */
public final class DebeziumImporter {
    private static final String CONNECTORS = "(io\\.debezium\\.connector\\.\\w+\\.)?(MySql|MariaDb)(Connector)?";
    private static final Set<String> CANALS_FILES =
            Set.of("canal.properties", "canal_local.properties", "instance.properties");

    /**
     * @param worker the settings of the Kafka Connect worker
     * @param names of the connectors to import, or empty for all
     * @param withoutOffset whether the user has confirmed that there is none
     * @param overrides an empty value removes a setting
     */
    public record Request(
            Path connectors,
            @Nullable Path worker,
            @Nullable Path offsets,
            boolean withoutOffset,
            List<String> names,
            Map<String, String> overrides) {}

    private final Request request;
    private final ConnectorFile file;
    private final Map<String, String> worker;
    private final Map<String, String> overrides;
    private final @Nullable OffsetFile offsets;

    public DebeziumImporter(Request request) {
        this.request = request;
        this.file = ConnectorFile.read(request.connectors());
        this.worker = request.worker() == null ? file.worker() : workerIn(request.worker());
        this.overrides = ServerProperties.renamed(request.overrides());
        this.offsets = request.offsets() == null ? null : new OffsetFile(request.offsets());
    }

    /** Canal's settings are a folder, or one of its files that stands for the folder. */
    public static boolean reads(Path path) {
        return Files.exists(path)
                && !Files.isDirectory(path)
                && !CANALS_FILES.contains(String.valueOf(path.getFileName()));
    }

    public List<DestinationDraft> drafts() {
        List<Map<String, String>> all = file.connectors().stream()
                .filter(connector ->
                        connector.getOrDefault(ConnectorFile.CLASS, "").strip().matches(CONNECTORS))
                .toList();
        if (all.isEmpty()) {
            throw TextFile.invalid(
                    request.connectors(),
                    "nothing in it has the connector.class of Debezium's MySQL or MariaDB connector. Name a connector's JSON or properties, a KafkaConnector, or Canal's conf folder");
        }
        List<String> known = all.stream().map(DebeziumImporter::nameOf).toList();
        if (!known.containsAll(request.names())) {
            throw invalid(
                    "--destination names a connector that the file lacks. It has " + String.join(", ", known) + ".");
        }
        var drafts = new ArrayList<DestinationDraft>();
        var taken = new HashSet<String>();
        for (Map<String, String> connector : all) {
            if (request.names().isEmpty() || request.names().contains(nameOf(connector))) {
                drafts.add(draft(new ConnectorSettings(effective(connector)), taken));
            }
        }
        if (drafts.size() > 1 && offsets != null && offsets.isAnonymous()) {
            throw invalid("The offset does not say whose it is. Choose one of %s with --destination."
                    .formatted(String.join(", ", known)));
        }
        return drafts;
    }

    private DestinationDraft draft(ConnectorSettings settings, Set<String> taken) {
        String topicPrefix =
                settings.text("topic.prefix", "database.server.name").orElse("");
        String connector = settings.text("name").orElse("");
        String instance = connector.isEmpty() ? topicPrefix : connector;
        if (topicPrefix.isEmpty()) {
            throw invalid(
                    "Cannot import a connector whose topic.prefix is not known. Give it with -D topic.prefix=VALUE.");
        }
        String name = DestinationDraft.nameOf(instance);
        for (int count = 2; !taken.add(name); count++) {
            name = DestinationDraft.nameOf(instance) + "-" + count;
        }
        var draft = new DestinationDraft("Debezium", instance, name);
        if (offsets == null && !request.withoutOffset()) {
            draft.toDo(
                    "No offset was given, so changes may be missed. Give Debezium's with --offset, or confirm with --without-offset.");
        }
        new ConnectorSourceImporter(settings, draft)
                .carryOver(offsets == null ? null : offsets.of(connector, topicPrefix));
        var tables = new ConnectorTables(settings);
        tables.writeTo(draft.spec());
        new ConnectorColumnImporter(settings, draft, tables).carryOver();
        draft.spec()
                .withObjectProperty("changes")
                .put("unloggedCascades", "Allow")
                .put("unloggedRows", "Allow");

        ObjectNode kafka = draft.spec().putObject("sink").putObject("kafka");
        new ConnectorKafkaImporter(settings, draft, kafka).carryOver();
        var format = new ConnectorFormatImporter(settings, draft, kafka, topicPrefix);
        format.options();
        var transforms = new ConnectorTransformImporter(settings, draft, kafka, tables);
        transforms.carryOver();
        format.converters(transforms.sendsEnvelopes());
        ConnectorLeftovers.settle(settings, draft);

        if (!settings.refusals().isEmpty()) {
            throw invalid(
                    "Cannot import %s without changing what its consumers get:\n  %s\nGive a setting another value with -D KEY=VALUE, or drop it with -D KEY=."
                            .formatted(draft.name(), String.join("\n  ", settings.refusals())));
        }
        Manifest.violations(draft.spec()).forEach(draft::toDo);
        return draft;
    }

    /** As in Connect, a converter and all its settings are the worker's, unless the connector names the converter. */
    private Map<String, String> effective(Map<String, String> connector) {
        var settings = new TreeMap<>(connector);
        settings.putAll(overrides);
        for (String converter : List.of("key.converter", "value.converter", "header.converter")) {
            if (settings.getOrDefault(converter, "").isBlank() && worker.containsKey(converter)) {
                settings.keySet().removeIf(key -> key.startsWith(converter));
                worker.forEach((key, value) -> {
                    if (key.startsWith(converter)) {
                        settings.put(key, value);
                    }
                });
            }
        }
        worker.forEach((key, value) -> {
            if (key.startsWith("producer.") && !key.startsWith(ConnectorKafkaImporter.PRODUCER)) {
                settings.remove(key);
                settings.putIfAbsent(ConnectorKafkaImporter.PRODUCER + key.substring("producer.".length()), value);
            }
        });
        settings.putIfAbsent(
                ConnectorKafkaImporter.PRODUCER + "bootstrap.servers", worker.getOrDefault("bootstrap.servers", ""));
        settings.putIfAbsent("exactly.once.source.support", worker.getOrDefault("exactly.once.source.support", ""));
        settings.putAll(overrides);
        return settings;
    }

    private static Map<String, String> workerIn(Path path) {
        Map<String, String> settings = ConnectorFile.read(path).worker();
        if (!settings.containsKey("value.converter")) {
            throw TextFile.invalid(
                    path, "it has no value.converter. Name a Connect worker's properties, or one KafkaConnect");
        }
        return settings;
    }

    private static String nameOf(Map<String, String> connector) {
        return connector
                .getOrDefault("name", connector.getOrDefault("topic.prefix", ""))
                .strip();
    }

    private static Problem invalid(String message) {
        return new Problem(Reason.INVALID_SPEC, message);
    }
}
