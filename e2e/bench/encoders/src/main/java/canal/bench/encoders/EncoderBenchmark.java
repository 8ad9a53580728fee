package canal.bench.encoders;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.format.EntryEncoder;
import canal.worker.format.FlatJsonEncoder;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** One operation is one row. */
@State(Scope.Thread)
@Fork(value = 1, jvmArgs = "-XX:+UseSerialGC")
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 4, time = 1)
@OperationsPerInvocation(EncoderBenchmark.ROWS)
public class EncoderBenchmark {
    static final int ROWS = 2000;

    @Param({"INSERT", "UPDATE"})
    public Orders.Kind kind = Orders.Kind.INSERT;

    @Param({"1", "100"})
    public int rowsPerEvent;

    private final Encoder entries = new EntryEncoder(ZoneOffset.UTC);
    private final Encoder flatJson = new FlatJsonEncoder(ZoneOffset.UTC);
    private final ByteWriter out = new ByteWriter();
    private List<Change> events = List.of();

    @Setup
    public void makeEvents() {
        var orders = new Orders();
        events = Stream.generate(() -> orders.event(kind, rowsPerEvent))
                .limit(ROWS / rowsPerEvent)
                .toList();
    }

    @Benchmark
    public long entries() {
        return encodeAll(entries);
    }

    @Benchmark
    public long flatJson() {
        return encodeAll(flatJson);
    }

    private long encodeAll(Encoder encoder) {
        long bytes = 0;
        for (Change event : events) {
            out.reset();
            encoder.encode(event, 1, out);
            bytes += out.length();
        }
        return bytes;
    }
}
