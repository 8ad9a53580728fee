package canal.worker.verify.row;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One spelling for each JSON document. It streams, so it takes little more memory than the text. */
final class JsonForm {
    private static final int MAX_NUMBER = 20_000;
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxNumberLength(MAX_NUMBER)
                    .build())
            .build();

    private JsonForm() {}

    /** @param typed whether 1 differs from 1.0 */
    static String of(String cell, boolean typed) {
        try (JsonParser parser = JSON.createParser(Cells.text(cell))) {
            String form = value(parser, parser.nextToken(), typed);
            return parser.nextToken() == null ? form : "text " + cell;
        } catch (IOException _) {
            return "text " + cell;
        }
    }

    private static String value(JsonParser parser, @Nullable JsonToken token, boolean typed) throws IOException {
        return switch (token) {
            case null -> throw new IOException("no document");
            case START_OBJECT -> {
                var members = new TreeMap<String, String>();
                while (parser.nextToken() != JsonToken.END_OBJECT) {
                    members.put(Cells.ofText(parser.currentName()), value(parser, parser.nextToken(), typed));
                }
                var form = new StringBuilder("{");
                members.forEach((name, value) -> add(value, add(name, form)));
                yield form.toString();
            }
            case START_ARRAY -> {
                var form = new StringBuilder("[");
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    add(value(parser, parser.currentToken(), typed), form);
                }
                yield form.toString();
            }
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
                (typed && token == JsonToken.VALUE_NUMBER_FLOAT ? "." : "#")
                        + parser.getDecimalValue().stripTrailingZeros();
            case VALUE_STRING -> '"' + Cells.ofText(parser.getText());
            default -> parser.getText();
        };
    }

    private static StringBuilder add(String part, StringBuilder form) {
        String shortened = Cells.shortened(part);
        return form.append((char) shortened.length()).append(shortened);
    }
}
