package canal.worker.sink.redis;

import canal.api.RedisSpec.Mode;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.JsonEscapes;
import canal.worker.format.JsonStrings;
import canal.worker.format.typed.ValueKind;
import canal.worker.sink.redis.client.Commands;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeySpace;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns rows into the commands that store them, with the same bytes as {@link TableEncoder}, and back. */
final class StoredRows {
    private StoredRows() {}

    static Commands put(List<Field> fields, KeySpace space, String key, Map<String, @Nullable String> row) {
        String seconds = Integer.toString(space.expireSeconds());
        if (space.mode() == Mode.JSON) {
            String json = json(fields, row);
            return space.expireSeconds() == 0
                    ? Commands.of("SET", key, json)
                    : Commands.of("SET", key, json, "EX", seconds);
        }
        var set = new ArrayList<>(List.of("HSET", key));
        for (Field field : fields) {
            String value = row.get(field.name());
            if (value != null) {
                set.addAll(List.of(Raw.of(field.name()), value));
            }
        }
        var commands = new ArrayList<List<String>>(List.of(List.of("UNLINK", key), set));
        if (space.expireSeconds() > 0) {
            commands.add(List.of("EXPIRE", key, seconds));
        }
        return Commands.ofAll(commands);
    }

    /** A value as it comes back. In a document, a JSON column's null looks like NULL. */
    static @Nullable String asRead(KeySpace space, Field field, @Nullable String value) {
        return space.mode() == Mode.JSON && field.kind() == ValueKind.JSON && "null".equals(value) ? null : value;
    }

    static Commands get(KeySpace space, String key) {
        return Commands.of(space.mode() == Mode.JSON ? "GET" : "HGETALL", key);
    }

    /** The row in a reply to {@link #get}, or null if the key holds none. */
    static @Nullable Map<String, @Nullable String> ofReply(List<Field> fields, @Nullable Object reply) {
        return reply instanceof byte[] ? ofJson(fields, Raw.ofReply(reply)) : ofHash(Raw.strings(reply));
    }

    /** The row that these commands on one key leave there, or null. */
    static @Nullable Map<String, @Nullable String> after(List<Field> fields, Commands unit) {
        for (List<String> words : unit.words()) {
            if (words.getFirst().equals("HSET")) {
                return ofHash(words.subList(2, words.size()));
            }
            if (words.getFirst().equals("SET")) {
                return ofJson(fields, words.get(2));
            }
        }
        return null;
    }

    private static @Nullable Map<String, @Nullable String> ofHash(List<String> pairs) {
        var row = new HashMap<String, @Nullable String>();
        for (int i = 0; i + 1 < pairs.size(); i += 2) {
            row.put(Raw.text(pairs.get(i)), pairs.get(i + 1));
        }
        return row.isEmpty() ? null : row;
    }

    /** Only ASCII is ever escaped, so the parser can take the raw string for text. */
    private static @Nullable Map<String, @Nullable String> ofJson(List<Field> fields, String json) {
        var kinds = new HashMap<String, ValueKind>();
        fields.forEach(field -> kinds.put(field.name(), field.kind()));
        var row = new HashMap<String, @Nullable String>();
        try (JsonParser in = Json.FACTORY.createParser(json)) {
            if (in.nextToken() != JsonToken.START_OBJECT) {
                return null;
            }
            while (in.nextToken() == JsonToken.FIELD_NAME) {
                String name = Raw.text(in.currentName());
                row.put(name, value(in, kinds.getOrDefault(name, ValueKind.JSON), json));
            }
            return row;
        } catch (IOException | IllegalArgumentException _) {
            return null;
        }
    }

    private static @Nullable String value(JsonParser in, ValueKind kind, String json) throws IOException {
        JsonToken token = in.nextToken();
        if (token == JsonToken.VALUE_NULL) {
            return null;
        }
        if (kind == ValueKind.JSON && (token.isStructStart() || token == JsonToken.VALUE_STRING)) {
            int start = (int) in.currentTokenLocation().getCharOffset();
            in.skipChildren().finishToken();
            return json.substring(start, (int) in.currentLocation().getCharOffset());
        }
        return kind == ValueKind.BYTES ? Raw.ofReply(Base64.getDecoder().decode(in.getText())) : in.getText();
    }

    private static String json(List<Field> fields, Map<String, @Nullable String> row) {
        var out = new ByteWriter();
        for (Field field : fields) {
            out.put(out.length() == 0 ? '{' : ',');
            JsonStrings.write(field.name(), out);
            out.put(':');
            String value = row.get(field.name());
            if (value == null || !field.kind().isQuoted()) {
                out.put(Raw.bytes(value == null ? "null" : value));
                continue;
            }
            out.put('"');
            int start = out.length();
            out.put(field.kind() == ValueKind.BYTES ? Base64.getEncoder().encode(Raw.bytes(value)) : Raw.bytes(value));
            JsonEscapes.MESSAGE.escapeFrom(start, out);
            out.put('"');
        }
        out.put('}');
        return Raw.of(out);
    }
}
