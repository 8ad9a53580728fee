package canal.worker.schema;

import canal.testbed.MysqlServer;
import canal.worker.binlog.Position;
import canal.worker.binlog.QueryEvent;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.Tls;
import canal.worker.source.Locator;
import canal.worker.source.Source;
import canal.worker.source.Start;
import canal.worker.transaction.Step;
import canal.worker.transaction.TransactionReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The statements in a server's current binlog file, as the worker reads them. */
final class LoggedStatements {
    private LoggedStatements() {}

    record At(long offset, QueryEvent event) {}

    static List<At> since(MysqlServer server, MysqlServer.Position start) {
        var source = new Source(
                endpoint(server, MysqlServer.CAPTURE_USER, MysqlServer.CAPTURE_PASSWORD),
                Duration.ofSeconds(30),
                1 << 24);
        Position from = new Locator(source)
                .find(new Start.Offset(start.file(), start.offset()), 0)
                .position();
        long end = server.position().offset();
        var statements = new ArrayList<At>();
        try (TransactionReader reader = source.scan(from, _ -> false)) {
            while (reader.position().offset() < end) {
                reader.expectNext(step -> {
                    if (step instanceof Step.Query query) {
                        statements.add(new At(query.stamp().offset(), query.event()));
                    }
                });
            }
        }
        return statements;
    }

    static Endpoint endpoint(MysqlServer server, String user, String password) {
        return new Endpoint(server.host(), server.port(), user, password, Tls.of(Tls.Mode.DISABLED));
    }
}
