package canal.e2e.sink.postgresql;

import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.TableCopy;
import canal.testbed.PostgresqlServer;

class PostgresqlEvictionTest extends SinkEviction {
    @Override
    protected TableCopy startTarget(String address) {
        return new PostgresqlTarget(new PostgresqlServer(address));
    }
}
