package canal.worker.sink.redis;

import static java.util.Objects.requireNonNull;

import canal.api.RedisSpec.Mode;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.JsonEscapes;
import canal.worker.format.JsonStrings;
import canal.worker.format.typed.ValueKind;
import canal.worker.sink.redis.client.Commands;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeySpace;
import canal.worker.sink.redis.key.Slot;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns rows into the commands that store them, with the same bytes as {@link TableEncoder}, and back. */
final class StoredRows {
    /** With several sources, each row has its source's name in this field. */
    static final String SOURCE = "@source";

    /** Bytes, where their type is not known, and JSON are spelled otherwise in a key than in a row. */
    private static final Pattern RESPELLED = Pattern.compile("([0-9a-f]{2})++|\".*", Pattern.DOTALL);

    private StoredRows() {}

    /** Enough to read the values that a key is made from. */
    static List<Field> keyFields(KeySpace space) {
        return space.slots().stream()
                .map(slot -> field(slot.column(), slot.form() == Slot.Form.BYTES ? ValueKind.BYTES : ValueKind.TEXT))
                .toList();
    }

    /** Whether it holds the values that its key is made from. Otherwise it is somebody else's, whose key only fits. */
    static boolean belongsAt(Map<String, @Nullable String> row, KeySpace space, String key) {
        var byName = new TreeMap<String, @Nullable String>(String.CASE_INSENSITIVE_ORDER);
        byName.putAll(row);
        Map<String, String> inKey = requireNonNull(space.valuesOf(key));
        return space.slots().stream().allMatch(slot -> {
            String value = byName.get(slot.column());
            String wanted = requireNonNull(inKey.get(slot.column()));
            return slot.column().equals(KeySpace.SURROGATE)
                    || wanted.equals(value)
                    || (value != null
                            && slot.form() == Slot.Form.TEXT
                            && RESPELLED.matcher(wanted).matches());
        });
    }

    static Commands put(List<Field> columns, KeySpace space, String key, Map<String, @Nullable String> row) {
        List<Field> fields = row.containsKey(SOURCE) ? withSource(columns) : columns;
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
        if (set.size() == 2) {
            // A table with no key may have a row of NULLs, and Redis has no empty hash.
            return Commands.of("UNLINK", key);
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

    private static List<Field> withSource(List<Field> columns) {
        return columns.stream().anyMatch(column -> column.name().equals(SOURCE))
                ? columns
                : Stream.concat(columns.stream(), Stream.of(field(SOURCE, ValueKind.TEXT)))
                        .toList();
    }

    private static Field field(String name, ValueKind kind) {
        return new Field(name, kind, "", null, true, false);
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
        var kinds = new TreeMap<String, ValueKind>(String.CASE_INSENSITIVE_ORDER);
        kinds.put(SOURCE, ValueKind.TEXT);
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
        if (token.isStructStart() || (kind == ValueKind.JSON && token == JsonToken.VALUE_STRING)) {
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
