package canal.worker.tool.migration;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gives Debezium Server's properties the names that they have in Kafka Connect. */
final class ServerProperties {
    /** Set for a connector that ran in Debezium Server. */
    static final String SINK_TYPE = "debezium.sink.type";

    private static final String PROFILE = "%prod.";
    private static final String FORMAT = "debezium.format.";

    private ServerProperties() {}

    static boolean areIn(Map<String, String> properties) {
        return properties.keySet().stream().anyMatch(key -> key.contains("debezium.source."));
    }

    static Map<String, String> translate(Map<String, String> properties) {
        var active = new TreeMap<>(properties);
        properties.forEach((key, value) -> {
            if (key.startsWith(PROFILE)) {
                active.put(key.substring(PROFILE.length()), value);
            }
        });
        active.keySet().removeIf(key -> !key.startsWith("debezium."));
        active.putIfAbsent(FORMAT + "key", "json");
        active.putIfAbsent(FORMAT + "value", "json");
        active.putIfAbsent(SINK_TYPE, "kafka");
        return renamed(active);
    }

    /** A name that is not the server's stays as it is. */
    static Map<String, String> renamed(Map<String, String> properties) {
        var settings = new TreeMap<String, String>();
        properties.forEach((key, value) -> {
            if (key.matches("debezium\\.format\\.(key|value)")) {
                settings.put(key.substring(FORMAT.length()) + ".converter", converter(value.strip()));
            } else if (key.startsWith(FORMAT) && !key.matches("debezium\\.format\\.(key|value|header)\\b.*")) {
                for (String part : List.of("key", "value")) {
                    settings.putIfAbsent(part + ".converter." + key.substring(FORMAT.length()), value);
                }
            } else {
                settings.put(
                        key.replaceFirst("^debezium\\.(source\\.|(?=transforms|predicates))", "")
                                .replaceFirst("^debezium\\.format\\.(key|value)\\.", "$1.converter.")
                                .replaceFirst(
                                        "^debezium\\.sink\\.kafka\\.producer\\.", ConnectorKafkaImporter.PRODUCER),
                        value);
            }
        });
        return settings;
    }

    private static String converter(String format) {
        return switch (format) {
            case "json", "jsonbytearray" -> ConnectorFormatImporter.JSON_CONVERTER;
            case "avro" -> ConnectorFormatImporter.AVRO_CONVERTER;
            case "simplestring" -> "org.apache.kafka.connect.storage.StringConverter";
            case "binary" -> "io.debezium.converters.BinaryDataConverter";
            default -> format;
        };
    }
}
