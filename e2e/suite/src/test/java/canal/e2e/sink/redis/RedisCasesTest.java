package canal.e2e.sink.redis;

import canal.e2e.cases.SinkCases;
import canal.e2e.sink.TableCopy;
import canal.testbed.RedisServer;

class RedisCasesTest extends SinkCases {
    @Override
    protected TableCopy startTarget() {
        return RedisCopy.of(new RedisServer("127.0.0.1"));
    }

    @Override
    protected boolean followsDdl() {
        return true;
    }
}
