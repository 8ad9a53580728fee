package canal.e2e.sink.pulsar;

import canal.e2e.cases.SinkCases;
import canal.e2e.sink.TableCopy;
import org.junit.jupiter.api.Tag;

@Tag("long")
class PulsarCasesTest extends SinkCases {
    @Override
    protected TableCopy startTarget() {
        return new TopicCopy("127.0.0.1");
    }

    @Override
    protected boolean followsDdl() {
        return false;
    }
}
