package canal.worker.debezium;

import canal.worker.debezium.connect.ConnectField;
import canal.worker.row.Column;

/** A column, and the field that it becomes. */
record ColumnField(Column column, ConnectField field, Conversion conversion) {
    /** Whether a consumer's converter would put the default in place of its NULL. */
    boolean hidesNull() {
        return field.schema().optional() && field.schema().defaultValue() != null;
    }
}
