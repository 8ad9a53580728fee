package canal.e2e.sink.mysql;

import canal.e2e.Manifest;
import canal.e2e.sink.SinkContract;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.List;

class MysqlContractTest extends SinkContract {
    @Override
    protected boolean repeatsNothing() {
        return true;
    }

    @Override
    protected Target startTarget(String schema) {
        MysqlServer server = MysqlServer.start(Flavor.MARIADB_10_11);
        // With no key on id, a repeat would be stored and seen.
        server.execute(
                "CREATE DATABASE " + schema,
                "CREATE TABLE " + schema + ".events (arrival INT AUTO_INCREMENT PRIMARY KEY, id INT)");
        return new Target() {
            @Override
            public Manifest addressedBy(Manifest manifest) {
                return Targets.into(server, manifest);
            }

            @Override
            public List<Integer> arrived() {
                return Targets.rows(server, "SELECT id FROM " + schema + ".events ORDER BY arrival").stream()
                        .map(Integer::valueOf)
                        .toList();
            }

            @Override
            public void stop() {
                server.kill();
            }

            @Override
            public void restart() {
                server.restart();
            }

            @Override
            public void close() {
                server.close();
            }
        };
    }
}
