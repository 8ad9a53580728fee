package canal.worker.sink.shard;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.shard.ShardSql.OwnTable;
import java.util.HashMap;
import java.util.Map;

/** The table in the target that holds a stream's text for each merged table. It is created when the first is stored. */
public final class StateTable {
    private final ShardSql sql;
    private final String streamId;
    private final String table;
    private final Map<QualifiedName, String> stored = new HashMap<>();
    private boolean exists;

    public StateTable(ShardSql sql, String streamId) {
        this.sql = sql;
        this.streamId = sql.text(streamId);
        this.table = sql.quoted(sql.nameOf(OwnTable.SHARDS));
        this.exists = sql.has(sql.nameOf(OwnTable.SHARDS));
        if (exists) {
            sql.rows("SELECT table_schema, table_name, state FROM " + table + " WHERE id = " + this.streamId)
                    .forEach(row -> stored.put(
                            new QualifiedName(String.valueOf(row.get(0)), String.valueOf(row.get(1))),
                            String.valueOf(row.get(2))));
        }
    }

    /** Empty if there is none. A sink keeps records of its own under an empty schema. */
    public String get(QualifiedName name) {
        return stored.getOrDefault(name, "");
    }

    /** Call it before a transaction that will {@link #put} something. */
    public void create() {
        if (!exists) {
            sql.create(OwnTable.SHARDS);
            exists = true;
        }
    }

    public void put(QualifiedName name, String state) {
        if (!state.equals(get(name))) {
            create();
            sql.write("INSERT INTO %s (id, table_schema, table_name, state) VALUES (%s, %s, %s, %s) %s"
                    .formatted(
                            table,
                            streamId,
                            sql.text(name.schema()),
                            sql.text(name.table()),
                            sql.text(state),
                            sql.orUpdate("id, table_schema, table_name", "state")));
            stored.put(name, state);
        }
    }

    @Override
    public String toString() {
        QualifiedName name = sql.nameOf(OwnTable.SHARDS);
        return name.schema() + "." + name.table();
    }
}
