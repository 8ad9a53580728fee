package canal.e2e.sink.kafka;

import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.TableCopy;

class KafkaEvictionTest extends SinkEviction {
    @Override
    protected TableCopy startTarget(String address) {
        return new TopicCopy(address);
    }
}
