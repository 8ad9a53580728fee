package canal.e2e.sink.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.sink.SourceTable;
import canal.e2e.sink.StateTarget;
import canal.testbed.RedisServer;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.Response;

/** The tables as a server or the primaries of a cluster hold them: as hashes at the default keys, or as JSON. */
public final class RedisCopy implements StateTarget {
    static final Map<String, String> JSON_RULE = Map.of("mode", "Json", "key", "json:{@schema}:{@table}:{@key}");

    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();
    private static final String BYTES = ".*(binary|blob|geom.*|point|linestring|polygon)|vector";

    private final List<RedisServer> servers;
    private final boolean json;

    RedisCopy(List<RedisServer> servers, boolean json) {
        this.servers = servers;
        this.json = json;
    }

    public static RedisCopy of(RedisServer server) {
        return new RedisCopy(List.of(server), false);
    }

    static Manifest to(RedisServer server, Manifest manifest) {
        return manifest.with("sink", Map.of("redis", Map.of("host", server.host(), "port", server.port())));
    }

    @Override
    public Manifest addressedBy(Manifest manifest) {
        Manifest addressed = to(servers.getFirst(), manifest);
        return json ? addressed.with("sink/redis/keys", List.of(JSON_RULE)) : addressed;
    }

    @Override
    public List<Map<String, String>> rows(SourceTable table) {
        await("the copies that the sink has asked for")
                .atMost(Duration.ofMinutes(2))
                .until(() -> !isRefilling());
        String pattern = (table.database() + ":" + table.name()).replaceAll("[*?\\[\\]\\\\]", "\\\\$0") + ":*";
        return json
                ? read("json:" + pattern, Pipeline::get).stream()
                        .map(row -> ofJson(table, row))
                        .toList()
                : read(pattern, Pipeline::hgetAll).stream()
                        .map(row -> ofHash(table, row))
                        .toList();
    }

    boolean isRefilling() {
        for (RedisServer server : servers) {
            try (Jedis client = server.connect()) {
                Set<String> states = isPrimary(client) ? client.keys("canal-operator:*-????????????") : Set.of();
                if (states.stream()
                        .flatMap(key -> client.hkeys(key).stream())
                        .anyMatch(field -> field.equals("copying") || field.startsWith("wanted:"))) {
                    return true;
                }
            }
        }
        return false;
    }

    @Override
    public void stop() {
        servers.forEach(RedisServer::kill);
    }

    @Override
    public void restart() {
        servers.forEach(RedisServer::restart);
        for (RedisServer server : servers.size() > 1 ? servers : List.<RedisServer>of()) {
            try (Jedis client = server.connect()) {
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> client.clusterInfo().contains("cluster_state:ok"));
            }
        }
    }

    @Override
    public void close() {
        servers.forEach(RedisServer::close);
    }

    private <T> List<T> read(String pattern, BiFunction<Pipeline, byte[], Response<T>> command) {
        var rows = new ArrayList<T>();
        for (RedisServer server : servers) {
            try (Jedis client = server.connect()) {
                Set<byte[]> keys = isPrimary(client) ? client.keys(pattern.getBytes(UTF_8)) : Set.of();
                Pipeline pipeline = client.pipelined();
                List<Response<T>> replies = new ArrayList<>();
                for (byte[] key : keys) {
                    if (servers.size() > 1) {
                        // The key's slot may be on its way to this node.
                        pipeline.sendCommand(Protocol.Command.ASKING, new String[0]);
                    }
                    replies.add(command.apply(pipeline, key));
                }
                pipeline.sync();
                // A key may be deleted between the two steps.
                replies.stream()
                        .map(Response::get)
                        .filter(row -> row != null && !(row instanceof Map<?, ?> hash && hash.isEmpty()))
                        .forEach(rows::add);
            }
        }
        return rows;
    }

    private static boolean isPrimary(Jedis client) {
        return client.role().getFirst().equals("master");
    }

    private static Map<String, String> ofHash(SourceTable table, Map<byte[], byte[]> hash) {
        var row = new HashMap<String, String>();
        hash.forEach((field, value) -> {
            String name = new String(field, UTF_8);
            String type = typeOf(table, name);
            row.put(name, spelled(type, new String(value, type.matches(BYTES) ? ISO_8859_1 : UTF_8)));
        });
        return row;
    }

    private static Map<String, String> ofJson(SourceTable table, byte[] document) {
        String text = new String(document, UTF_8);
        var row = new HashMap<String, String>();
        try (JsonParser in = JSON.createParser(text)) {
            in.nextToken();
            while (in.nextToken() == JsonToken.FIELD_NAME) {
                String name = in.currentName();
                String type = typeOf(table, name);
                if (in.nextToken() == JsonToken.VALUE_NULL) {
                    continue;
                }
                if (type.equals("json")) {
                    int start = (int) in.currentTokenLocation().getCharOffset();
                    boolean word =
                            in.currentToken().isNumeric() || in.currentToken().isBoolean();
                    in.skipChildren().finishToken();
                    row.put(
                            name,
                            word
                                    ? in.getText()
                                    : text.substring(
                                            start, (int) in.currentLocation().getCharOffset()));
                } else if (type.matches(BYTES)) {
                    row.put(name, new String(Base64.getDecoder().decode(in.getText()), ISO_8859_1));
                } else {
                    row.put(name, spelled(type, in.getText()));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return row;
    }

    @Override
    public String expected(String type, String value) {
        return json && type.equals("json") && value.equals("null") ? null : value;
    }

    /** The comparison overlooks a column that the source lacks, and a field like that is stale. */
    private static String typeOf(SourceTable table, String field) {
        String type = table.types().get(field);
        if (type == null) {
            throw new AssertionError("A row of %s has the field %s".formatted(table.name(), field));
        }
        return type;
    }

    private static String spelled(String type, String value) {
        return switch (type) {
            case "datetime", "timestamp" -> value.replace('T', ' ').replace("Z", "");
            case "year" -> value.equals("0") ? "0000" : value;
            default -> value;
        };
    }
}
