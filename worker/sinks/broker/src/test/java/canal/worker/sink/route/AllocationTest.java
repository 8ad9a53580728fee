package canal.worker.sink.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.problem.Warnings;
import canal.worker.row.RowOperation;
import canal.worker.sink.broker.RoutingSettingsFactory;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocationTest {
    private static final TextTable TABLE = TextTable.of("shop", "t");

    private final ByteWriter out = new ByteWriter();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "recordKeys: true, tombstones: true",
                "partitioning: {count: 16, rules: [{tables: '.*', by: PrimaryKey}]}"
            })
    void moreRowsAllocateNothingMore(String fields) {
        Encoder encoder = new RoutingRules(
                        RoutingSettingsFactory.of(Router.spec(fields), new FlatJsonFormat(false, true)))
                .newEncoder(ZoneOffset.UTC, MemoryBudget.WHOLE_HEAP, new Warnings());
        Change few = keyChanges(2);
        Change many = keyChanges(200);
        var _ = allocatedBy(encoder, many);
        var _ = allocatedBy(encoder, few);

        // The smallest object for each row would take 3200 bytes.
        assertThat(allocatedBy(encoder, many) - allocatedBy(encoder, few)).isLessThan(1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "42", "é", "订单 №", "a😀\uDBFF\uDFFF", "\u007F\u0080\u07FF\u0800\uFFFF"})
    void textHashesAsItsStringDoes(String text) {
        byte[] utf8 = (text + "rest").getBytes(UTF_8);

        assertThat(ValueHash.hashOfString(utf8, utf8.length - 4)).isEqualTo(text.hashCode());
    }

    private static Change keyChanges(int rows) {
        return TABLE.rows(
                RowOperation.UPDATE,
                IntStream.range(0, 2 * rows)
                        .mapToObj(id -> List.of("é" + id, "a"))
                        .toList());
    }

    private long allocatedBy(Encoder encoder, Change change) {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        out.truncate(0);
        long before = threads.getCurrentThreadAllocatedBytes();
        encoder.encode(change, 1, out);
        return threads.getCurrentThreadAllocatedBytes() - before;
    }
}
