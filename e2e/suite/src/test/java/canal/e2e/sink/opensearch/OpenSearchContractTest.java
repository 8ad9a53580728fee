package canal.e2e.sink.opensearch;

import canal.e2e.sink.SinkContract;

class OpenSearchContractTest extends SinkContract {
    @Override
    protected boolean repeatsNothing() {
        return true;
    }

    @Override
    protected Target startTarget(String schema) {
        return IndexCopy.shared();
    }
}
