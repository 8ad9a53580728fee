package canal.worker.tool.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.manifest.TextFile;
import canal.worker.manifest.YamlFile;
import canal.worker.problem.Problem;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stored offsets, in any form in which Kafka Connect, Strimzi or Debezium Server lets a user have them. */
final class OffsetFile {
    private static final int MAX_MIB = 32;

    /** Connect's file is a serialized map of byte arrays. No other class is let in, so reading it runs nobody's code. */
    private static final String MAP_OF_BYTES =
            "maxdepth=3;maxarray=1048576;maxrefs=200000;java.util.HashMap;java.util.Map$Entry;!*";

    /** Either is empty where the form does not tell it. */
    private record Owner(String connector, String server) {}

    private final Path path;
    private final Map<Owner, JsonNode> offsets = new LinkedHashMap<>();

    OffsetFile(Path path) {
        this.path = path;
        byte[] start = TextFile.bytes(path, MAX_MIB);
        if (start.length > 1 && start[0] == (byte) 0xAC && start[1] == (byte) 0xED) {
            readSerialized(start);
            return;
        }
        String text = TextFile.read(path, MAX_MIB);
        JsonNode whole = json(text);
        if (whole.isObject()) {
            ConnectorFile.withItems(whole).forEach(this::readDocument);
        } else if (ConnectorFile.isKubernetes(text)) {
            YamlFile.documents(path).stream().flatMap(ConnectorFile::withItems).forEach(this::readDocument);
        } else {
            readDump(text.lines().toList());
            if (offsets.isEmpty() && !text.isBlank()) {
                throw invalid(
                        "it is neither valid JSON nor a dump of the offsets topic with a MySQL connector's records. Save it again, with nothing around it");
            }
        }
    }

    /**
     * @param connector its name, or empty if that is not known
     * @param server its topic prefix
     */
    ConnectorOffset of(String connector, String server) {
        List<JsonNode> found = offsets.entrySet().stream()
                .filter(entry -> fits(entry.getKey().server(), server))
                .filter(entry -> connector.isEmpty() || fits(entry.getKey().connector(), connector))
                .map(Map.Entry::getValue)
                .filter(offset -> !offset.isNull())
                .toList();
        if (found.size() > 1) {
            throw invalid("several connectors have an offset for " + server + ". Name this one with -D name=NAME");
        }
        if (found.isEmpty()) {
            throw invalid(
                    "it has no offset for the topic prefix %s%s. Give the right file, or another name with -D name=NAME, or --without-offset if the connector has none"
                            .formatted(server, connector.isEmpty() ? "" : " and the connector " + connector));
        }
        var offset = new ConnectorOffset(found.getFirst());
        if (!offset.isValid()) {
            throw invalid("the connector's offset lacks file or pos. Save it again, whole");
        }
        return offset;
    }

    /** Whether it is one offset alone, which does not say whose it is. */
    boolean isAnonymous() {
        return offsets.containsKey(new Owner("", ""));
    }

    private static boolean fits(String stored, String wanted) {
        return stored.isEmpty() || stored.equals(wanted);
    }

    private void readSerialized(byte[] bytes) {
        try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            in.setObjectInputFilter(ObjectInputFilter.Config.createFilter(MAP_OF_BYTES));
            ((Map<?, ?>) in.readObject()).forEach((key, value) -> put(json((byte[]) key), json((byte[]) value)));
        } catch (IOException | ClassNotFoundException | RuntimeException _) {
            throw invalid("it is not a whole offset file of Kafka Connect. Copy it again once Debezium has stopped");
        }
    }

    /** An answer of the REST API, Strimzi's ConfigMap that holds one, a record as kcat prints it, or an offset alone. */
    private void readDocument(JsonNode document) {
        if (document.path("kind").asText().equals("ConfigMap")) {
            document.path("data").forEach(value -> readAnswer(json(value.asText())));
        } else if (document.has("key") && document.has("payload")) {
            put(
                    json(document.path("key").asText()),
                    json(document.path("payload").asText()));
        } else if (document.has("file") || unwrapped(document).has("file")) {
            if (offsets.put(new Owner("", ""), unwrapped(document)) != null) {
                throw invalid("it does not say whose each offset is. Dump the topic with print.key=true");
            }
        } else {
            readAnswer(document);
        }
    }

    private void readAnswer(JsonNode answer) {
        for (JsonNode entry : answer.has("partition") ? List.of(answer) : answer.path("offsets")) {
            serverOf(entry.path("partition"))
                    .ifPresent(server -> offsets.put(new Owner("", server), entry.path("offset")));
        }
    }

    /** A line has a key and then a value, perhaps with the record's time or place around them. A later one wins. */
    private void readDump(List<String> lines) {
        for (int number = 0; number < lines.size(); number++) {
            String line = lines.get(number);
            int keyStart = startOfJson(line, 0);
            if (keyStart == line.length()) {
                continue;
            }
            try (var parser = ConnectorFile.JSON.createParser(line.substring(keyStart))) {
                parser.nextToken();
                parser.skipChildren();
                int keyEnd = keyStart + (int) parser.currentLocation().getCharOffset();
                JsonNode key = json(line.substring(keyStart, keyEnd));
                if (!unwrapped(key).isArray()) {
                    readDocument(key);
                    continue;
                }
                int valueStart = startOfJson(line, keyEnd);
                boolean deleted = line.substring(keyEnd).matches("(?i).*null\\W*");
                // A line that was cut short gives no valid offset, which is refused if it is this connector's last.
                put(
                        key,
                        valueStart == line.length() && deleted
                                ? NullNode.getInstance()
                                : json(line.substring(valueStart)));
            } catch (IOException _) {
                if (line.contains("\"server\"") || line.contains("\"file\"")) {
                    throw invalid(
                            "line %d is not a whole record of the offsets topic. Save it again".formatted(number + 1));
                }
            }
        }
    }

    private static int startOfJson(String line, int from) {
        int at = from;
        while (at < line.length() && line.charAt(at) != '[' && line.charAt(at) != '{') {
            at++;
        }
        return at;
    }

    private void put(JsonNode key, JsonNode value) {
        JsonNode names = unwrapped(key);
        serverOf(names.path(1))
                .ifPresent(server -> offsets.put(new Owner(names.path(0).asText(), server), unwrapped(value)));
    }

    private static Optional<String> serverOf(JsonNode partition) {
        return Optional.ofNullable(partition.path("server").textValue());
    }

    /** Older workers and embedded engines wrap both key and value. */
    private static JsonNode unwrapped(JsonNode node) {
        return node.has("schema") ? node.path("payload") : node;
    }

    private static JsonNode json(byte @Nullable [] bytes) {
        return bytes == null ? NullNode.getInstance() : json(new String(bytes, UTF_8));
    }

    private static JsonNode json(String text) {
        try {
            return ConnectorFile.JSON.readTree(text);
        } catch (JsonProcessingException _) {
            return MissingNode.getInstance();
        }
    }

    private Problem invalid(String why) {
        return TextFile.invalid(path, why);
    }
}
