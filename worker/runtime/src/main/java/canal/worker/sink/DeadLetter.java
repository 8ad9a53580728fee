package canal.worker.sink;

import canal.worker.row.RowOperation;
import canal.worker.schema.TableName;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change of one row that a target has refused. Its JSON is a public format, which docs/dead-letters.md describes.
 *
 * @param id the same if the change is refused again after a failure, so a sink overwrites the letter that has it
 * @param stream see {@link SinkTerm#streamId}
 * @param round see {@link SinkConnection#removeDeadLetters}
 * @param table as the source names it
 * @param key a JSON object of the primary key's columns, which is empty if there is none
 * @param row a JSON object of the delivered columns, after masks; null if the letter has no room for it
 * @param omitted the columns whose values are too large for a letter
 * @param position of the event, as {@code file:offset}
 * @param time of the change
 */
public record DeadLetter(
        String id,
        String stream,
        int round,
        String source,
        TableName table,
        RowOperation operation,
        boolean snapshot,
        String key,
        @Nullable String row,
        List<String> omitted,
        String reason,
        String position,
        Instant time) {
    private static final JsonFactory JSON = new JsonFactory();

    public DeadLetter withoutRow() {
        return new DeadLetter(
                id, stream, round, source, table, operation, snapshot, key, null, List.of(), reason, position, time);
    }

    /** One line. */
    public String json() {
        var text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            out.writeStartObject();
            out.writeStringField("id", id);
            out.writeStringField("stream", stream);
            out.writeNumberField("round", round);
            out.writeStringField("source", source);
            out.writeStringField("database", table.schema());
            out.writeStringField("table", table.table());
            out.writeStringField("operation", operation.name());
            out.writeBooleanField("snapshot", snapshot);
            out.writeFieldName("key");
            out.writeRawValue(key);
            out.writeFieldName("row");
            out.writeRawValue(row == null ? "null" : row);
            out.writeFieldName("omitted");
            out.writeArray(omitted.toArray(String[]::new), 0, omitted.size());
            out.writeStringField("reason", reason);
            out.writeStringField("position", position);
            out.writeStringField("time", time.toString());
            out.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
