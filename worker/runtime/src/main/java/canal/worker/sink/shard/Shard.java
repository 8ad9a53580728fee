package canal.worker.sink.shard;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;

/** One table of one source. */
public record Shard(String source, TableName table) {
    public String origin() {
        return TableRenames.origin(source, table);
    }

    public QualifiedName name() {
        return new QualifiedName(table.schema(), table.table());
    }

    @Override
    public String toString() {
        return origin();
    }
}
