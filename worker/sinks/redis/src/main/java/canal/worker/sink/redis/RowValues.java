package canal.worker.sink.redis;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.format.typed.TypedRowWriter;
import canal.worker.format.typed.ValueKind;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.TableLayout;
import canal.worker.sink.redis.client.Raw;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A layout's values as a hash holds them: as in JSON with no quotes, but bytes as they are. */
final class RowValues {
    private final TableLayout layout;
    private final TypedRowWriter json;

    RowValues(TableLayout layout) {
        this.layout = layout;
        this.json = new TypedRowWriter(layout);
    }

    TypedRowWriter json() {
        return json;
    }

    /** The value must not be null. */
    void write(RowImage image, Column column, ByteWriter out) {
        if (ValueKind.of(column) == ValueKind.BYTES) {
            image.writeBytes(column, out);
        } else {
            json.writeUnquoted(image, column, out);
        }
    }

    /** Those of the columns whose values the image gives, or else the one before it. */
    Map<String, @Nullable String> of(List<Column> columns, RowImage image, RowImage earlier) {
        var values = new HashMap<String, @Nullable String>();
        for (Column column : columns) {
            RowImage from = image.has(column) ? image : earlier;
            if (TypedRowWriter.hasValue(from, column)) {
                values.put(column.name(), of(from, column));
            }
        }
        return values;
    }

    void writeCascade(CascadePlan plan, RowOperation operation, RowReader row, ByteWriter out) {
        List<String> referenced = plan.referencedColumns();
        var before = new HashMap<String, @Nullable String>();
        var changed = new HashMap<String, @Nullable String>();
        for (Column column : layout.columns()) {
            String name = column.name().toLowerCase(Locale.ROOT);
            if (!referenced.contains(name)) {
                continue;
            }
            if (row.before().has(column)) {
                before.put(name, of(row.before(), column));
            }
            if (row.after().has(column) && row.changed(column, out)) {
                changed.put(name, of(row.after(), column));
            }
        }
        if (operation == RowOperation.DELETE || !changed.isEmpty()) {
            StepBytes.cascade(before, operation == RowOperation.DELETE ? null : changed, out);
        }
    }

    private @Nullable String of(RowImage image, Column column) {
        if (image.isNull(column)) {
            return null;
        }
        var value = new ByteWriter();
        write(image, column, value);
        return Raw.of(value);
    }
}
