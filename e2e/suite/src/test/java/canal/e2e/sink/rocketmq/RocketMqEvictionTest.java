package canal.e2e.sink.rocketmq;

import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.TableCopy;

class RocketMqEvictionTest extends SinkEviction {
    @Override
    protected TableCopy startTarget(String address) {
        return new QueueCopy(address);
    }
}
