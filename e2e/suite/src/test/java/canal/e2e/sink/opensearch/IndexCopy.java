package canal.e2e.sink.opensearch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.e2e.Manifest;
import canal.e2e.sink.SourceTable;
import canal.e2e.sink.StateTarget;
import canal.testbed.OpenSearchServer;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The default indexes of a server, seen as tables. */
public final class IndexCopy implements StateTarget {
    static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private static final Pattern BYTES = Pattern.compile(".*(binary|blob|geom|point|linestring|polygon|vector).*");

    private final OpenSearchServer server;
    private final Runnable onClose;

    private IndexCopy(OpenSearchServer server, Runnable onClose) {
        this.server = server;
        this.onClose = onClose;
    }

    public static IndexCopy shared() {
        return new IndexCopy(OpenSearchServer.shared(), () -> {});
    }

    static IndexCopy at(String address) {
        var server = new OpenSearchServer(address);
        return new IndexCopy(server, server::close);
    }

    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Object yaml(String text) {
        try {
            return new YAMLMapper().readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public OpenSearchServer server() {
        return server;
    }

    JsonNode request(String method, String path, String body) {
        return parse(server.request(method, path, body));
    }

    boolean exists(String index) {
        return server.send("GET", "/" + index, "").statusCode() == 200;
    }

    /** The index itself, where the name may be an alias. */
    String concrete(String index) {
        return request("GET", "/" + index, "").fieldNames().next();
    }

    /** By id. None if the index is missing, or is replaced while it is read. */
    public Map<String, JsonNode> documents(String index) {
        String path = "/" + URLEncoder.encode(index, UTF_8);
        var documents = new TreeMap<String, JsonNode>();
        server.send("POST", path + "/_refresh", "");
        HttpResponse<String> answer =
                server.send("POST", path + "/_search?scroll=1m", "{\"size\": 10000, \"sort\": [\"_doc\"]}");
        while (answer.statusCode() == 200) {
            JsonNode page = parse(answer.body());
            String scroll = "{\"scroll_id\": " + page.get("_scroll_id");
            page.at("/hits/hits").forEach(hit -> documents.put(hit.get("_id").asText(), hit.get("_source")));
            if (documents.size() == page.at("/hits/total/value").asInt()) {
                server.send("DELETE", "/_search/scroll", scroll + "}");
                return documents;
            }
            answer = server.send("POST", "/_search/scroll", scroll + ", \"scroll\": \"1m\"}");
        }
        return Map.of();
    }

    @Override
    public Manifest addressedBy(Manifest manifest) {
        return manifest.with("sink", Map.of("opensearch", Map.of("url", server.url())));
    }

    @Override
    public List<Map<String, String>> rows(SourceTable table) {
        String index =
                (table.database() + "." + table.name()).toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}_.$-]", "_");
        return documents(index).values().stream()
                .<Map<String, String>>map(document -> {
                    var row = new HashMap<String, String>();
                    table.types().forEach((column, type) -> {
                        JsonNode value = document.path(column.replace('.', '_'));
                        if (!value.isNull() && !value.isMissingNode()) {
                            row.put(column, spelled(value, type));
                        }
                    });
                    return row;
                })
                .toList();
    }

    /** A document cannot tell JSON's null from SQL's. */
    @Override
    public String expected(String type, String value) {
        return type.equals("json") && value.equals("null") ? null : value;
    }

    @Override
    public void stop() {
        server.kill();
    }

    @Override
    public void restart() {
        server.restart();
    }

    @Override
    public void close() {
        onClose.run();
    }

    private static String spelled(JsonNode value, String type) {
        if (BYTES.matcher(type).matches()) {
            return new String(Base64.getDecoder().decode(value.asText()), ISO_8859_1);
        }
        return switch (type) {
            case "json" -> value.toString();
            case "datetime", "timestamp" -> value.asText().replace('T', ' ').replace("Z", "");
            case "year" -> "%04d".formatted(value.asInt());
            default -> value.asText();
        };
    }
}
