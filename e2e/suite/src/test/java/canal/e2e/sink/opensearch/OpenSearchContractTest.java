package canal.e2e.sink.opensearch;

import canal.e2e.sink.SinkContract;
import org.junit.jupiter.api.Tag;

@Tag("slow")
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
