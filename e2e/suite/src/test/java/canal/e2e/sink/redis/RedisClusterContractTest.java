package canal.e2e.sink.redis;

import canal.e2e.sink.SinkContract;
import canal.testbed.RedisCluster;
import org.junit.jupiter.api.Tag;

@Tag("long")
class RedisClusterContractTest extends SinkContract {
    @Override
    protected Target startTarget(String schema) {
        return new RedisCopy(new RedisCluster(3, 0).nodes(), true);
    }

    @Override
    protected boolean repeatsNothing() {
        return true;
    }
}
