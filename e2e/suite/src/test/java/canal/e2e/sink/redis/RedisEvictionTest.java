package canal.e2e.sink.redis;

import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.TableCopy;
import canal.testbed.RedisServer;

class RedisEvictionTest extends SinkEviction {
    @Override
    protected TableCopy startTarget(String address) {
        return RedisCopy.of(new RedisServer(address));
    }
}
