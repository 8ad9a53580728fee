package canal.worker.sink.postgresql.rows;

import static java.util.stream.Collectors.joining;

import canal.worker.row.value.JsonEdits;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.ValueFitter;
import java.util.HexFormat;

/** A partial JSON update as an expression on the document that it changes. */
final class JsonUpdates {
    private JsonUpdates() {}

    /** @param cell one that {@linkplain Row#hasEdits has edits} */
    static String sql(String document, String cell, ValueFitter values) {
        var calls = new StringBuilder();
        var arguments = new StringBuilder();
        for (JsonEdits.Edit edit : JsonEdits.of(HexFormat.of().parseHex(cell, 2, cell.length()))) {
            // A key with a NUL has been refused or changed with its document.
            String path = edit.path().stream()
                    .map(step -> Sql.literal(step.replace('\0', '\uFFFD')))
                    .collect(joining(", ", "ARRAY[", "]"));
            String value = edit.value();
            calls.insert(
                    0, value == null ? "jsonb_delete_path(" : edit.shiftsElements() ? "jsonb_insert(" : "jsonb_set(");
            arguments.append(", ").append(path);
            arguments.append(value == null ? ")" : ", " + Sql.literal(values.fit(value)) + ")");
        }
        return calls + document + "::jsonb" + arguments;
    }
}
