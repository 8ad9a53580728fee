package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.value.JsonPacker;
import canal.worker.row.value.TextValueWriter;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HashMap;

/** Applies a partial update to the document that an index holds, where the log lacks the earlier one. */
final class JsonEdits {
    private JsonEdits() {}

    private static String apply(String document, byte[] edits) {
        byte[] text = document.getBytes(UTF_8);
        var stored = new ByteWriter();
        new JsonPacker(true, _ -> "").pack(text, 0, text.length, stored);
        int end = stored.length();
        stored.put(edits);
        var result = new ByteWriter();
        new TextValueWriter(ZoneOffset.UTC).writePatched(stored.array(), 0, end, end, stored.length(), result);
        return Json.value(result.toByteArray());
    }

    /** @param edits by field, in Base64 */
    static Row apply(Row row, Row edits) {
        var edited = new HashMap<String, String>();
        edits.fields()
                .forEach((field, value) -> edited.put(
                        field, apply(row.get(field), Base64.getDecoder().decode(Json.unquote(value)))));
        return row.with(new Row(edited));
    }
}
