package canal.worker.manifest;

import canal.api.DestinationSpec;
import canal.api.Names;
import canal.api.SpecRules;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A valid CanalDestination, as read from a file.
 *
 * @param secrets those in the same file
 */
public record Manifest(String name, @Nullable String namespace, DestinationSpec spec, Secrets secrets) {
    private static final String KIND = "CanalDestination";
    private static final String API_VERSION = Names.GROUP + "/v1alpha1";

    /** Documents of other kinds are passed over, so the file that kubectl applies serves here too. */
    public static Manifest read(Path file) {
        List<JsonNode> documents = YamlFile.documents(file).stream()
                .flatMap(document ->
                        isA("List", document) ? document.path("items").valueStream() : List.of(document).stream())
                .toList();
        List<JsonNode> destinations =
                documents.stream().filter(document -> isA(KIND, document)).toList();
        if (destinations.size() != 1) {
            throw invalid(
                    "%s has %d documents of kind: %s. Give it exactly one.".formatted(file, destinations.size(), KIND));
        }
        JsonNode destination = destinations.getFirst();
        if (!destination.path("apiVersion").asText().equals(API_VERSION)) {
            throw invalid("The apiVersion of a %s must be %s.".formatted(KIND, API_VERSION));
        }
        String name = destination.at("/metadata/name").asText("");
        if (name.isBlank()) {
            throw invalid("metadata.name is missing. Give the destination the name that its clients ask for.");
        }
        if (!destination.path("spec").isObject()) {
            throw invalid("spec is missing. Give it a source and a sink, indented under it.");
        }
        destination.fieldNames().forEachRemaining(Manifest::requireTopLevelField);
        DestinationSpec spec = SpecBinder.bind(destination.path("spec"));
        List<String> violations = SpecRules.violations(spec);
        if (!violations.isEmpty()) {
            throw invalid(String.join("\n", violations));
        }
        var secrets = new InlineSecrets(
                documents.stream().filter(document -> isA("Secret", document)).toList());
        return new Manifest(name, destination.at("/metadata/namespace").textValue(), spec, secrets);
    }

    public Manifest withSecrets(Secrets others) {
        return new Manifest(name, namespace, spec, others);
    }

    /** A filter that has slipped out from under spec must not be dropped in silence. */
    private static void requireTopLevelField(String field) {
        if (!List.of("apiVersion", "kind", "metadata", "spec", "status").contains(field)) {
            throw invalid("%s is not a field of a %s. Indent it under spec, or remove it.".formatted(field, KIND));
        }
    }

    private static boolean isA(String kind, JsonNode document) {
        return document.path("kind").asText().equals(kind);
    }

    private static Problem invalid(String message) {
        return new Problem(Reason.INVALID_SPEC, message);
    }
}
