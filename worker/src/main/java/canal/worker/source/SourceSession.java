package canal.worker.source;

import canal.worker.binlog.Position;
import canal.worker.binlog.Timeline;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.MysqlConnection;

/** A connection for queries, to the very server whose log is being read. It belongs to the thread that opened it. */
public final class SourceSession implements AutoCloseable {
    private final MysqlConnection connection;
    private final Server server;
    private final Timeline timeline;

    SourceSession(Endpoint endpoint, Timeline timeline) {
        this.timeline = timeline;
        this.connection = MysqlConnection.open(endpoint);
        try {
            server = new Server(connection, endpoint.address());
            server.requireSameAs(timeline);
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    public MysqlConnection connection() {
        return connection;
    }

    /** On MySQL its GTIDs are those that the engines have committed, which the last transactions may not be yet. */
    public Position logEnd() {
        return server.end(timeline);
    }

    @Override
    public void close() {
        connection.close();
    }
}
