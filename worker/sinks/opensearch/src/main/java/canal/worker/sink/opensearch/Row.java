package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** A document's fields, each as its JSON. A field that it lacks is null. Immutable. */
final class Row {
    static final Row EMPTY = new Row(Map.of());

    private static final int FIELD_OVERHEAD_BYTES = 96;

    private final Map<String, String> fields;

    /** Takes the map over. */
    Row(Map<String, String> fields) {
        this.fields = fields;
    }

    static Row parse(ByteBuffer document) {
        return parse(document, Set.of());
    }

    /** @param skipped fields that are passed over, and take no memory however large they are */
    static Row parse(ByteBuffer document, Set<String> skipped) {
        if (!document.hasRemaining()) {
            return EMPTY;
        }
        try (JsonParser in = Json.parser(document)) {
            in.nextToken();
            return read(in, skipped);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The parser is at the object's start. */
    static Row read(JsonParser in, Set<String> skipped) throws IOException {
        var fields = new LinkedHashMap<String, String>();
        for (String name = Json.nextMember(in); name != null; name = Json.nextMember(in)) {
            if (skipped.contains(name)) {
                in.skipChildren();
            } else {
                fields.put(name, Json.value(in));
            }
        }
        return new Row(fields);
    }

    Map<String, String> fields() {
        return Collections.unmodifiableMap(fields);
    }

    boolean has(String field) {
        return fields.containsKey(field);
    }

    String get(String field) {
        return fields.getOrDefault(field, Json.NULL);
    }

    List<String> get(List<Field> wanted) {
        var values = new ArrayList<String>(wanted.size());
        wanted.forEach(field -> values.add(get(field.name())));
        return values;
    }

    Row with(Row changed) {
        var merged = new LinkedHashMap<>(fields);
        merged.putAll(changed.fields);
        return new Row(merged);
    }

    /** About what it takes on the heap. */
    long weight() {
        long bytes = FIELD_OVERHEAD_BYTES;
        for (String value : fields.values()) {
            bytes += FIELD_OVERHEAD_BYTES + 2L * value.length();
        }
        return bytes;
    }

    String json() {
        var members = new StringJoiner(",", "{", "}");
        fields.forEach((name, value) -> members.add(Json.quote(name) + ":" + value));
        return members.toString();
    }

    ByteBuffer bytes() {
        return ByteBuffer.wrap(json().getBytes(UTF_8));
    }
}
