package canal.e2e.sink.postgresql;

import canal.e2e.sink.SinkContract;
import canal.testbed.PostgresqlServer;

class PostgresqlContractTest extends SinkContract {
    @Override
    protected boolean repeatsNothing() {
        return true;
    }

    /** With no key on id, a repeat would be stored and seen. */
    @Override
    protected Target startTarget(String schema) {
        var target = new PostgresqlTarget(new PostgresqlServer());
        target.execute("CREATE SCHEMA %s; CREATE TABLE %1$s.events (id int)".formatted(schema));
        return target;
    }
}
