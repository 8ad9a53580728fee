package canal.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Generates the CRD from the API types, and adds what their annotations cannot say. */
final class Crd {
    private static final ObjectMapper JSON = new JsonMapper();
    private static final String QUANTITY = "^[0-9]*\\.?[0-9]+([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$";

    private Crd() {}

    static ObjectNode generate(Path scratch) throws IOException {
        var generated = new AtomicReference<HasMetadata>();
        new CRDGenerator()
                .customResourceClasses(List.of(CanalDestination.class))
                .inOutputDir(scratch.toFile())
                .withPostProcessor(new CRDPostProcessor() {
                    @Override
                    public HasMetadata process(HasMetadata crd, String version) {
                        generated.set(crd);
                        return crd;
                    }
                })
                .generate();
        ObjectNode crd = JSON.valueToTree(generated.get());
        addColumns(crd.withObject("/spec/versions/0").putArray("additionalPrinterColumns"));
        ObjectNode schema = schema(crd);
        schema.putArray("required").add("spec");
        refineSpec(field(schema, "spec"));
        keyBy(field(schema, "status.conditions"), "type")
                .withObject("/items")
                .putArray("required")
                .add("type");
        field(schema, "status.updateTime").put("format", "date-time");
        return crd;
    }

    static ObjectNode schema(JsonNode crd) {
        return (ObjectNode) crd.requiredAt("/spec/versions/0/schema/openAPIV3Schema");
    }

    static String yaml(JsonNode crd) throws IOException {
        return "# Generated from the types in crds/ by \"make generate\".\n"
                + YAMLMapper.builder()
                        .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
                        .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
                        .build()
                        .writeValueAsString(crd);
    }

    private static void addColumns(ArrayNode columns) {
        String ready = ".status.conditions[?(@.type==\"Ready\")]";
        column(columns, "Ready", "string", ready + ".status");
        column(columns, "Phase", "string", ".status.phase");
        column(columns, "Leader", "string", ".status.leader");
        column(columns, "Sinks", "string", ".status.summary.sinks").put("priority", 1);
        column(columns, "Position", "string", ".status.summary.position");
        column(columns, "Lag", "integer", ".status.summary.lagSeconds").put("description", "In seconds.");

        column(columns, "Standbys", "string", ".status.standbys").put("priority", 1);
        column(columns, "Subscribers", "string", ".status.summary.subscribers").put("priority", 1);
        column(columns, "Purge-In", "string", ".status.summary.purgeIn").put("priority", 1);
        column(columns, "Copied", "string", ".status.summary.copied").put("priority", 1);
        column(columns, "Reason", "string", ready + ".reason").put("priority", 1);
        column(columns, "Health", "string", ".status.conditions[?(@.type==\"Degraded\")].reason")
                .put("priority", 1);
        column(columns, "Age", "date", ".metadata.creationTimestamp");
    }

    private static ObjectNode column(ArrayNode columns, String name, String type, String path) {
        return columns.addObject().put("name", name).put("type", type).put("jsonPath", path);
    }

    private static void refineSpec(ObjectNode spec) {
        // The generator spells an object's default out in full. Each field has its own, and "start" and "state" must
        // stay empty, or a later choice of one alternative would clash with the default one.
        spec.findParents("default").stream()
                .filter(parent -> parent.get("default").isObject())
                .forEach(parent -> ((ObjectNode) parent).putObject("default"));
        // One number that does not fit its Java field would stop the operator's watch for every destination.
        field(spec, "pod.affinity")
                .findValues("weight")
                .forEach(weight -> ((ObjectNode) weight).put("minimum", 1).put("maximum", 100));
        for (String amounts : List.of("pod.resources.limits", "pod.resources.requests")) {
            field(spec, amounts).withObject("/additionalProperties").put("pattern", QUANTITY);
        }
        JsonNode operation = field(spec, "operations").required("items");
        JsonNode listed = field(spec, "sinks").required("items");
        for (ObjectNode list : List.of(
                field(spec, "tables.include"),
                field(spec, "tables.exclude"),
                field(listed, "tables.include"),
                field(listed, "tables.exclude"),
                field(operation, "backfill.tables"),
                field(operation, "verify.tables"))) {
            list.withObject("/items")
                    .put("minLength", 1)
                    .put("maxLength", TablesSpec.MAX_PATTERN_LENGTH)
                    .putArray("x-kubernetes-validations")
                    .addObject()
                    .put("rule", "''.matches(self) in [true, false]")
                    .put("message", "give an RE2 pattern such as shop\\..*");
        }
        keyBy(field(spec, "sources"), "name");
        keyBy(field(spec, "pod.env"), "name");
        keyBy(field(spec, "operations"), "name");
        for (JsonNode owner : List.of(spec, listed)) {
            keyBy(field(owner, "tables.columns"), "table");
            keyBy(field(field(owner, "tables.columns").required("items"), "mask"), "column");
            keyBy(field(owner, "tables.rows"), "table");
        }
        refineSinks(spec);
        keyBy(field(spec, "tables.definitions"), "table", "at");
        field(spec, "state.etcd.endpoints")
                .withObject("/items")
                .put("maxLength", 512)
                .put("pattern", StateSpec.Etcd.ENDPOINT);
        field(spec, "sources")
                .withObject("/items/properties/start/properties/time")
                .put("format", "date-time");
        field(spec, "operations")
                .withObject("/items/properties/moveCursor/properties/time")
                .put("format", "date-time");
    }

    /** One type serves both fields. The list repeats no description, or the CRD would be too large for kubectl apply. */
    private static void refineSinks(ObjectNode spec) {
        ObjectNode kinds = field(spec, "sink").withObject("/properties").remove(List.of("name", "tables", "snapshot"));
        ObjectNode listed = keyBy(field(spec, "sinks"), "name").withObject("/items");
        listed.putArray("required").add("name");
        kinds.fieldNames()
                .forEachRemaining(kind ->
                        withoutDescriptions(field(listed, kind)).put("description", "As spec.sink." + kind + "."));
        for (String part : List.of("snapshot", "tables.columns", "tables.rows")) {
            JsonNode description = field(listed, part).get("description");
            withoutDescriptions(field(listed, part)).set("description", description);
        }
    }

    private static ObjectNode withoutDescriptions(ObjectNode schema) {
        schema.remove("description");
        schema.path("properties").forEach(field -> withoutDescriptions((ObjectNode) field));
        if (schema.get("items") instanceof ObjectNode items) {
            withoutDescriptions(items);
        }
        return schema;
    }

    private static ObjectNode keyBy(ObjectNode list, String... keys) {
        list.put("x-kubernetes-list-type", "map").set("x-kubernetes-list-map-keys", JSON.valueToTree(keys));
        return list;
    }

    private static ObjectNode field(JsonNode schema, String path) {
        return (ObjectNode) schema.requiredAt("/properties/" + path.replace(".", "/properties/"));
    }
}
