package canal.worker.sink.opensearch;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** JSON as trees for requests, and as text for values, whose digits must not pass through a double. */
final class Json {
    static final String NULL = "null";

    static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNameLength(Integer.MAX_VALUE)
                            .build())
                    .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                    .build())
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .build();

    private Json() {}

    static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    static ObjectNode object(String name, JsonNode value) {
        return object().set(name, value);
    }

    static byte[] bytes(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <T> T read(ByteBuffer bytes, Class<T> type) {
        try (JsonParser in = parser(bytes)) {
            return MAPPER.readValue(in, type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static JsonParser parser(ByteBuffer bytes) throws IOException {
        return MAPPER.createParser(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    }

    static String quote(String text) {
        var out = new StringBuilder(text.length() + 2).append('"');
        JsonStringEncoder.getInstance().quoteAsString(text, out);
        return out.append('"').toString();
    }

    /** The text of a string, and any other value as it is. */
    static String unquote(String value) {
        if (!value.startsWith("\"")) {
            return value;
        }
        if (value.indexOf('\\') < 0) {
            return value.substring(1, value.length() - 1);
        }
        try {
            return MAPPER.readValue(value, String.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As {@link #value(JsonParser)}, for a whole text. */
    static String value(byte[] json) {
        try (JsonParser in = MAPPER.createParser(json)) {
            in.nextToken();
            return value(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The value that the parser is at, spaced as MySQL prints JSON, whatever its spaces and escapes were. */
    static String value(JsonParser in) throws IOException {
        JsonToken token = in.currentToken();
        if (token == JsonToken.START_OBJECT) {
            var members = new StringJoiner(", ", "{", "}");
            while (in.nextToken() == JsonToken.FIELD_NAME) {
                String name = quote(in.currentName());
                in.nextToken();
                members.add(name + ": " + value(in));
            }
            return members.toString();
        }
        if (token == JsonToken.START_ARRAY) {
            var elements = new StringJoiner(", ", "[", "]");
            while (in.nextToken() != JsonToken.END_ARRAY) {
                elements.add(value(in));
            }
            return elements.toString();
        }
        return token == JsonToken.VALUE_STRING ? quote(in.getText()) : in.getText();
    }

    /** Moves to the value of the current object's next member and gives its name, or null at the object's end. */
    static @Nullable String nextMember(JsonParser in) throws IOException {
        String name = in.nextFieldName();
        if (name != null) {
            in.nextToken();
        }
        return name;
    }
}
