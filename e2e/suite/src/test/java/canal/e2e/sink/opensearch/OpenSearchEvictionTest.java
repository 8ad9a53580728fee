package canal.e2e.sink.opensearch;

import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.TableCopy;

class OpenSearchEvictionTest extends SinkEviction {
    @Override
    protected TableCopy startTarget(String address) {
        return IndexCopy.at(address);
    }
}
