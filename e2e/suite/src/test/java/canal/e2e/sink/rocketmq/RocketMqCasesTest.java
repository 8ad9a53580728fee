package canal.e2e.sink.rocketmq;

import canal.e2e.cases.SinkCases;
import canal.e2e.sink.TableCopy;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("long")
class RocketMqCasesTest extends SinkCases {
    @Override
    protected TableCopy startTarget() {
        return new QueueCopy("127.0.0.1");
    }

    @Override
    protected boolean followsDdl() {
        return false;
    }

    @Override
    protected Map<String, String> stops() {
        return Map.of("13-oversized-row", "MessageTooLarge");
    }
}
