package canal.worker.verify.copy;

import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.ServerVersion;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.source.BinlogSource;
import canal.worker.verify.row.MysqlTable;
import canal.worker.verify.row.Shape;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection to a {@link Copy}. Each failure is a {@link Problem}, after which it is of no further use. */
public interface Target extends AutoCloseable {

    /** @param text empty if the stream has connected, and has not committed yet */
    record StoredBookmark(String stream, String destination, String text) {}

    /** The rows of one shard. */
    record Origin(String column, String value) {}

    /**
     * @param shape what it should hold of the source's table
     * @throws Mismatch if it lacks the table or a column
     */
    TargetTable table(
            QualifiedName name, MysqlTable source, ServerVersion sourceServer, Shape shape, @Nullable Origin origin);

    /** How many rows the table has of each origin. */
    Map<String, Long> origins(QualifiedName name, String column);

    /** Inside a transaction, they say how far its rows have come. */
    List<StoredBookmark> bookmarks();

    /** Begins a transaction in which every read sees the same commits. */
    void beginView();

    /**
     * Begins a transaction that may write to the table. What it reads after it has locked rows is no older than those rows, and what it writes does not return to these sources.
     */
    void beginRepair(TargetTable table, List<? extends QueryRunner> sources);

    /** Undoes the writes if the server refuses one of them, or if they give a reason. That reason holds no value. */
    Optional<String> attempt(Supplier<Optional<String>> writes);

    void commit();

    void rollback();

    /** Whether a repair can keep its writes from returning, for which the sink must have created its own tables. */
    boolean canMark();

    /** Whether a transaction with this mark, in a source's log, has come from here. The sink leaves those out. */
    boolean isOriginOf(String mark);

    /** Whether a destination could take this server's changes to that one. */
    boolean mayFeed(QueryRunner source, ServerVersion version);

    /** Its own binlog, if it is a server that may have one. */
    Optional<BinlogSource> binlog();

    /** What a cursor in that binlog calls this server. Empty if there can be none. */
    String identity();

    @Override
    void close();
}
