package canal.e2e.sink.redis;

import canal.e2e.sink.TableCopy;
import canal.testbed.RedisCluster;
import org.junit.jupiter.api.Tag;

/** The cases once more, as JSON and in a cluster. */
@Tag("long")
class RedisJsonCasesTest extends RedisCasesTest {
    @Override
    protected TableCopy startTarget() {
        return new RedisCopy(new RedisCluster(3, 0).nodes(), true);
    }
}
