package canal.worker.sink.mysql;

import canal.worker.mysql.SqlLiterals;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.shard.ShardSql;
import canal.worker.sink.shard.ShardSql.OwnTable;
import com.google.common.base.Suppliers;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The main connection as the merging of shards uses it. */
final class MysqlShardSql implements ShardSql {
    /** Stored formats: what a release has written, every later one must read. */
    private static final String SHARDS = """
            (id VARCHAR(64) NOT NULL COMMENT 'as in the bookmark',
             table_schema VARCHAR(64) NOT NULL,
             table_name VARCHAR(64) NOT NULL,
             state LONGTEXT NOT NULL COMMENT 'how far DDL has come on its shards',
             PRIMARY KEY (id, table_schema, table_name))
            ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    private static final String KEYS = """
            (merged_table BIGINT NOT NULL,
             row_key VARCHAR(40) NOT NULL,
             shard BIGINT NOT NULL,
             PRIMARY KEY (merged_table, row_key))
            ENGINE=InnoDB CHARACTER SET ascii COLLATE ascii_bin""";

    private final MysqlSettings settings;
    private final TargetConnection target;
    private final StatementBatch statements;
    private final BooleanSupplier inTransaction;
    private final Supplier<Boolean> mayDelete;

    MysqlShardSql(
            MysqlSettings settings, TargetConnection target, StatementBatch statements, BooleanSupplier inTransaction) {
        this.settings = settings;
        this.target = target;
        this.statements = statements;
        this.inTransaction = inTransaction;
        this.mayDelete = Suppliers.memoize(() -> new TargetGrants(target).allow("DELETE", nameOf(OwnTable.KEYS)));
    }

    /** A CREATE would commit a transaction of which only a part has come, so that is rolled back and begins again. */
    void creating(QualifiedName table, Runnable creation) {
        if (!inTransaction.getAsBoolean()) {
            creation.run();
            return;
        }
        target.execute("ROLLBACK");
        creation.run();
        throw MissingTables.createdMidway(List.of(table));
    }

    @Override
    public QualifiedName nameOf(OwnTable table) {
        return settings.besideBookmarks(table.suffix());
    }

    @Override
    public void create(OwnTable table) {
        QualifiedName name = nameOf(table);
        if (!target.has(name)) {
            creating(name, () -> target.createOwnTable(name, table == OwnTable.KEYS ? KEYS : SHARDS));
        }
    }

    @Override
    public boolean mayDeleteKeys() {
        return mayDelete.get();
    }

    @Override
    public boolean has(QualifiedName table) {
        return target.has(table);
    }

    @Override
    public List<List<@Nullable String>> rows(String query) {
        return target.rows(query);
    }

    @Override
    public void write(String statement) {
        statements.add(statement, StatementBatch.ANY, target::refused);
        statements.send();
    }

    @Override
    public String quoted(QualifiedName table) {
        return DdlRewriter.quoted(table);
    }

    @Override
    public UnaryOperator<String> columnsOf(TableName table) {
        return DdlRewriter::quoted;
    }

    @Override
    public String text(String value) {
        return SqlLiterals.text(value);
    }

    @Override
    public String number(String digits) {
        return digits;
    }

    @Override
    public String bytes(byte[] value) {
        return SqlLiterals.bytes("binary", value);
    }

    @Override
    public String orUpdate(String key, String column) {
        return "ON DUPLICATE KEY UPDATE %s = VALUES(%1$s)".formatted(column);
    }

    @Override
    public String isLive() {
        return "TRUE";
    }
}
