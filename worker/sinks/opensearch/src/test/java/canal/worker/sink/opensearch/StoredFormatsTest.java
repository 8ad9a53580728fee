package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** What the sink leaves in a cluster, and every later release must read. */
class StoredFormatsTest {
    private static final String JOURNAL = """
            {"format":1,"epoch":3,"version":1800000000000000,"bookmark":"b","begun":{"main binlog.000002:4":7},\
            "stale":[{"view":"0a","part":1,"values":["5","\\"x\\""]}],\
            "writes":["shop.a",["1",{"id":1,"j":{"k": ["}", 1.10]}}],["数\\""],"shop.b",["1",{}]]}""";

    private static final String INDEX = """
            {"settings": {"index.uuid": "u"}, "mappings": {"_meta": {"canal_operator": {
              "format": 1, "adopted": false, "own": ["id"], "step": "s", "view": null,
              "copy": {"leftOut": ["n"], "sources": [""], "backfills": [], "shape": {
                "table": {"schema": "shop", "table": "a"}, "key": ["id"], "fields": [
                  {"column": "id", "name": "id", "kind": "INTEGER", "mapping": "LONG", "scale": 0, "capacity": 32,
                   "unsigned": false, "fixed": false, "blurred": false},
                  {"column": "n", "name": "n", "kind": "TEXT", "mapping": "SHORT_TEXT", "scale": 0, "capacity": 9,
                   "unsigned": false, "fixed": true, "blurred": true}]}}}}}}""";

    @Test
    void aJournalIsReadWithEveryByteOfItsDocumentsAndWrittenAsItWas() throws IOException {
        JournalEntry entry = read(JOURNAL);

        assertThat(entry.begun()).isEqualTo(Map.of("main binlog.000002:4", 7));
        assertThat(entry.stale()).containsExactly(new View.Stale("0a", 1, List.of("5", "\"x\"")));
        assertThat(entry.writes())
                .containsExactly(
                        new JournalEntry.Stored("shop.a", "1", UTF_8.encode("{\"id\":1,\"j\":{\"k\": [\"}\", 1.10]}}")),
                        new JournalEntry.Stored("shop.a", "数\"", null),
                        new JournalEntry.Stored("shop.b", "1", UTF_8.encode("{}")));
        assertThat(entry.pieces().stream().map(UTF_8::decode).collect(joining()))
                .isEqualTo(JOURNAL);
    }

    @Test
    void theEmptyDocumentThatAcceptsAGapIsAJournalWithNoProgress() throws IOException {
        assertThat(read("{}")).isEqualTo(JournalEntry.NONE);
    }

    @Test
    void anIndexsNotesAreReadAndWrittenAsTheyWere() throws IOException {
        JsonNode description = Json.MAPPER.readTree(INDEX);
        Index.Notes notes = new Index("shop.a", "shop.a", description).notes();

        assertThat(Objects.requireNonNull(notes.copy()).stored().fields())
                .extracting(Field::name)
                .containsExactly("id");
        assertThat(Json.MAPPER.readTree(Json.bytes(notes))).isEqualTo(description.at("/mappings/_meta/canal_operator"));
    }

    @Test
    void whatALaterReleaseHasWrittenIsRefused() {
        assertThatThrownBy(() -> read("{\"format\":2,\"writes\":{}}")).hasMessageContaining("A later release");
        assertThatThrownBy(() ->
                        new Index("a", "a", Json.MAPPER.readTree(INDEX.replace("\"format\": 1", "\"format\": 2"))))
                .hasMessageContaining("A later release");
    }

    @Test
    void differentKeysGetDifferentIdsThatTheServerTakes() {
        assertThat(DocumentIds.of(List.of("\"a:b\""))).isEqualTo("a:b");
        assertThat(DocumentIds.of(List.of("\"a:b\"", "1"))).isEqualTo("a%3Ab:1");
        assertThat(DocumentIds.of(List.of("\"a%3Ab\"", "1"))).isEqualTo("a%253Ab:1");
        String empty = DocumentIds.of(List.of("\"\""));
        assertThat(empty).isEqualTo("%#e3b0c44298fc1c149afbf4c8996fb924");
        assertThat(DocumentIds.of(List.of(Json.quote(empty)))).isNotEqualTo(empty);
        assertThat(DocumentIds.of(List.of(Json.quote("数".repeat(170))))).hasSize(170);
        assertThat(DocumentIds.of(List.of(Json.quote("数".repeat(171))))).startsWith("%#");
    }

    private static JournalEntry read(String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        try (JsonParser in = Json.MAPPER.createParser(bytes)) {
            in.nextToken();
            return JournalEntry.read(in, bytes);
        }
    }
}
