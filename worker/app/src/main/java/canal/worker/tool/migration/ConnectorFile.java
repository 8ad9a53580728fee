package canal.worker.tool.migration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import canal.worker.manifest.TextFile;
import canal.worker.manifest.YamlFile;
import canal.worker.problem.Problem;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A file with settings of Kafka Connect or Debezium: JSON, properties, or Strimzi's resources.
 *
 * @param connectors the settings of each, of whatever class
 * @param worker those of a Connect worker, or empty
 */
record ConnectorFile(List<Map<String, String>> connectors, Map<String, String> worker) {
    static final String CLASS = "connector.class";
    static final int MAX_MIB = 3;

    static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_YAML_COMMENTS)
            .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private static final Pattern KUBERNETES = Pattern.compile("(?m)^[ \"']*+(kind|apiVersion)[ \"']*+:");

    static ConnectorFile read(Path path) {
        String text = text(path);
        if (isJson(text)) {
            return ofDocuments(Stream.of(json(path, text)));
        }
        if (isKubernetes(text)) {
            return ofDocuments(YamlFile.documents(path).stream());
        }
        Map<String, String> properties = InstanceSettings.parse(path, text);
        if (ServerProperties.areIn(properties)) {
            return new ConnectorFile(List.of(ServerProperties.translate(properties)), Map.of());
        }
        // An embedded engine's file is both.
        return new ConnectorFile(properties.containsKey(CLASS) ? List.of(properties) : List.of(), properties);
    }

    static boolean isKubernetes(String text) {
        return KUBERNETES.matcher(text).find();
    }

    /** The items of a List count as documents. */
    static Stream<JsonNode> withItems(JsonNode document) {
        return document.path("items").isArray() ? document.path("items").valueStream() : Stream.of(document);
    }

    /** Kafka Connect reads properties as ISO 8859-1, so that is what those that are not UTF-8 are in. */
    private static String text(Path path) {
        try {
            return TextFile.read(path, MAX_MIB);
        } catch (Problem notUnicode) {
            String text = new String(TextFile.bytes(path, MAX_MIB), ISO_8859_1);
            if (isJson(text)) {
                throw notUnicode;
            }
            return text;
        }
    }

    private static boolean isJson(String text) {
        return text.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#") && !line.startsWith("//"))
                .limit(1)
                .anyMatch(line -> line.startsWith("{") || line.startsWith("[") || line.startsWith("/*"));
    }

    /** The parser's own message would quote the file. */
    private static JsonNode json(Path path, String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            throw TextFile.invalid(
                    path,
                    "it is not valid JSON%s. Check the quotes and commas, and double each backslash"
                            .formatted(
                                    at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr()));
        }
    }

    private static ConnectorFile ofDocuments(Stream<JsonNode> documents) {
        var connectors = new ArrayList<Map<String, String>>();
        var workers = new ArrayList<Map<String, String>>();
        documents.flatMap(ConnectorFile::withItems).forEach(document -> {
            JsonNode spec = document.path("spec");
            switch (document.path("kind").asText()) {
                case "KafkaConnector" -> {
                    Map<String, String> settings = settings(spec.path("config"), document.at("/metadata/name"));
                    settings.put(CLASS, spec.path("class").asText());
                    connectors.add(settings);
                }
                case "KafkaConnect" -> workers.add(strimziWorker(spec));
                default -> collect(document, connectors);
            }
        });
        return new ConnectorFile(connectors, workers.size() == 1 ? workers.getFirst() : Map.of());
    }

    /** Finds connectors in any request or answer of Connect's REST API, such as the list with {@code expand=info}. */
    private static void collect(JsonNode node, List<Map<String, String>> connectors) {
        if (node.has(CLASS)) {
            connectors.add(settings(node, node.path("name")));
        } else if (node.path("config").has(CLASS)) {
            connectors.add(settings(node.path("config"), node.path("name")));
        } else {
            node.forEach(child -> collect(child, connectors));
        }
    }

    private static Map<String, String> strimziWorker(JsonNode spec) {
        Map<String, String> worker = settings(spec.path("config"), spec.path("name"));
        worker.put("bootstrap.servers", spec.path("bootstrapServers").asText());
        worker.putIfAbsent("key.converter", ConnectorFormatImporter.JSON_CONVERTER);
        worker.putIfAbsent("value.converter", ConnectorFormatImporter.JSON_CONVERTER);
        if (spec.has("tls")) {
            worker.put("producer.security.protocol", "SSL");
            worker.put("producer." + ConnectorKafkaImporter.STRIMZI_TLS, "true");
        }
        if (spec.has("authentication")) {
            worker.put("producer." + ConnectorKafkaImporter.STRIMZI_LOGIN, "true");
        }
        return worker;
    }

    private static Map<String, String> settings(JsonNode config, JsonNode name) {
        var settings = new TreeMap<String, String>();
        config.forEachEntry((key, value) -> settings.put(key, textOf(value)));
        if (name.isTextual()) {
            settings.put("name", name.asText());
        }
        return settings;
    }

    /** An object is kept as text, so that the setting is refused and not taken to be missing. */
    private static String textOf(JsonNode value) {
        if (value.isArray()) {
            return value.valueStream().map(ConnectorFile::textOf).collect(joining(","));
        }
        return value.isObject() ? "${object}" : value.asText("");
    }
}
