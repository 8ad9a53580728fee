package canal.worker.sink.trial;

import static org.awaitility.Awaitility.await;

import canal.worker.binlog.Cursor;
import canal.worker.binlog.Cursors;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.ConsumerProgress;
import canal.worker.buffer.EncodedChange;
import canal.worker.buffer.GroupCursors;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.change.Encoder;
import canal.worker.problem.Problem;
import canal.worker.sink.Sink;
import canal.worker.sink.SinkThreads;
import canal.worker.sink.route.TextTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;

/** One term of a worker with no source: the test puts transactions, numbered from 1, straight into its change buffer. */
final class Leader implements AutoCloseable {
    static final TextTable TABLE = TextTable.of("shop", "orders");

    private final Encoder encoder;
    private final ChangeBuffer changeBuffer;
    private final Sink.Session session;
    private volatile boolean leading = true;

    /** Starts from a checkpoint that lies before the first transaction. */
    Leader(Sink sink, long epoch) {
        var checkpoint = new ConsumerProgress("stream", GroupCursors.upTo(start(1), 0), List.of());
        encoder = sink.newEncoder();
        changeBuffer = new ChangeBuffer(checkpoint, 1 << 20, epoch, () -> leading);
        session = sink.open(changeBuffer, SinkThreads.wholeProcess());
    }

    static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }

    /** Puts these transactions at once. Each inserts one row, whose id is the transaction's number. */
    void read(int first, int last) throws InterruptedException {
        var changes = new ArrayList<EncodedChange>();
        for (int number = first; number <= last; number++) {
            changes.add(rows(number, TABLE.insert(Integer.toString(number), "x")));
            changes.add(commit(number));
        }
        changeBuffer.put(changes);
    }

    void readRows(int number, Change rows) throws InterruptedException {
        changeBuffer.put(List.of(rows(number, rows)));
    }

    void readCommit(int number) throws InterruptedException {
        changeBuffer.put(List.of(commit(number)));
    }

    /** Whether the next checkpoint would lie after this transaction. */
    boolean hasConfirmed(int number) {
        return !GroupCursors.upTo(start(number + 1), 0).isAheadOf(changeBuffer.confirmed());
    }

    /** Whether the next checkpoint would lie after any part of this transaction. */
    boolean hasConfirmedPartOf(int number) {
        return changeBuffer.confirmed().isAheadOf(GroupCursors.upTo(start(number), 0));
    }

    Optional<Problem> problem() {
        return session.problem();
    }

    void loseLease() {
        leading = false;
    }

    @Override
    public void close() {
        session.close();
    }

    private EncodedChange rows(int number, Change rows) {
        return encode(rows, ChangeKind.DATA, Cursors.at(start(number), 1));
    }

    private EncodedChange commit(int number) {
        return encode(new Change.Commit(TextTable.ORIGIN, number), ChangeKind.COMMIT, Cursors.at(start(number + 1), 0));
    }

    private EncodedChange encode(Change change, ChangeKind kind, Cursor after) {
        var out = new ByteWriter();
        int rows = encoder.encode(change, 1, out);
        return new EncodedChange(0, kind, List.of(), after, 0, rows, out.array(), 0, out.length());
    }

    private static long start(int number) {
        return 100L * number;
    }
}
