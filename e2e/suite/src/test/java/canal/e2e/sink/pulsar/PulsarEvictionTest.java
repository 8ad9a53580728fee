package canal.e2e.sink.pulsar;

import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.TableCopy;

class PulsarEvictionTest extends SinkEviction {
    @Override
    protected TableCopy startTarget(String address) {
        return new TopicCopy(address);
    }
}
