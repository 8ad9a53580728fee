package canal.worker.source;

import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.EventBytes;
import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.mysql.ServerVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All that capture and snapshots need from a connection to a source. In a worker it is a {@link LiveConnection}; tests
 * replay a recorded server through it. Only the thread that opened it may use it.
 */
public interface SourceConnection extends QueryRunner, AutoCloseable {
    /**
     * A running binlog dump. Closing its bytes closes the connection.
     *
     * @param checksummed whether the events before the first format description end in a checksum
     */
    record Dump(EventBytes bytes, boolean checksummed) {}

    ServerVersion version();

    boolean isEncrypted();

    /** Streams the rows of a query in the server's own encoding, each with its length. The array is only lent. */
    void forEachRawRow(String sql, int maxRowBytes, ObjIntConsumer<byte[]> action);

    /** Says that exactly these statements will be run next, in order, so that they can share one round trip. */
    default void sendAhead(List<String> statements) {}

    /** Starts a dump. The connection can run no query afterwards. */
    Dump dump(DumpRequest request, @Nullable SemiSyncAcknowledger semiSync);

    default List<List<@Nullable String>> rows(String sql) {
        var rows = new ArrayList<List<@Nullable String>>();
        forEachRow(sql, rows::add);
        return rows;
    }

    default void execute(String sql) {
        forEachRow(sql, _ -> {});
    }

    @Override
    void close();
}
