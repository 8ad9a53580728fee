package canal.worker.sink.postgresql.server;

import canal.worker.mysql.Endpoint;
import canal.worker.mysql.TlsSettings;

/** Where the target is, and how to log in to it. */
public record TargetSettings(
        String host, int port, String database, String username, String password, TlsSettings tls) {
    /** Host and port, as messages show them. */
    public String address() {
        return new Endpoint(host, port, username, "", tls).address();
    }

    @Override
    public String toString() {
        return address() + "/" + database;
    }
}
