package canal.worker.source;

import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.EventBytes;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.mysql.ServerVersion;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** A connection to a real server, over a socket. */
final class LiveConnection implements SourceConnection {
    private final MysqlConnection connection;

    LiveConnection(Endpoint endpoint) {
        this.connection = MysqlConnection.open(endpoint);
    }

    @Override
    public ServerVersion version() {
        return connection.version();
    }

    @Override
    public boolean isEncrypted() {
        return connection.isEncrypted();
    }

    @Override
    public void forEachRow(String sql, Consumer<List<@Nullable String>> action) {
        connection.forEachRow(sql, action);
    }

    @Override
    public void forEachRawRow(String sql, int maxRowBytes, ObjIntConsumer<byte[]> action) {
        connection.forEachRawRow(sql, maxRowBytes, action);
    }

    @Override
    public void sendAhead(List<String> statements) {
        connection.sendAhead(statements);
    }

    @Override
    public Dump dump(DumpRequest request, @Nullable SemiSyncAcknowledger semiSync) {
        EventBytes bytes = connection.dump(request, semiSync);
        return new Dump(bytes, connection.checksummed());
    }

    @Override
    public void close() {
        connection.close();
    }
}
