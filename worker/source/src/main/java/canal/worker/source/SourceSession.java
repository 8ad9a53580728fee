package canal.worker.source;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.PositionOrder;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection for queries, checked to lead to the same server whose binlog is being read. Only the thread that opened
 * it may use it.
 */
public final class SourceSession implements AutoCloseable {
    private final SourceConnection connection;
    private final ServerQueries server;
    /** The newest file that the server has named. */
    private LogFile known;

    SourceSession(BinlogSource source, LogFile known) {
        this.known = known;
        this.connection = source.connect();
        try {
            server = new ServerQueries(connection, source.address());
            server.requireSameAs(known.timeline());
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    public SourceConnection connection() {
        return connection;
    }

    /** The statement that {@link #askForLogEnd} runs. */
    public String logEndQuery() {
        return server.logStatusQuery();
    }

    /**
     * The end of the log as it is now. Getting the result may take another query, to number a new file. On MySQL its
     * GTIDs are those that the engines have committed, which the last transactions may not be yet.
     */
    public Supplier<BinlogPosition> askForLogEnd() {
        List<@Nullable String> status = server.logStatus();
        return () -> {
            BinlogPosition end = server.end(status, known);
            known = end.file();
            return end;
        };
    }

    /** The order of a position that the server has just returned. */
    public PositionOrder orderOf(String file, long offset) {
        known = server.file(file, known);
        return new PositionOrder(known.timeline().number(), known.number(), offset);
    }

    @Override
    public void close() {
        connection.close();
    }
}
