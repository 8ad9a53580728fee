package canal.worker.schema;

import java.util.List;

/** A table with its columns in the order of a row image, generated and invisible ones included. */
public record TableDefinition(TableName name, List<ColumnDefinition> columns) {
    public TableDefinition {
        columns = List.copyOf(columns);
    }
}
