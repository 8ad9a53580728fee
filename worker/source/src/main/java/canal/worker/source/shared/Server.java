package canal.worker.source.shared;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.source.BinlogSource;
import canal.worker.source.SourceConnection;
import java.time.Duration;

/**
 * The server that a reader has checked. A feed has a connection of its own, and the same address may by then lead to
 * another server.
 */
record Server(BinlogSource source, String identity, Duration heartbeat) {
    static final String IDENTITY_QUERY =
            "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('hostname', 'port', 'server_id', 'server_uuid')";

    static Server behind(SourceConnection checked, BinlogSource source, Duration heartbeat) {
        return new Server(source, identityOf(checked), heartbeat);
    }

    boolean isSameAs(Server other) {
        return identity.equals(other.identity) && source.address().equals(other.source.address());
    }

    SourceConnection connect() {
        SourceConnection connection = source.connect();
        try {
            if (!identityOf(connection).equals(identity)) {
                throw new Problem(
                        Reason.SOURCE_UNREACHABLE,
                        "%s has led to two different servers. Unless it has just failed over, give the address of one."
                                .formatted(source.address()));
            }
            return connection;
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private static String identityOf(SourceConnection connection) {
        return connection.rows(IDENTITY_QUERY).stream()
                .map(Object::toString)
                .sorted()
                .toList()
                .toString();
    }
}
