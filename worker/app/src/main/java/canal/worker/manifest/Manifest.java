package canal.worker.manifest;

import canal.api.DestinationSpec;
import canal.api.Hashes;
import canal.api.Names;
import canal.api.SpecRules;
import canal.api.TablesSpec;
import canal.worker.expression.CelCondition;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A valid CanalDestination, as read from a file.
 *
 * @param secrets those in the same file
 * @param sinkDigests for each sink, of its target and its tables as they are written
 */
public record Manifest(
        String name, @Nullable String namespace, DestinationSpec spec, Secrets secrets, List<String> sinkDigests) {
    public static final String KIND = "CanalDestination";
    public static final String API_VERSION = Names.GROUP + "/v1alpha1";

    private static final int MAX_NAME = 253;
    private static final String NAME = "[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*";
    private static final List<String> TOP_FIELDS = List.of("apiVersion", "kind", "metadata", "spec", "status");
    private static final List<String> METADATA_FIELDS = List.of(
            "name",
            "namespace",
            "labels",
            "annotations",
            "finalizers",
            "ownerReferences",
            "generateName",
            "generation",
            "uid",
            "resourceVersion",
            "selfLink",
            "managedFields",
            "creationTimestamp",
            "deletionTimestamp",
            "deletionGracePeriodSeconds");

    public static Manifest read(Path file) {
        return read(List.of(file), null);
    }

    /** The destination of that name or, with no name, the only one. */
    public static Manifest read(List<Path> files, @Nullable String name) {
        List<JsonNode> documents = documents(files);
        List<JsonNode> all = destinations(documents, files);
        List<JsonNode> chosen = all.stream()
                .filter(destination -> name == null || name.equals(nameOf(destination)))
                .toList();
        if (chosen.size() != 1) {
            throw invalid("The destinations in %s are %s. Choose exactly one with --destination."
                    .formatted(
                            listed(files),
                            listed(all.stream().map(Manifest::nameOf).toList())));
        }
        return of(chosen.getFirst(), documents);
    }

    public static List<Manifest> readAll(List<Path> files) {
        List<JsonNode> documents = documents(files);
        return destinations(documents, files).stream()
                .map(destination -> of(destination, documents))
                .toList();
    }

    /** Loads what reading a manifest needs. It logs nothing, so it may run before logging is set up. */
    public static void preload() {
        ObjectNode spec = JsonNodeFactory.instance.objectNode();
        spec.putArray("sources").addObject();
        SpecBinder.bind(spec);
    }

    /** What keeps a spec from being valid, each as a sentence. */
    public static List<String> violations(JsonNode spec) {
        try {
            return SpecRules.violations(SpecBinder.bind(spec));
        } catch (Problem problem) {
            return List.of(problem.getMessage());
        }
    }

    private static List<JsonNode> documents(List<Path> files) {
        return files.stream()
                .flatMap(file -> YamlFile.documents(file).stream())
                .flatMap(document ->
                        isA("List", document) ? document.path("items").valueStream() : List.of(document).stream())
                .toList();
    }

    /** Documents of other kinds are ignored, so the file that kubectl applies serves here too. */
    private static List<JsonNode> destinations(List<JsonNode> documents, List<Path> files) {
        List<JsonNode> destinations =
                documents.stream().filter(document -> isA(KIND, document)).toList();
        if (destinations.isEmpty()) {
            throw invalid("No document in %s has the line kind: %s. Add one, or correct its spelling."
                    .formatted(listed(files), KIND));
        }
        return destinations;
    }

    private static Manifest of(JsonNode destination, List<JsonNode> documents) {
        requireKnownFields(destination, "", TOP_FIELDS);
        requireKnownFields(destination.path("metadata"), "metadata.", METADATA_FIELDS);
        if (!destination.path("apiVersion").asText().equals(API_VERSION)) {
            throw invalid("The apiVersion of a %s must be %s.".formatted(KIND, API_VERSION));
        }
        String name = nameOf(destination);
        if (name.isBlank()) {
            throw invalid("metadata.name is missing. Give the destination the name that its clients ask for.");
        }
        if (name.length() > MAX_NAME || !name.matches(NAME)) {
            throw invalid(
                    "metadata.name is not a name that Kubernetes takes. Use up to %d lower-case letters, digits, dashes and dots."
                            .formatted(MAX_NAME));
        }
        if (!destination.path("spec").isObject()) {
            throw invalid("spec is missing. Give it a source and a sink, indented under it.");
        }

        DestinationSpec spec = SpecBinder.bind(destination.path("spec"));
        List<String> violations = SpecRules.violations(spec);
        if (!violations.isEmpty()) {
            throw invalid(String.join("\n", violations));
        }
        // The CRD cannot check these, since it has no parser for them.
        requireConditions("spec", spec.tables().rows());
        for (int i = 0; i < spec.sinks().size(); i++) {
            requireConditions(
                    "spec.sinks[" + i + "]", spec.sinks().get(i).ownTables().rows());
        }
        String namespace = destination.at("/metadata/namespace").textValue();
        var secrets = new InlineSecrets(documents.stream()
                .filter(document -> isA("Secret", document))
                .filter(secret -> namespace == null
                        || secret.at("/metadata/namespace").asText(namespace).equals(namespace))
                .toList());
        return new Manifest(name, namespace, spec, secrets, sinkDigests(destination.path("spec"), spec));
    }

    private static List<String> sinkDigests(JsonNode written, DestinationSpec spec) {
        return (spec.sinks().isEmpty()
                        ? Stream.of(written.path("sink"))
                        : written.path("sinks").valueStream())
                .map(sink -> sink.<ObjectNode>deepCopy()
                        .remove(List.of("name", "snapshot"))
                        .toString())
                .map(text -> Hashes.sha256(text).substring(0, 16))
                .toList();
    }

    private static void requireConditions(String owner, List<TablesSpec.Rows> rows) {
        for (int i = 0; i < rows.size(); i++) {
            var _ = CelCondition.parse(
                    owner + ".tables.rows[" + i + "].where", rows.get(i).where());
        }
    }

    /** The manifest as each of its sinks sees it. */
    public List<Manifest> perSink() {
        List<DestinationSpec> specs = spec.perSink();
        return IntStream.range(0, specs.size())
                .mapToObj(i -> new Manifest(name, namespace, specs.get(i), secrets, List.of(sinkDigests.get(i))))
                .toList();
    }

    public Manifest withSecrets(Secrets others) {
        return new Manifest(name, namespace, spec, others, sinkDigests);
    }

    /** A filter that was indented wrongly, and so lies outside spec, must not be ignored silently. */
    private static void requireKnownFields(JsonNode object, String path, List<String> known) {
        object.fieldNames().forEachRemaining(field -> {
            if (!known.contains(field)) {
                throw invalid("%s%s is not a field of a %s. %s If it is one of spec's, indent it under spec."
                        .formatted(path, field, KIND, SpecBinder.suggestion(field, known)));
            }
        });
    }

    private static String nameOf(JsonNode document) {
        return document.at("/metadata/name").asText("");
    }

    private static String listed(List<?> items) {
        return items.stream().map(Object::toString).collect(Collectors.joining(", "));
    }

    private static boolean isA(String kind, JsonNode document) {
        return document.path("kind").asText().equals(kind);
    }

    private static Problem invalid(String message) {
        return new Problem(Reason.INVALID_SPEC, message);
    }
}
