package canal.worker.sink.mysql;

import canal.worker.bytes.ByteWriter;
import canal.worker.mysql.MultiStatementResult;
import canal.worker.problem.Problem;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Statements that go to the target in one round trip, each with what it must find there. */
final class StatementBatch {
    static final int ANY = -1;
    static final String NO_SUCH_ROW = "the target has no such row";
    static final String CHANGED_A_VALUE = "the target refused it, or changed a value to make it fit";
    static final String TOO_LARGE = "it takes ";

    private static final int USUAL_BYTES = 768 * 1024;
    /** A value of this size is sent straight from the change buffer, with no copy. */
    private static final int LARGE_BYTES = 64 * 1024;

    private static final int COMMAND_BYTES = 2;

    /** For a deprecated character set, and for a collation of one. */
    private static final Set<String> DEPRECATION_CODES = Set.of("1287", "4079");

    /** @param failure makes the problem from a clause that says what went wrong */
    private record Expectation(int rows, int warnings, Function<String, Problem> failure, boolean writes) {}

    private record LargeValue(int at, ByteBuffer bytes) {}

    private final TargetConnection target;
    private final ByteWriter text = new ByteWriter();
    private final List<LargeValue> largeValues = new ArrayList<>();
    private final List<Expectation> expectations = new ArrayList<>();
    private long largeBytes;
    private @Nullable RowRun run;
    private long roundTrips;
    private long begun;
    private long writesSent;

    StatementBatch(TargetConnection target) {
        this.target = target;
    }

    /** Whether that much more still makes a packet of the usual size. */
    boolean hasRoomFor(long bytes) {
        endRun();
        return size() + bytes <= maxStatementBytes();
    }

    long maxStatementBytes() {
        return Math.min(USUAL_BYTES, target.maxPacketBytes()) - COMMAND_BYTES;
    }

    /** The rows that may still be joined by others. Whatever else is added or sent comes after them. */
    @Nullable
    RowRun run() {
        return run;
    }

    void beginRun(RowRun next) {
        endRun();
        run = next;
        begun++;
    }

    long roundTrips() {
        return roundTrips;
    }

    /** Adds a whole statement that touches no rows. */
    void add(String statement) {
        add(statement, ANY, target::refused);
        expectations.removeLast();
        expectations.add(new Expectation(ANY, ANY, target::refused, false));
    }

    void add(String statement, int rows, Function<String, Problem> failure) {
        if (!hasRoomFor(3L * statement.length() + 1)) {
            send();
        }
        begin(rows, ANY, failure);
        text.putUtf8(statement);
    }

    /** Expects the last statement to touch one more row than before. */
    void expectAnotherRow() {
        Expectation last = expectations.removeLast();
        expectations.add(
                new Expectation(last.rows() == ANY ? ANY : last.rows() + 1, last.warnings(), last.failure(), true));
    }

    /** Changes whenever a statement begins or the batch is sent. */
    long statementNumber() {
        return begun;
    }

    /** How many statements that write rows have been run. */
    long writesSent() {
        return writesSent;
    }

    void append(char symbol) {
        text.put(symbol);
    }

    void append(byte[] sql) {
        text.put(sql);
    }

    void append(byte[] sql, int from, int to) {
        if (to - from < LARGE_BYTES) {
            text.put(sql, from, to);
        } else {
            largeValues.add(new LargeValue(text.length(), ByteBuffer.wrap(sql, from, to - from)));
            largeBytes += to - from;
        }
    }

    /** Runs all that was added, and throws the problem of the first statement that failed or touched the wrong number of rows. */
    void send() {
        endRun();
        if (expectations.isEmpty()) {
            return;
        }
        if (size() > target.maxPacketBytes()) {
            // Only a statement that stands alone can grow this large.
            throw expectations
                    .getFirst()
                    .failure()
                    .apply(TOO_LARGE
                            + "%d bytes, and the target's max_allowed_packet is %d"
                                    .formatted(size(), target.maxPacketBytes()));
        }
        roundTrips++;
        MultiStatementResult outcome = target.run(parts());
        // The server counts the statement that it refuses, and runs none after it.
        for (int i = 0; i < Math.min(outcome.done().size() + 1, expectations.size()); i++) {
            writesSent += expectations.get(i).writes() ? 1 : 0;
        }
        check(outcome);
        discard();
    }

    /** Drops all that was added, which a failure leaves behind. */
    void discard() {
        run = null;
        text.reset();
        largeValues.clear();
        expectations.clear();
        largeBytes = 0;
        begun++;
    }

    /**
     * Starts a statement that must touch that many rows, with no more than that many warnings. Either may be {@link #ANY}.
     * Warnings of deprecation do not count if it is the last statement that is sent.
     */
    void begin(int rows, int warnings, Function<String, Problem> failure) {
        endRun();
        if (!expectations.isEmpty()) {
            text.put(';');
        }
        expectations.add(new Expectation(rows, warnings, failure, true));
        begun++;
    }

    private void endRun() {
        RowRun ended = run;
        if (ended != null) {
            run = null;
            ended.write();
        }
    }

    private long size() {
        return COMMAND_BYTES + text.length() + largeBytes;
    }

    private List<ByteBuffer> parts() {
        var parts = new ArrayList<ByteBuffer>();
        int from = 0;
        for (LargeValue value : largeValues) {
            parts.add(ByteBuffer.wrap(text.array(), from, value.at() - from));
            parts.add(value.bytes());
            from = value.at();
        }
        parts.add(ByteBuffer.wrap(text.array(), from, text.length() - from));
        return parts;
    }

    private void check(MultiStatementResult outcome) {
        for (int i = 0; i < expectations.size(); i++) {
            Expectation expected = expectations.get(i);
            if (i == outcome.done().size()) {
                throw expected.failure().apply(outcome.refusal().orElse("the target gave no answer to it"));
            }
            MultiStatementResult.Done done = outcome.done().get(i);
            if (expected.warnings() != ANY
                    && done.warnings() > expected.warnings()
                    && (i < expectations.size() - 1 || done.warnings() - deprecationWarnings() > expected.warnings())) {
                throw expected.failure().apply(CHANGED_A_VALUE);
            }
            if (expected.rows() != ANY && done.rows() != expected.rows()) {
                throw expected.failure()
                        .apply(done.rows() == 0 ? NO_SUCH_ROW : "the target has " + done.rows() + " such rows");
            }
        }
    }

    /** How many of the last statement's warnings only say that something is deprecated, and so change no value. */
    private long deprecationWarnings() {
        return target.rows("SHOW WARNINGS").stream()
                .filter(warning -> DEPRECATION_CODES.contains(TargetConnection.cell(warning, 1)))
                .count();
    }
}
