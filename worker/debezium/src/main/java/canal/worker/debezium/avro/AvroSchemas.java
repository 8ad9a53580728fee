package canal.worker.debezium.avro;

import canal.worker.debezium.connect.ConnectField;
import canal.worker.debezium.connect.ConnectSchema;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/** Translates a Connect schema to Avro as Confluent's converter does, with Connect's details as properties. */
final class AvroSchemas {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    /** A record is spelt out once, and named after that. */
    private final Set<String> defined = new HashSet<>();

    private AvroSchemas() {}

    static String of(ConnectSchema struct) {
        return new AvroSchemas().required(struct, "").toString();
    }

    /** A union's default must be of its first type. */
    static boolean hasNullFirst(ConnectSchema optional) {
        return optional.defaultValue() == null;
    }

    private JsonNode type(ConnectSchema schema, String namespace) {
        JsonNode required = required(schema, namespace);
        if (!schema.optional()) {
            return required;
        }
        return hasNullFirst(schema)
                ? NODES.arrayNode().add("null").add(required)
                : NODES.arrayNode().add(required).add("null");
    }

    private JsonNode required(ConnectSchema schema, String namespace) {
        ObjectNode node = NODES.objectNode().put("type", typeName(schema.type()));
        String name = Objects.requireNonNullElse(schema.name(), "");
        if (schema.type() == ConnectSchema.Type.STRUCT) {
            String own = name.substring(0, name.lastIndexOf('.'));
            String simple = name.substring(own.length() + 1);
            if (!defined.add(name)) {
                return NODES.textNode(own.equals(namespace) ? simple : name);
            }
            node.put("name", simple);
            if (!own.equals(namespace)) {
                node.put("namespace", own);
            }
            addFields(schema, own, node.putArray("fields"));
        } else if (schema.items() != null) {
            node.set(schema.type() == ConnectSchema.Type.MAP ? "values" : "items", type(schema.items(), namespace));
        }
        addProperties(schema, name, node);
        return node.size() == 1 ? node.required("type") : node;
    }

    private void addFields(ConnectSchema struct, String namespace, ArrayNode fields) {
        for (ConnectField field : struct.fields()) {
            ObjectNode node = fields.addObject().put("name", field.name());
            node.set("type", type(field.schema(), namespace));
            Object value = field.schema().defaultValue();
            if (value != null) {
                node.set("default", literal(value));
            } else if (field.schema().optional()) {
                node.putNull("default");
            }
        }
    }

    private static void addProperties(ConnectSchema schema, String name, ObjectNode node) {
        String logicalType =
                switch (name.startsWith(ConnectSchema.LOGICAL) ? name.substring(ConnectSchema.LOGICAL.length()) : "") {
                    case "Decimal" -> "decimal";
                    case "Date" -> "date";
                    case "Time" -> "time-millis";
                    case "Timestamp" -> "timestamp-millis";
                    default -> "";
                };
        if (logicalType.equals("decimal")) {
            node.put("scale", Integer.parseInt(schema.parameters().getFirst().getValue()));
            node.put("precision", Integer.parseInt(schema.parameters().getLast().getValue()));
        }
        if (schema.doc() != null) {
            node.put("connect.doc", schema.doc());
        }
        if (schema.version() != 0) {
            node.put("connect.version", schema.version());
        }
        schema.parameters()
                .forEach(parameter ->
                        node.withObjectProperty("connect.parameters").put(parameter.getKey(), parameter.getValue()));
        if (schema.defaultValue() != null) {
            node.set("connect.default", literal(schema.defaultValue()));
        }
        if (!name.isEmpty()) {
            node.put("connect.name", name);
        }
        if (schema.type() == ConnectSchema.Type.INT8 || schema.type() == ConnectSchema.Type.INT16) {
            node.put("connect.type", schema.type().label());
        }
        if (!logicalType.isEmpty()) {
            node.put("logicalType", logicalType);
        }
    }

    private static String typeName(ConnectSchema.Type type) {
        return switch (type) {
            case INT8, INT16, INT32 -> "int";
            case INT64 -> "long";
            case STRUCT -> "record";
            case FLOAT, DOUBLE, BOOLEAN, STRING, BYTES, ARRAY, MAP -> type.label();
        };
    }

    private static JsonNode literal(Object value) {
        return switch (value) {
            case byte[] bytes -> NODES.textNode(new String(bytes, StandardCharsets.ISO_8859_1));
            case Boolean flag -> NODES.booleanNode(flag);
            case Float number -> NODES.numberNode(number.floatValue());
            case Double number -> NODES.numberNode(number.doubleValue());
            case Number number -> NODES.numberNode(number.longValue());
            default -> NODES.textNode(value.toString());
        };
    }
}
