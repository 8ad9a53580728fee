package canal.worker.tool.migration;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;

/** Carries over the settings of Debezium's EventRouter. */
final class ConnectorOutboxImporter {
    private final ConnectorSettings settings;
    private final DestinationDraft draft;
    private final String prefix;

    ConnectorOutboxImporter(ConnectorSettings settings, DestinationDraft draft, String prefix) {
        this.settings = settings;
        this.draft = draft;
        this.prefix = prefix;
    }

    /** An entry of the sink's {@code outbox}, but for its tables. */
    ObjectNode carryOver() {
        ObjectNode outbox = draft.spec().objectNode().put("topic", topic());
        settings.text(prefix + "table.field.event.key").ifPresent(column -> outbox.put("key", column));
        settings.text(prefix + "table.field.event.payload").ifPresent(column -> outbox.put("body", column));
        headers(outbox.putArray("headers"));
        boolean expanded = settings.flag(prefix + "table.expand.json.payload", false);
        outbox.put("keyEncoding", isJson("key.converter") ? "ConnectJson" : "Plain");
        boolean jsonBody = isJson("value.converter");
        outbox.put("bodyEncoding", jsonBody && !expanded ? "ConnectJson" : "Plain");
        if (expanded && jsonBody) {
            draft.note(
                    "An outbox's payload is sent as it is stored. Debezium wrote it anew, and left out its nulls and spaces.");
        } else if (expanded) {
            settings.refuse(prefix + "table.expand.json.payload", "is imported only with the JsonConverter");
        }
        if (settings.flag(prefix + "route.tombstone.on.empty.payload", false)) {
            outbox.put("tombstoneOnEmptyBody", true);
        }
        settings.choice(prefix + "table.op.invalid.behavior", Map.of("warn", "Warn", "error", "Warn", "fatal", "Stop"))
                .ifPresent(updates -> outbox.put("updates", updates));
        // These shape only a schema, or nothing that is sent.
        List.of(
                        "table.field.event.type",
                        "table.field.event.schema.version",
                        "table.field.additional.missing",
                        "table.json.")
                .forEach(name -> settings.ignoreAllUnder(prefix + name));
        return outbox;
    }

    private String topic() {
        settings.requireLike(
                prefix + "route.topic.regex",
                "\\^?\\((\\?<routedByValue>)?\\.[*+]\\)\\$?",
                "takes a part of the column's value, where a topic here has all of it");
        String column = "{" + settings.text(prefix + "route.by.field").orElse("aggregatetype") + "}";
        String key = prefix + "route.topic.replacement";
        String topic = settings.raw(key)
                .orElse("outbox.event.${routedByValue}")
                .strip()
                // Debezium Server needs the dollar sign escaped.
                .replace("$${", "${")
                .replace("\\${", "${")
                .replace("${routedByValue}", column)
                .replace("$1", column);
        if (topic.contains("$")) {
            settings.refuse(key, "refers to something other than routedByValue. Write it out");
        }
        return topic;
    }

    private void headers(ArrayNode headers) {
        headers.addObject()
                .put("column", settings.text(prefix + "table.field.event.id").orElse("id"))
                .put("name", "id");
        String key = prefix + "table.fields.additional.placement";
        for (String placement : settings.list(key)) {
            String[] parts = placement.split(":", -1);
            if (parts.length < 2 || parts.length > 3 || !parts[1].equalsIgnoreCase("header")) {
                settings.refuse(key, "puts a column elsewhere than in a header, which is not done here");
            } else {
                headers.addObject().put("column", parts[0]).put("name", parts[parts.length == 3 ? 2 : 0]);
            }
        }
    }

    /** Refuses a converter that neither writes JSON without schemas nor passes the value on. */
    private boolean isJson(String key) {
        String converter = settings.text(key).orElse(ConnectorFormatImporter.JSON_CONVERTER);
        boolean json = ConnectorFormatImporter.isJson(converter);
        if (json
                ? settings.flag(key + ".schemas.enable", true)
                : !ConnectorFormatImporter.simpleName(converter)
                        .matches("(String|ByteArray|BinaryData|ByteBuffer)Converter")) {
            settings.refuse(
                    key,
                    "puts a schema on an outbox's messages, which is not done here. Text, bytes and JSON with schemas.enable=false are imported");
        }
        return json;
    }
}
