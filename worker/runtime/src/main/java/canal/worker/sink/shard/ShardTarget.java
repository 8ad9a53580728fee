package canal.worker.sink.shard;

import canal.worker.binlog.BinlogPosition;
import canal.worker.sink.DueCopies;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import java.util.Optional;
import java.util.function.Predicate;

/** What {@link ShardApplier} needs of a sink's connection. Its {@code toString} names the target. */
public interface ShardTarget {
    ShardSql sql();

    /** The sink's ordinary way with changes. When it returns, {@link #sql} sees all of them. */
    void apply(SinkBatch part) throws InterruptedException;

    boolean hasOpenTransaction();

    /** Unless a transaction has begun. */
    void begin();

    void commit(SinkBatch batch, SinkBookmark reached) throws InterruptedException;

    boolean isSkipped(String position);

    /** SQL for the user to run. */
    String howToSkip(String position);

    DueCopies copies();

    /** Whether the target works out generated columns by itself. */
    boolean computesColumns();

    /** Says by name which columns the shard's table in the target has. Empty if there is no such table. */
    Optional<Predicate<String>> columnsOf(Shard shard);

    /**
     * Creates the shard's table, if that is missing and may be created.
     *
     * @param definition suits all shards, and has any origin column
     * @param at where the shard's source is
     */
    void create(Shard shard, ShardDefinition definition, BinlogPosition at);

    /**
     * Gives the table its new definition. No transaction is open. The caller then stores {@link Reshaping#state} and
     * commits, so a target whose DDL commits by itself must finish that at its next connection.
     *
     * @param before the bookmark that is committed now
     * @param after the one that the caller is about to commit
     */
    void alter(Reshaping reshaping, SinkBookmark before, SinkBookmark after);

    /** @param refill whether the rows are about to come again, so that they do not count as deleted */
    void remove(Shard shard, String originColumn, boolean refill, long micros);
}
