package canal.worker.sink.postgresql.server;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetNames;
import canal.worker.sink.shard.ShardSql;
import canal.worker.sink.shard.ShardSql.OwnTable;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The bookmark's connection as the merging of shards uses it. */
public record PostgresqlShardSql(TargetConnection target, Mapping mapping, QualifiedName bookmarkTable)
        implements ShardSql {
    /** Stored formats: what a release has written, every later one must read. */
    private static final String SHARDS =
            "(id text, table_schema text, table_name text, state text NOT NULL, PRIMARY KEY (id, table_schema, table_name))";

    private static final String KEYS =
            "(merged_table bigint, row_key text COLLATE \"C\", shard bigint NOT NULL, PRIMARY KEY (merged_table, row_key))";

    @Override
    public QualifiedName nameOf(OwnTable table) {
        return TargetNames.beside(bookmarkTable, table.suffix());
    }

    @Override
    public void create(OwnTable table) {
        TargetTables.createIfMissing(nameOf(table), table == OwnTable.KEYS ? KEYS : SHARDS, target);
    }

    @Override
    public boolean mayDeleteKeys() {
        return true;
    }

    @Override
    public boolean has(QualifiedName table) {
        return target.holds(
                "SELECT true FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = ?::name AND c.relname = ?::name",
                table.schema(),
                table.table());
    }

    @Override
    public List<List<@Nullable String>> rows(String query) {
        return target.rows(query);
    }

    @Override
    public void write(String statement) {
        target.execute(statement);
    }

    @Override
    public String quoted(QualifiedName table) {
        return Sql.name(table);
    }

    /** A table of the user's may have it in another case. */
    @Override
    public UnaryOperator<String> columnsOf(TableName table) {
        TargetTable found =
                TargetTable.read(mapping.names().table(table), target).orElseThrow();
        return column -> found.require(mapping.names().column(table, column)).quoted();
    }

    @Override
    public String text(String value) {
        return Sql.literal(value.replace('\0', '\uFFFD'));
    }

    @Override
    public String number(String digits) {
        return Sql.literal(digits);
    }

    @Override
    public String bytes(byte[] value) {
        return Sql.literal("\\x" + HexFormat.of().formatHex(value));
    }

    @Override
    public String orUpdate(String key, String column) {
        return "ON CONFLICT (%s) DO UPDATE SET %s = excluded.%2$s".formatted(key, column);
    }

    @Override
    public String isLive() {
        return mapping.softDeletes() ? TargetNames.DELETED_AT + " IS NULL" : "true";
    }
}
