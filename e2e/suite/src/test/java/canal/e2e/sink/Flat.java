package canal.e2e.sink;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Reads flat messages. */
public final class Flat {
    private static final ObjectMapper JSON = new ObjectMapper();

    private Flat() {}

    public static JsonNode parse(byte[] message) {
        try {
            return JSON.readTree(message);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The column {@code id} of each row. */
    public static List<Integer> ids(byte[] message) {
        return parse(message)
                .path("data")
                .valueStream()
                .map(row -> row.path("id").asInt())
                .toList();
    }
}
