package canal.e2e.sink.redis;

import canal.e2e.sink.SinkContract;
import canal.testbed.RedisServer;

class RedisContractTest extends SinkContract {
    @Override
    protected Target startTarget(String schema) {
        return RedisCopy.of(new RedisServer());
    }

    @Override
    protected boolean repeatsNothing() {
        return true;
    }
}
