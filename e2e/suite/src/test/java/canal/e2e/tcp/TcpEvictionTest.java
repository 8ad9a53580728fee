package canal.e2e.tcp;

import canal.e2e.cluster.Destination;
import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.TableCopy;
import java.util.Map;

class TcpEvictionTest extends SinkEviction {
    private final ClientCopy copy = new ClientCopy(manifest -> manifest.with("sink", Map.of("tcp", Map.of())));

    @Override
    protected TableCopy startTarget(String address) {
        return copy;
    }

    @Override
    protected void started(Destination destination) {
        copy.readFrom(destination.client());
    }
}
