package canal.bench.encoders;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.DumpInput;
import canal.worker.binlog.EventReader;
import canal.worker.binlog.EventType;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.Timeline;
import canal.worker.mysql.EventBytes;
import canal.worker.transaction.TransactionReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.zip.CRC32;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The reader's work on a log in memory: framing, checksums, GTIDs and transactions. One operation is one row. */
@State(Scope.Thread)
@Fork(value = 1, jvmArgs = "-XX:+UseSerialGC")
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 4, time = 1)
@OperationsPerInvocation(DecoderBenchmark.ROWS)
public class DecoderBenchmark {
    static final int ROWS = 100_000;

    private static final int HEADER_AND_CHECKSUM = 23;
    private static final int QUERY_FIELDS = 14;
    private static final BinlogPosition START = new BinlogPosition(
            new LogFile(new Timeline(0, false, ""), "binlog.000001", 1),
            LogFile.FIRST_OFFSET,
            GtidSet.parse("", false),
            0);

    @Param({"1", "100"})
    public int rowsPerTransaction;

    @Param({"true", "false"})
    public boolean captured;

    private final ByteBuffer log = little(ROWS * 512);

    @Setup
    public void writeLog() {
        var orders = new Orders();
        for (int number = 1; number <= ROWS / rowsPerTransaction; number++) {
            append(EventType.GTID, little(25).putLong(17, number).array());
            append(
                    EventType.QUERY,
                    little(QUERY_FIELDS + 5)
                            .put(QUERY_FIELDS, "BEGIN".getBytes(US_ASCII))
                            .array());
            append(EventType.TABLE_MAP, Orders.tableMap());
            append(Orders.WRITE_V1, orders.body(Orders.Kind.INSERT, rowsPerTransaction));
            append(EventType.XID, little(Long.BYTES).putLong(number).array());
        }
        log.flip();
    }

    @Benchmark
    public void transactions(Blackhole steps) {
        var feed = new DumpInput(new InMemory(log.duplicate()), Duration.ZERO, DumpInput.Listener.NONE);
        var events = new EventReader(feed, true, Integer.MAX_VALUE);
        events.startAt(START.file().name(), START.offset());
        try (var reader = new TransactionReader(events, START, _ -> captured)) {
            for (int i = 0; i < ROWS / rowsPerTransaction; i++) {
                steps.consume(reader.expectNext(steps::consume));
            }
        }
    }

    private void append(int type, byte[] body) {
        int start = log.position();
        log.putInt(1).put((byte) type).putInt(1).putInt(HEADER_AND_CHECKSUM + body.length);
        log.putInt(0).putShort((short) 0).put(body);
        var checksum = new CRC32();
        checksum.update(log.slice(start, log.position() - start));
        log.putInt((int) checksum.getValue());
    }

    private static ByteBuffer little(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private record InMemory(ByteBuffer bytes) implements EventBytes {
        @Override
        public int read(byte[] into, int offset, int length, Duration wait) {
            int count = Math.min(length, bytes.remaining());
            bytes.get(into, offset, count);
            return count == 0 ? END : count;
        }

        @Override
        public void close() {}
    }
}
