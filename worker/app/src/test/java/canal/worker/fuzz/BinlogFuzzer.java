package canal.worker.fuzz;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.DumpInput;
import canal.worker.binlog.EventReader;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.Timeline;
import canal.worker.bytes.ByteReader;
import canal.worker.mysql.EventBytes;
import canal.worker.problem.Problem;
import canal.worker.schema.StatementClassifier;
import canal.worker.transaction.TransactionEvent;
import canal.worker.transaction.TransactionReader;
import java.io.ByteArrayInputStream;
import java.time.Duration;

/** The input is a byte for the server, and then a dump. The seeds have no checksums, which would hide all the rest. */
public final class BinlogFuzzer {
    private static final int MAX_EVENT_BYTES = 16 << 20;

    private BinlogFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        try {
            decode(input);
        } catch (Problem _) {
            // A clean refusal.
        }
    }

    static void decode(byte[] input) {
        boolean mariaDb = new ByteReader(input).u8() % 2 == 1;
        var feed = new DumpInput(
                new Dump(new ByteArrayInputStream(input, 1, input.length - 1)),
                Duration.ofSeconds(1),
                DumpInput.Listener.NONE);
        var start = new BinlogPosition(
                new LogFile(new Timeline(0, mariaDb, ""), "bin.000001", 0),
                LogFile.FIRST_OFFSET,
                GtidSet.parse("", mariaDb),
                0);
        try (var transactions =
                new TransactionReader(new EventReader(feed, false, MAX_EVENT_BYTES), start, _ -> true)) {
            while (transactions.next(BinlogFuzzer::interpret) != null) {
                requireRestorable(transactions.position().gtids(), mariaDb);
            }
        }
    }

    private static void interpret(TransactionEvent step) {
        switch (step) {
            case TransactionEvent.Rows rows -> rows.table().parse();
            case TransactionEvent.Query query -> StatementClassifier.describe(query.event());
            case TransactionEvent.RowsQuery query -> StatementClassifier.describe(query.event());
            case TransactionEvent.Setting _, TransactionEvent.Mark _ -> {}
        }
    }

    /** A checkpoint holds the set as text, so whatever was accepted must read back. */
    private static void requireRestorable(GtidSet gtids, boolean mariaDb) {
        if (!GtidSet.parse(gtids.toString(), mariaDb).toString().equals(gtids.toString())) {
            throw new AssertionError("does not read back: " + gtids);
        }
    }

    private record Dump(ByteArrayInputStream bytes) implements EventBytes {
        @Override
        public int read(byte[] into, int offset, int length, Duration wait) {
            return bytes.read(into, offset, length);
        }

        @Override
        public void close() {}
    }
}
