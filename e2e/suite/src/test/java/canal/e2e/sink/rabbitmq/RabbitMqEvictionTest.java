package canal.e2e.sink.rabbitmq;

import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.TableCopy;

class RabbitMqEvictionTest extends SinkEviction {
    @Override
    protected TableCopy startTarget(String address) {
        return new QueueCopy(address);
    }
}
