package canal.bench;

import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * An idle server whose binlog holds one workload.
 *
 * @param rows all that were written, captured or not
 */
record Backlog(MysqlServer server, MysqlServer.Position start, long bytes, long rows, Tally captured)
        implements AutoCloseable {

    static final String INCLUDE = Changes.CAPTURED + "\\..*";

    static Backlog prepare(Workload workload, double size) throws SQLException {
        var server = MysqlServer.start(MysqlOptions.of(Flavor.MYSQL_8_0));
        server.execute(workload.definitions());
        var start = server.position();
        try (Connection connection = server.connect()) {
            var changes = new Changes(connection);
            workload.write(changes, size);
            Tally captured = changes.finish();
            // A restart writes out the dirty pages, so that no reader competes with that.
            server.restart();
            long bytes = server.rows("SHOW BINARY LOGS").stream()
                    .mapToLong(file -> Long.parseLong(file.get(1)))
                    .sum();
            return new Backlog(server, start, bytes - start.offset(), changes.rows(), captured);
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
