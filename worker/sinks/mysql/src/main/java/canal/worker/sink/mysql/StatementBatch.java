package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.bytes.ByteWriter;
import canal.worker.mysql.MultiStatementResult;
import canal.worker.problem.Problem;
import java.nio.ByteBuffer;
import java.time.Duration;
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

    /** Over a long link a packet holds a whole batch, if the target takes one that large. */
    private static final int FAR_BYTES = 5 * 1024 * 1024;

    /**
     * Fails unless the statement before it has found that many rows, since this setting takes only 0 and 1. A server runs
     * nothing after a statement that fails.
     */
    private static final String GUARD = ";SET sql_notes = IF(ROW_COUNT() = %s, 0, 2)";

    /** More than a server takes for a guard. */
    private static final Duration GUARD_TIME = Duration.ofNanos(20_000);

    /** A value of this size is sent straight from the change buffer, with no copy. */
    private static final int LARGE_BYTES = 64 * 1024;

    private static final int COMMAND_BYTES = 2;

    /** For a deprecated character set, and for a collation of one. */
    private static final Set<String> DEPRECATION_CODES = Set.of("1287", "4079");

    /** @param failure makes the problem from a clause that says what went wrong */
    private record Expectation(int rows, int warnings, Function<String, Problem> failure, boolean writes) {}

    /** Bytes that are sent as if they were in the text. */
    private record LargeValue(int at, ByteBuffer bytes) {}

    /** Where a statement's text and large values begin. */
    private record Start(int text, int largeValues) {}

    private final TargetConnection target;
    private final ByteWriter text = new ByteWriter();
    private final List<LargeValue> largeValues = new ArrayList<>();
    private final List<Expectation> expectations = new ArrayList<>();
    private final List<Start> starts = new ArrayList<>();
    private long largeBytes;
    private @Nullable PendingRows pending;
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
        return Math.min(target.isFar() ? FAR_BYTES : USUAL_BYTES, target.maxPacketBytes()) - COMMAND_BYTES;
    }

    /** Of the last statement's text so far. */
    int statementBytes() {
        return text.length() - starts.getLast().text();
    }

    /** The rows that are held back. Whatever else is added or sent comes after them. */
    @Nullable
    PendingRows pending() {
        return pending;
    }

    void hold(PendingRows rows) {
        pending = rows;
    }

    void writePending() {
        PendingRows held = pending;
        if (held != null) {
            pending = null;
            held.write();
        }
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

    /**
     * Runs all that was added, and commits if every statement has found its rows. A server does not stop at one that has
     * not. So COMMIT waits for the counts, or over a long link goes along behind guards that check them.
     */
    void commit() {
        endRun();
        if (!addGuards()) {
            send();
        }
        begin(ANY, ANY, target::refused, false);
        text.putUtf8("COMMIT");
        send();
    }

    /** Returns false if they would cost more than the round trip that they save, or cannot do the whole check. */
    private boolean addGuards() {
        long guards = expectations.stream().filter(each -> each.rows() != ANY).count();
        if (!target.isFar()
                || GUARD_TIME.multipliedBy(guards).compareTo(target.roundTrip()) > 0
                || expectations.stream().anyMatch(each -> each.warnings() != ANY)
                || size() + (guards + 1) * 2 * GUARD.length() > target.maxPacketBytes()) {
            return false;
        }
        for (int i = expectations.size() - 1; i >= 0; i--) {
            if (expectations.get(i).rows() != ANY) {
                // The next statement's text begins with its semicolon.
                Start next = i + 1 < starts.size() ? starts.get(i + 1) : new Start(text.length(), largeValues.size());
                byte[] guard = GUARD.formatted(expectations.get(i).rows()).getBytes(US_ASCII);
                largeValues.add(next.largeValues(), new LargeValue(next.text(), ByteBuffer.wrap(guard)));
                largeBytes += guard.length;
                expectations.add(i + 1, new Expectation(ANY, ANY, target::refused, false));
            }
        }
        return true;
    }

    /** Drops all that was added, which a failure leaves behind. */
    void discard() {
        pending = null;
        run = null;
        starts.clear();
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
        begin(rows, warnings, failure, true);
    }

    private void begin(int rows, int warnings, Function<String, Problem> failure, boolean writes) {
        endRun();
        starts.add(new Start(text.length(), largeValues.size()));
        if (!expectations.isEmpty()) {
            text.put(';');
        }
        expectations.add(new Expectation(rows, warnings, failure, writes));
        begun++;
    }

    private void endRun() {
        writePending();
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
