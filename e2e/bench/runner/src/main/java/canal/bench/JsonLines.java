package canal.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BiConsumer;

/** The file that a reader's standard output goes to. */
record JsonLines(Path file) {
    private static final int TAIL = 8192;
    private static final Map<String, String> DEBEZIUM_KINDS = Map.of("c", "INSERT", "u", "UPDATE", "d", "DELETE");

    void awaitLastRow(Stopwatch.Progress progress) {
        progress.await(() -> {
            String tail = tail();
            if (!tail.isEmpty()) {
                progress.delivered();
            }
            return tail.contains(Changes.LAST_ROW) && tail.endsWith("\n");
        });
    }

    Tally tallyFlatMessages() throws IOException {
        return tally(JsonLines::addFlatMessage);
    }

    static void addFlatMessage(JsonNode message, Tally tally) {
        message.path("data")
                .forEach(row -> tally.add(
                        message.path("type").asText(), name -> row.path(name).asText()));
    }

    Tally tallyDebeziumEvents() throws IOException {
        return tally(JsonLines::addEnvelope);
    }

    static void addEnvelope(JsonNode event, Tally tally) {
        String kind = DEBEZIUM_KINDS.getOrDefault(event.path("op").asText(), "unknown");
        JsonNode row = event.path(kind.equals("DELETE") ? "before" : "after");
        tally.add(kind, name -> row.path(name).asText());
    }

    private Tally tally(BiConsumer<JsonNode, Tally> add) throws IOException {
        var tally = new Tally();
        try (MappingIterator<JsonNode> lines =
                new ObjectMapper().readerFor(JsonNode.class).readValues(file.toFile())) {
            lines.forEachRemaining(line -> add.accept(line, tally));
        }
        return tally;
    }

    String tail() {
        try (var in = new RandomAccessFile(file.toFile(), "r")) {
            long length = in.length();
            byte[] tail = new byte[(int) Math.min(length, TAIL)];
            in.seek(length - tail.length);
            in.readFully(tail);
            return new String(tail, ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
