package canal.e2e.debezium;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

/**
 * One record, from either side.
 *
 * @param key its exact text, which chooses the partition
 * @param value a missing node for a tombstone, and for the text {@code null}, which a printed line does not tell apart
 */
record Sent(String topic, String key, JsonNode value, JsonNode headers) {
    static final ObjectMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNumberLength(10_000)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    /** From a line of {@link DebeziumProcess}. */
    static Sent theirs(String line) {
        JsonNode record = parse(line);
        JsonNode value = record.path("value");
        return new Sent(
                record.path("topic").asText(),
                record.path("key").asText(),
                value.isNull() || value.asText().equals("null") ? JSON.missingNode() : parse(value.asText()),
                record.path("headers"));
    }

    /** From a line of {@code print: Records}. */
    static Sent ours(String line) {
        JsonNode record = parse(line);
        JsonNode value = record.path("value");
        return new Sent(
                record.path("topic").asText(),
                line.substring(line.indexOf(",\"key\":") + ",\"key\":".length(), line.indexOf(",\"headers\":{")),
                value.isNull() ? JSON.missingNode() : value,
                record.path("headers"));
    }

    JsonNode payload() {
        return value.has("schema") ? value.path("payload") : value;
    }

    static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean hasNullCell() {
        return Stream.of(
                        payload().path("before"),
                        payload().path("after"),
                        payload().has("source") ? JSON.missingNode() : payload())
                .flatMap(JsonNode::valueStream)
                .anyMatch(JsonNode::isNull);
    }
}
