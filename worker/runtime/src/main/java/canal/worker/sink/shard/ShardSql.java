package canal.worker.sink.shard;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The target's connection that holds the bookmark, with its way of writing SQL. A statement joins any open transaction. */
public interface ShardSql {
    /** The sink's own tables for merging, whose columns are a stored format. */
    enum OwnTable {
        /** {@code id}, {@code table_schema}, {@code table_name} and {@code state}. */
        SHARDS("_shards"),
        /** {@code merged_table}, {@code row_key} and {@code shard}. */
        KEYS("_keys");

        private final String suffix;

        OwnTable(String suffix) {
            this.suffix = suffix;
        }

        /** Its name is that of the bookmarks' table and this. */
        public String suffix() {
            return suffix;
        }
    }

    QualifiedName nameOf(OwnTable table);

    /** Unless it is there. */
    void create(OwnTable table);

    /** False for an account that may only add to the ledger of keys. */
    boolean mayDeleteKeys();

    boolean has(QualifiedName table);

    List<List<@Nullable String>> rows(String query);

    void write(String statement);

    String quoted(QualifiedName table);

    /** Quotes the target's name for each column of the merged table into which this source table goes. */
    UnaryOperator<String> columnsOf(TableName table);

    String text(String value);

    String number(String digits);

    String bytes(byte[] value);

    /** The end of an INSERT that sets this column in a row that has the same key. */
    String orUpdate(String key, String column);

    /** A condition that leaves out the rows which are kept though deleted. */
    String isLive();
}
