package canal.worker.row.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A partial JSON update, for a target that applies it to its own copy of the document. */
public final class JsonEdits {
    private JsonEdits() {}

    /**
     * @param path keys, and positions in arrays. A negative position counts from the end, where the last is -1
     * @param value as JSON, or null for a removal
     * @param shiftsElements whether it is put into an array before an element, and not in its place
     */
    public record Edit(List<String> path, @Nullable String value, boolean shiftsElements) {}

    /** @param stored the value of a column that is given as edits */
    public static List<Edit> of(byte[] stored) {
        var json = new JsonText(new Floats());
        return JsonEdit.parseAll(stored, 0, stored.length).stream()
                .map(edit -> describe(edit, json))
                .toList();
    }

    private static Edit describe(JsonEdit edit, JsonText json) {
        List<JsonPath.Step> steps = JsonPath.parse(edit.path());
        List<String> path = steps.stream().map(JsonEdits::text).toList();
        if (edit.kind() == JsonEdit.Kind.REMOVE) {
            return new Edit(path, null, false);
        }
        var value = new ByteWriter();
        json.write(edit.value(), value);
        return new Edit(
                path,
                value.toString(),
                edit.kind() == JsonEdit.Kind.INSERT && steps.getLast() instanceof JsonPath.Element);
    }

    private static String text(JsonPath.Step step) {
        return switch (step) {
            case JsonPath.Member(String key) -> new String(key.getBytes(ISO_8859_1), UTF_8);
            case JsonPath.Element element -> Long.toString(element.positionIn(0));
        };
    }
}
