package canal.e2e.tcp;

import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.e2e.cases.SinkCases;
import canal.e2e.sink.TableCopy;
import canal.testbed.Ports;
import org.junit.jupiter.api.Tag;

@Tag("long")
class TcpCasesTest extends SinkCases {
    private ClientCopy copy;

    @Override
    protected TableCopy startTarget() {
        copy = new ClientCopy(manifest -> manifest.withTcp(Ports.free()));
        return copy;
    }

    @Override
    protected void started(Worker worker) {
        copy.readFrom(StockClient.subscribed(worker));
    }

    @Override
    protected boolean followsDdl() {
        return false;
    }
}
