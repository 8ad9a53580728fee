package canal.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes the manual's reference page from the CRD's schema. */
final class Reference {
    /** Kubernetes documents the insides of these. */
    private static final Set<String> BORROWED = Set.of(
            "resources",
            "affinity",
            "tolerations",
            "conditions",
            "clients",
            "monitors",
            "topologySpreadConstraints",
            "seccompProfile",
            "configMap",
            "secret",
            "emptyDir",
            "persistentVolumeClaim",
            "csi");

    private final StringBuilder page = new StringBuilder("""
            # CanalDestination reference

            `apiVersion: canal-operator.io/v1alpha1`. This page is generated from the types in `crds/` by `make generate`.
            """);

    /** Whether the section at hand repeats fields that another describes. */
    private boolean repeated;

    private Reference() {}

    static String markdown(JsonNode schema) {
        var reference = new Reference();
        JsonNode spec = schema.at("/properties/spec");
        reference.heading("spec");
        spec.get("properties").forEachEntry((name, _) -> reference.row(spec, "", name));
        spec.get("properties").forEachEntry((name, field) -> {
            if (element(field).has("properties")) {
                reference.heading("spec." + name + (field.has("items") ? "[]" : ""));
                reference.repeated = name.equals("sinks");
                reference.rows(element(field), "");
            }
        });
        reference.repeated = false;
        reference.heading("status");
        reference.rows(schema.at("/properties/status"), "");
        return reference.page.toString();
    }

    private void heading(String title) {
        page.append("\n## `").append(title).append("`\n\n| Field | Type | Default | Meaning |\n|---|---|---|---|\n");
    }

    private void rows(JsonNode object, String prefix) {
        object.path("properties").forEachEntry((name, field) -> {
            if (repeated && !field.has("description")) {
                return;
            }
            row(object, prefix, name);
            if (!BORROWED.contains(name) && !name.endsWith("Ref")) {
                rows(element(field), prefix + name + (field.has("items") ? "[]." : "."));
            }
        });
    }

    private void row(JsonNode object, String prefix, String name) {
        JsonNode field = object.get("properties").get(name);
        boolean required = object.path("required")
                .valueStream()
                .anyMatch(each -> each.asText().equals(name));
        JsonNode fallback = field.path("default");
        page.append("| `%s` | %s | %s | %s |\n"
                .formatted(
                        prefix + name,
                        type(name, field),
                        required ? "required" : fallback.isValueNode() ? "`" + fallback.asText() + "`" : "",
                        field.required("description")
                                .asText()
                                .replace("<", "\\<")
                                .replace("|", "\\|")));
    }

    private static String type(String name, JsonNode field) {
        if (field.has("enum")) {
            return field.get("enum")
                    .valueStream()
                    .map(value -> "`" + value.asText() + "`")
                    .collect(Collectors.joining(", "));
        }
        if (name.endsWith("Ref")) {
            return field.get("properties").has("key") ? "`{name, key}`" : "`{name}`";
        }
        if (field.has("maximum")) {
            return field.get("minimum").asLong() + " to " + field.get("maximum").asLong();
        }
        if (field.has("items")) {
            return "list of " + field.at("/items/type").asText() + "s";
        }
        return field.has("additionalProperties")
                ? "map of strings"
                : field.get("type").asText();
    }

    private static JsonNode element(JsonNode field) {
        return field.has("items") ? field.get("items") : field;
    }
}
