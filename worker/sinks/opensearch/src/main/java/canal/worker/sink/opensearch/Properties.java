package canal.worker.sink.opensearch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Works on the {@code properties} of mappings. What a user or a template has mapped is never changed. */
final class Properties {
    private static final String NESTED = "properties";

    private Properties() {}

    /** Adds the wanted fields that are missing, and their paths to {@code own}. */
    static void add(ObjectNode present, JsonNode wanted, String prefix, Set<String> own) {
        for (Map.Entry<String, JsonNode> field : wanted.properties()) {
            String path = prefix + field.getKey();
            if (!present.has(field.getKey())) {
                present.set(
                        field.getKey(),
                        isObject(field.getValue()) ? Json.object().put("type", "object") : field.getValue());
                own.add(path);
            }
            if (isObject(field.getValue())
                    && present.get(field.getKey()) instanceof ObjectNode object
                    && takesFields(object)) {
                add(object.withObjectProperty(NESTED), field.getValue().get(NESTED), path + ".", own);
            }
        }
    }

    /** Removes the sink's own fields that are not wanted as they are, and tells whether there were any. */
    static boolean removeUnwanted(ObjectNode present, JsonNode wanted, String prefix, Set<String> own) {
        boolean removed = false;
        for (Map.Entry<String, JsonNode> field : List.copyOf(present.properties())) {
            String path = prefix + field.getKey();
            JsonNode other = wanted.path(field.getKey());
            if (own.contains(path) && (other.isMissingNode() || !typeOf(other).equals(typeOf(field.getValue())))) {
                present.remove(field.getKey());
                own.removeIf(each -> (each + ".").startsWith(path + "."));
                removed = true;
            } else if (field.getValue().path(NESTED) instanceof ObjectNode fields) {
                removed |= removeUnwanted(fields, other.path(NESTED), path + ".", own);
            }
        }
        return removed;
    }

    private static boolean isObject(JsonNode mapping) {
        return mapping.has(NESTED);
    }

    private static boolean takesFields(JsonNode mapping) {
        return typeOf(mapping).equals("object") || typeOf(mapping).equals("nested");
    }

    private static String typeOf(JsonNode mapping) {
        return mapping.path("enabled").asBoolean(true) ? mapping.path("type").asText("object") : "disabled";
    }
}
